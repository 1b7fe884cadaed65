"""The documented mistakes and hard limits, each with its finding and its proposed fix."""

import pytest

from agentdiet.common.text import Text
from agentdiet.engine.check import check
from agentdiet.engine.compare import as_before, compare
from tests.helpers import findings_in, loud, project_of

FAMILIES = ("misconfigured", "size-limit")
TEXT = "Use tabs.\n"
SHARED = "".join(f"- Shared rule {n}.\n" for n in range(20))
RULE, MDC = ".claude/rules/a.md", ".cursor/rules/a.mdc"
COPILOT, KIRO = ".github/instructions/a.instructions.md", ".kiro/steering/a.md"
SKILL, CLAUDE_SKILL = ".agents/skills/a/SKILL.md", ".claude/skills/a/SKILL.md"
CONTINUE = ".continue/rules/a.md"
FAN_OUT = {f"{n}.md": TEXT for n in range(65)}
FAN_OUT["AGENTS.md"] = "".join(f"@{name}\n" for name in FAN_OUT)


def headed(header):
    return f"---\n{header}\n---\n{TEXT}"


def skills(folder, count, size):
    header = f"description: {'x' * size}"
    return {f"{folder}/s{n}/SKILL.md": headed(f"name: s{n}\n{header}") for n in range(count)}


def found(files, agent=None):
    return findings_in(files, select=FAMILIES, agents=(agent,) if agent else ())


def applied(files, fix):
    files = dict(files)
    for path in {edit.path for edit in fix.edits}:
        edits = [edit[1:] for edit in fix.edits if edit.path == path]
        files[path] = Text(files[path].encode()).edited(edits).decode()
    for old, new in fix.renames:
        files[new] = files.pop(old)
    return files


# The agent, the repository, and "rule path:line" of its one warning or error.
LOUD = [
    ("claude-code", {"AGENTS.md": SHARED, "CLAUDE.md": TEXT}, "hidden-file CLAUDE.md:1"),
    ("claude-code", {RULE: headed('paths: ["a/**"\n  oops')}, f"front-matter {RULE}:2"),
    ("claude-code", {RULE: headed("alwaysApply: false")}, f"scope {RULE}:2"),
    ("claude-code", {RULE: headed('paths: "a/[b"')}, f"scope {RULE}:2"),
    ("claude-code", {RULE: headed("paths: a/**") + "@../../b.md", "b.md": TEXT}, f"scope {RULE}:5"),
    ("claude-code", {".claude/agents/a.md": headed("name: a")}, "skill .claude/agents/a.md:1"),
    ("claude-code", {".claude/agent/a.md": headed("name: a")}, "ignored-file .claude/agent/a.md:1"),
    ("claude-code", {".claude/agent/a.md": "---\nname: a\n\nText."}, "ignored-file .claude/agent/"),
    ("claude-code", {".claude/skill/a/SKILL.md": TEXT}, "ignored-file .claude/skill/a/SKILL.md:1"),
    ("claude-code", {".claude/skills/g/a/SKILL.md": TEXT}, "ignored-file .claude/skills/g/a/"),
    ("claude-code", {".mcp.json": '{"servers": {"a": {}}}'}, "settings .mcp.json:1"),
    ("claude-code", {".mcp.json": '{"mcpServers": {\n"a": {"url": "u"}}}'}, "settings .mcp.json:2"),
    ("claude-code", {".claude/.mcp.json": '{"mcpServers": {"a": {}}}'}, "settings .claude/.mcp"),
    ("claude-code", {".claude/settings.json": "{\n// a\n}"}, "settings .claude/settings.json:2"),
    ("claude-code", {".claude/settings.json": '{"claudeMdExcludes": ["a.md"]}'}, "settings"),
    ("claude-code", {"CLAUDE.md": "x" * (4 << 20) + "\n"}, "cut CLAUDE.md:1"),
    ("claude-code", skills(".claude/skills", 1, 1537), "description .claude/skills/s0/SKILL.md:3"),
    ("codex", {"AGENTS.md": TEXT, "AGENTS.override.md": ""}, "hidden-file AGENTS.md:1"),
    ("codex", {"AGENTS.md": "x\n" * 16_380, "a/AGENTS.md": "y\n" * 9}, "cut a/AGENTS.md:5"),
    ("codex", {SKILL: "\ufeff" + headed("name: a\ndescription: A")}, f"skill {SKILL}:1"),
    ("gemini-cli", {"AGENTS.md": TEXT}, "ignored-file AGENTS.md:1"),
    ("opencode", {"AGENTS.md": "", "CLAUDE.md": TEXT}, "hidden-file CLAUDE.md:1"),
    ("copilot", {COPILOT: TEXT}, f"scope {COPILOT}:1"),
    ("copilot", {COPILOT: f"```md\n{headed('applyTo: a')}```\n"}, f"front-matter {COPILOT}:1"),
    ("copilot", {".vscode/mcp.json": '{"mcpServers": {"a": {}}}'}, "settings .vscode/mcp.json:1"),
    ("copilot", skills(".github/skills", 1, 1025), "description"),
    ("copilot", skills(".github/skills", 20, 1000), "listing"),
    ("copilot-cli", skills(".github/skills", 1, 1025), "description"),
    ("cursor", {MDC: TEXT}, f"front-matter {MDC}:1"),
    ("cursor", {MDC: headed("description: a --- b\nalwaysApply: true")}, f"front-matter {MDC}:2"),
    ("cursor", {MDC: headed(f"description: {'x' * 1537}")}, f"description {MDC}:2"),
    ("cursor", {".cursor/a.mdc": headed("alwaysApply: true")}, "ignored-file .cursor/a.mdc:1"),
    ("cursor", {"AGENTS.md": "x\n" * 51_201}, "cut AGENTS.md:51201"),
    ("cline", {".clinerules/a.md": headed("a: [b")}, "front-matter .clinerules/a.md:2"),
    ("continue", {CONTINUE: "Top.\n\n---\nMiddle.\n\n---\nEnd.\n"}, f"front-matter {CONTINUE}:6"),
    ("roo-code", {SKILL: headed("name: b\ndescription: A")}, f"skill {SKILL}:2"),
    ("roo-code", {".roorules": TEXT, ".roo/rules/a.md": SHARED}, "hidden-file .roorules:1"),
    ("roo-code", {".roo/mcp.json": "{\n// a\n}"}, "settings .roo/mcp.json:2"),
    ("kiro", {KIRO: headed("inclusion: fileMatch")}, f"scope {KIRO}:2"),
    ("zed", {"AGENTS.md": SHARED, ".cursorrules": TEXT}, "hidden-file AGENTS.md:1"),
    ("zed", skills(".agents/skills", 60, 1000), "listing"),
    ("junie", {"AGENTS.md": SHARED, ".junie/AGENTS.md": TEXT}, "hidden-file AGENTS.md:1"),
    ("aider", {"CONVENTIONS.md": TEXT}, "ignored-file CONVENTIONS.md:1"),
    ("goose", FAN_OUT, "import-depth AGENTS.md:65"),
]  # fmt: skip


@pytest.mark.parametrize(("lines", "count"), [(500, 1), (5000, 0)])
def test_a_full_claude_md_may_point_to_a_handbook_without_importing_it(lines, count):
    own = "Look up the policies in AGENTS.md.\n\n" + "Keep answers short.\n" * 200
    files = {"AGENTS.md": "Test each change.\n" * lines, "CLAUDE.md": own}
    hidden = [f for f in found(files, "claude-code") if f.rule == "misconfigured/hidden-file"]
    assert (len(hidden), len(loud(hidden))) == (1, count)


@pytest.mark.parametrize(("agent", "files", "expected"), LOUD, ids=[f"{a} {e}" for a, _, e in LOUD])
def test_reported(agent, files, expected):
    (finding,) = loud(found(files, agent))
    place = finding.place
    assert f"{finding.rule.partition('/')[2]} {place.path}:{place.line}".startswith(expected)
    assert finding.agents == (agent,)


def header_fix(name, before, after):
    return {name: headed(before)}, {name: headed(after)}


def rename(old, new, before, after=None):
    return {old: headed(before)}, {new: headed(after or before)}


DESCRIBED = "name: a\ndescription: A"
FIXES = [
    ("cursor", rename(MDC[:-1], MDC, "globs: *.ts")),
    ("cursor", rename(MDC[:-1], MDC, 'paths: ["a/*", "b/*"]', "globs: a/*, b/*")),
    ("cursor", rename(MDC[:-1], MDC, "trigger: always_on", "alwaysApply: true")),
    ("cursor", header_fix(MDC, 'globs: ["*.ts", "*.{c,h}"]', "globs: *.ts, *.{c,h}")),
    ("cursor", header_fix(MDC, "globs: [*.ts, *.js]", "globs: *.ts, *.js")),
    ("cursor", header_fix(MDC, 'globs: "*.ts", "*.js"', "globs: *.ts, *.js")),
    ("cursor", header_fix(MDC, "globs:\n- a/*\n- b/*", "globs: a/*, b/*")),
    ("cursor", header_fix(MDC, "description: A\nglobs: []", "description: A\nglobs:")),
    ("cursor", header_fix(MDC, 'alwaysApply: "true"', "alwaysApply: true")),
    ("cursor", header_fix(MDC, "description: >\n  For\n  styles", "description: For styles")),
    ("cursor", header_fix(MDC, 'applyTo: "**/*.ts"', "globs: **/*.ts")),
    ("claude-code", header_fix(RULE, "globs: *.ts, a/**", 'paths: ["*.ts", "a/**"]')),
    ("claude-code", rename(f"{RULE}c", RULE, "globs: a/**", 'paths: ["a/**"]')),
    ("claude-code", rename(".claude/skills/a.md", CLAUDE_SKILL, DESCRIBED)),
    ("claude-code", rename(".claude/skills/a/skill.md", CLAUDE_SKILL, DESCRIBED)),
    ("claude-code", header_fix(CLAUDE_SKILL, "description: Fix #1", 'description: "Fix #1"')),
    ("claude-code", ({"claude.md": TEXT}, {"CLAUDE.md": TEXT})),
    (
        "claude-code",
        (
            {"AGENTS.md": SHARED, ".claude/CLAUDE.md": "See AGENTS.md."},
            {"AGENTS.md": SHARED, ".claude/CLAUDE.md": "See AGENTS.md.\n\n@../AGENTS.md\n"},
        ),
    ),
    ("copilot-cli", header_fix(SKILL, "description: Use: now", 'description: "Use: now"')),
    ("copilot-cli", header_fix(SKILL, "description: `a` it", 'description: "`a` it"')),
    ("gemini-cli", [{"GEMINI.md": text, "1.md": TEXT} for text in ("@1.md\n", "@./1.md\n")]),
    ("gemini-cli", [{"GEMINI.md": text, "a.md": TEXT} for text in ("@a.md, b", "@a.md , b")]),
    ("claude-code", [{"CLAUDE.md": text, "a b.md": TEXT} for text in ("@a b.md", "@a\\ b.md")]),
    ("gemini-cli", header_fix(SKILL, "description: A", DESCRIBED)),
    ("copilot", rename(".github/instructions/a.instruction.md", COPILOT, "applyTo: a")),
    ("copilot", rename(".github/instructions/a.md", COPILOT, "applyTo: a")),
    ("copilot", header_fix(COPILOT, "applyTo: [a, b]", 'applyTo: "a,b"')),
    ("copilot", header_fix(COPILOT, "globs: a/*", 'applyTo: "a/*"')),
    ("copilot", ({COPILOT: headed("applyTo: a")[4:]}, {COPILOT: headed("applyTo: a")})),
    ("continue", header_fix(CONTINUE, "globs: *.ts", 'globs: "*.ts"')),
    ("continue", header_fix(CONTINUE, "globs: a/*, b/*", 'globs: ["a/*", "b/*"]')),
    ("kiro", ({KIRO: "\n" + headed("inclusion: manual")}, {KIRO: headed("inclusion: manual")})),
    ("kiro", header_fix(KIRO, "globs: a/*", 'inclusion: fileMatch\nfileMatchPattern: ["a/*"]')),
]


@pytest.mark.parametrize(("agent", "states"), FIXES)
def test_fix_is_proposed_and_settles_it(agent, states):
    before, after = states
    (finding,) = loud(found(before, agent))
    assert applied(before, finding.fix) == after
    assert loud(found(after, agent)) == []


@pytest.mark.parametrize(
    "files",
    [
        {"AGENTS.md": "Our rules are in CLAUDE.md.\n", "CLAUDE.md": SHARED},
        {"AGENTS.md": SHARED, "CLAUDE.md": "<!-- AGENTS.md is read instead -->\n"},
        {"AGENTS.md": SHARED, "CLAUDE.md": SHARED + TEXT},
        {"AGENTS.md": SHARED, "GEMINI.md": "-> AGENTS.md", "CLAUDE.md": "-> GEMINI.md"},
        {RULE: headed("globs: a/**\npaths: a/**")},
        {RULE: headed("globs: a/**\nalwaysApply: true")},
        {CLAUDE_SKILL: headed(DESCRIBED), ".claude/skills/a/examples/b/SKILL.md": TEXT},
        {CLAUDE_SKILL: headed("name: a\ndescription: Use it # for people")},
        {".claude/skills/README.md": TEXT, ".claude/agents/README.md": TEXT},
        {"rules/a.md": TEXT, RULE: "-> ../../rules/a.md", ".github/instructions": "-> ../rules"},
        {MDC: headed("globs:\n  - a/*\n  - b/*")},
        {"CLAUDE.md": "Write:\n\n```md\n@b.md\n```\n\nAsk @ann about b.md.\n", "b.md": TEXT},
        {"CLAUDE.md": TEXT, ".claude/agent/task/log.md": TEXT},
        {".kilocode/rules/memory-bank/brief.md": TEXT},
        {"CLAUDE.md": "Mail a@b.md, and see `(@b.md)`.\n", "b.md": TEXT},
    ],
)
def test_left_alone(files):
    assert found(files) == []


def test_one_file_under_three_names_gives_a_finding_once():
    links = dict.fromkeys(("CLAUDE.md", ".cursorrules"), "-> AGENTS.md")
    (finding,) = found({"AGENTS.md": "Café.\n".encode("cp1252")} | links)
    assert finding.place[:3] == ("AGENTS.md", 1, 4)
    assert finding.agents == ("claude-code", "codex", "cursor")


def wrong_suffixes(*numbers):
    return {f".cursor/rules/{n}.md": headed(f"globs: {n}/*") for n in numbers}


def test_a_habit_is_one_finding_with_one_fix():
    (finding,) = found(wrong_suffixes(1, 2, 3))
    assert finding.message.endswith("The same problem is in 2 more files.")
    assert len(finding.related) == 2
    assert found(applied(wrong_suffixes(1, 2, 3), finding.fix)) == []


@pytest.mark.parametrize(("numbers", "is_worse"), [((2, 3), False), ((1, 2, 3, 4), True)])
def test_a_habit_is_worse_only_when_it_spreads(numbers, is_worse):
    def result(*numbers):
        emptied = {".cursor/rules/1.md": ""}
        return check(project_of(emptied | wrong_suffixes(*numbers), select=FAMILIES))

    outcome = compare(result(*numbers), as_before("HEAD", result(1, 2, 3)))
    assert bool(outcome.findings) == is_worse


def test_gemini_mangles_package_names():
    (finding,) = found({"GEMINI.md": "Add @types/node and @types/jest, not `@a/b`.\n"})
    assert finding.message.startswith("@types/node is replaced with an error comment")
    assert (finding.severity.label, finding.size) == ("info", 2)


@pytest.mark.parametrize(("folder", "is_in_use"), [("api", True), ("templates/opencode", False)])
def test_settings_in_a_template_put_no_agent_in_use(folder, is_in_use):
    project = project_of({"CLAUDE.md": TEXT, f"{folder}/opencode.json": "{}"})
    assert ("opencode" in project.in_use) == is_in_use


@pytest.mark.parametrize("folder", ["", ".github/copilot/"])
def test_the_name_of_a_misplaced_file_for_copilot_shows_that_it_is_used(folder):
    files = {f"{folder}copilot-instructions.md": TEXT}
    (finding,) = loud(found(files))
    assert "move it to .github/copilot-instructions.md" in finding.advice
    assert loud(found(files, "codex")) == []
    assert found(files | {"AGENTS.md": f"Read {folder}copilot-instructions.md first.\n"}) == []


def test_a_spelling_that_crush_does_not_try():
    (finding,) = found({"crush.md": TEXT}, "crush")
    assert "look only for CRUSH.md" in finding.message
    assert found({"crush.md": TEXT, "CRUSH.md": "-> crush.md"}, "crush") == []
