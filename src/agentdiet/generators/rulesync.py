"""rulesync writes each file in .rulesync/ once for each agent, in that agent's own format.

Checked against the output of rulesync 17.0.0 and 3.15.0 on 2026-12-25. Its layout changes often, so
an output that exists keeps its own place and header, and only an absent one is predicted.
"""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from agentdiet.common import paths
from agentdiet.documents.data import dig, strings, table
from agentdiet.documents.document import Document
from agentdiet.documents.store import DocumentStore
from agentdiet.generators import RULESYNC as FOLDER
from agentdiet.generators.output import Generator, Output, TargetStatus, TextPiece, copy_of, trimmed

CONFIG = "rulesync.jsonc"
_PREAMBLES = ("Please also reference the following", "# Additional Conventions Beyond")
_LANGUAGE = re.compile(r"(?m)^You must always answer in [^\n]+")


class ToolLayout(NamedTuple):
    """Where rulesync writes for one tool. Each field lists today's place, then earlier ones."""

    agent: str
    root: str  # the file for the root rule; without one, that is a rule like the others
    rules: str  # a first "+" means that today they are joined to the root rule
    skills: str = ""
    commands: str = ""
    subagents: str = ""

    @property
    def joins(self) -> bool:
        return self.rules.startswith("+")


_TOOLS = {
    "claudecode": ToolLayout(
        "claude-code", "CLAUDE.md .claude/CLAUDE.md", ".claude/rules/*.md .claude/memories/*.md",
        ".claude/skills", ".claude/commands/*.md", ".claude/agents/*.md",
    ),
    "claudecode-legacy": ToolLayout("claude-code", "CLAUDE.md", ".claude/memories/*.md"),
    "cursor": ToolLayout(
        "cursor", "", ".cursor/rules/*.mdc",
        ".cursor/skills", ".cursor/commands/*.md", ".cursor/agents/*.md",
    ),
    "copilot": ToolLayout(
        "copilot", ".github/copilot-instructions.md", ".github/instructions/*.instructions.md",
        ".github/skills", ".github/prompts/*.prompt.md",
        ".github/agents/*.agent.md .github/agents/*.md",
    ),
    "copilotcli": ToolLayout(
        "copilot-cli", ".github/copilot-instructions.md", ".github/instructions/*.instructions.md",
        ".github/skills",
    ),
    "codexcli": ToolLayout(
        "codex", "AGENTS.md", "+ .codex/memories/*.md", ".agents/skills .codex/skills"
    ),
    "geminicli": ToolLayout("gemini-cli", "GEMINI.md", ".gemini/memories/*.md", ".gemini/skills"),
    "windsurf": ToolLayout("windsurf", "", ".windsurf/rules/*.md", ".windsurf/skills"),
    "devin": ToolLayout("windsurf", "AGENTS.md", ".devin/rules/*.md", ".devin/skills"),
    "cline": ToolLayout(
        "cline", "AGENTS.md", ".clinerules/*.md", ".cline/skills", ".clinerules/workflows/*.md"
    ),
    "roo": ToolLayout(
        "roo-code", "AGENTS.md", ".roo/rules/*.md", ".roo/skills", ".roo/commands/*.md"
    ),
    "kiro": ToolLayout("kiro", "AGENTS.md", ".kiro/steering/*.md", ".kiro/skills"),
    "junie": ToolLayout(
        "junie", ".junie/AGENTS.md .junie/guidelines.md", "+ .junie/memories/*.md", ".junie/skills"
    ),
    "opencode": ToolLayout(
        "opencode", "AGENTS.md", ".opencode/memories/*.md", ".opencode/skills .opencode/skill",
        ".opencode/commands/*.md .opencode/command/*.md",
        ".opencode/agents/*.md .opencode/agent/*.md",
    ),
    "goose": ToolLayout("goose", ".goosehints", "+ .goose/memories/*.md", ".goose/skills"),
    "zed": ToolLayout("zed", ".rules", "", ".agents/skills"),
    "amp": ToolLayout("amp", "AGENTS.md", ".agents/memories/*.md", ".agents/skills"),
    "antigravity-ide": ToolLayout(
        "antigravity", "AGENTS.md", ".agents/rules/*.md", ".agents/skills"
    ),
    "antigravity-cli": ToolLayout(
        "antigravity", "AGENTS.md", ".agents/rules/*.md", ".agents/skills"
    ),
    "crush": ToolLayout("crush", "CRUSH.md", "+", ".crush/skills"),
    "kilo": ToolLayout(
        "kilo", "AGENTS.md", ".kilo/rules/*.md",
        ".kilo/skills", ".kilo/commands/*.md", ".kilo/agents/*.md",
    ),
    "pi": ToolLayout("pi", "AGENTS.md", "+", ".pi/skills", ".pi/prompts/*.md"),
    "qwencode": ToolLayout(
        "qwen-code", "QWEN.md", ".qwen/rules/*.md .qwen/memories/*.md",
        ".qwen/skills", ".qwen/commands/*.md", ".qwen/agents/*.md",
    ),
    "agentsmd": ToolLayout("", "AGENTS.md", ".agents/memories/*.md", ".agents/skills"),
    "agentsskills": ToolLayout("", "", "", ".agents/skills"),
    # No supported agent is meant to read these, but some take them for nested files.
    **{
        tool: ToolLayout("", f".{tool}/AGENTS.md", "+")
        for tool in ("deepagents", "kimi-code", "rovodev")
    },
}  # fmt: skip
# The other tools, except Zed, get a `localRoot` rule at the end of their root rule.
_LOCAL_FILES = {
    **dict.fromkeys(("claudecode", "claudecode-legacy"), "CLAUDE.local.md"),
    **dict.fromkeys(("devin", "roo", "rovodev"), "AGENTS.local.md"),
    "crush": "CRUSH.local.md",
    "qwencode": ".qwen/QWEN.local.md",
}
_CURATED = ".curated/"  # what `rulesync install` fetched
_FLAT = ("devin", "antigravity-ide")  # these read no subfolders of rules
_RETIRED = ("claudecode-legacy", "geminicli", "windsurf")  # "*" leaves them out today


def outputs(store: DocumentStore) -> Iterator[Output]:
    if not store.snapshot.is_folder(FOLDER):
        return
    settings = _settings(store)
    roots = strings(settings.get("outputRoots") or settings.get("baseDirs")) or ["."]
    if settings.get("global") or all(paths.join(root) for root in roots):
        return
    for tool, layout in _TOOLS.items():
        yield from _rule_outputs(store, tool, _target(settings, tool, "rules"))
        skills = " ".join(f"{folder}/*/SKILL.md" for folder in layout.skills.split())
        kinds = {"skills": skills, "commands": layout.commands, "subagents": layout.subagents}
        for feature, places in kinds.items():
            target = _target(settings, tool, feature)
            yield from _each(store, tool, _sources(store, feature, tool), places, target)


def agents(store: DocumentStore) -> Iterator[str]:
    named = _settings(store).get("targets") if store.snapshot.is_folder(FOLDER) else None
    tools = named if isinstance(named, dict) else strings(named)
    return (layout.agent for tool, layout in _TOOLS.items() if tool in tools)


def _settings(store: DocumentStore) -> dict[str, Any]:
    document = store.get(CONFIG)
    return document.settings if document else {}


def _target(settings: dict[str, Any], tool: str, feature: str) -> TargetStatus:
    tools = settings.get("targets")
    if tools is None:
        return TargetStatus.UNSTATED
    if not isinstance(tools, dict) and tool not in strings(tools):
        if "*" not in strings(tools):
            return TargetStatus.REMOVED
        if tool in _RETIRED:
            return TargetStatus.UNSTATED
    features = _features(settings, tool)
    names = [key for key, on in table(features).items() if on] or strings(features)
    return TargetStatus.CONFIGURED if {feature, "*"}.intersection(names) else TargetStatus.REMOVED


def _features(settings: dict[str, Any], tool: str) -> Any:
    """A list of names, or the options of each."""
    tools, features = settings.get("targets"), settings.get("features", ["rules"])
    if isinstance(tools, dict):
        return tools.get(tool)
    return features.get(tool) if isinstance(features, dict) and tool in strings(tools) else features


def _is_root(rule: Document) -> bool:
    return rule.front.values.get("root") is True


def _is_local(rule: Document) -> bool:
    return bool(rule.front.values.get("localRoot"))


def _sources(store: DocumentStore, feature: str, tool: str) -> dict[str, Document]:
    def is_for_tool(source: Document) -> bool:
        return not {"*", tool}.isdisjoint(strings(source.front.values.get("targets", "*")))

    found = store.cached(_all_sources, feature)
    return {name: source for name, source in found.items() if is_for_tool(source)}


def _all_sources(store: DocumentStore, feature: str) -> dict[str, Document]:
    """By the name that stands for `*` in the paths of its outputs."""
    folder, end = f"{FOLDER}/{feature}/", "/SKILL.md" if feature == "skills" else ".md"
    names = (name for name in store.snapshot.walk(folder[:-1]) if name.endswith(end))
    found = {name.removeprefix(folder).removesuffix(end): store.get(name) for name in names}
    if feature in ("rules", "skills"):
        own = {name.lower() for name in found}
        for name in [name for name in found if name.startswith(_CURATED)]:
            source, plain = found.pop(name), name.removeprefix(_CURATED)
            if plain.lower() not in own:
                found[plain] = source
    return {name: source for name, source in found.items() if source}


def _flattened(
    store: DocumentStore, pattern: str, rules: dict[str, Document], wanted: dict[str, Document]
) -> dict[str, Document]:
    """Earlier releases put the root rule in this folder too, so any that is there counts."""
    flat = {name.replace("/", "-"): rule for name, rule in rules.items()}
    kept = (name for name in flat if store.plain_file(pattern.replace("*", name)))
    return {name: flat[name] for name in [*kept, *(n.replace("/", "-") for n in wanted)]}


def _rule_outputs(store: DocumentStore, tool: str, target: TargetStatus) -> Iterator[Output]:
    layout, rules = _TOOLS[tool], _sources(store, "rules", tool)
    local = [rules.pop(name) for name, rule in list(rules.items()) if _is_local(rule)][:1]
    if (
        dig(_features(_settings(store), tool), "rules", "includeLocalRoot") is False
        or tool == "zed"
    ):
        local = []
    if local and tool in _LOCAL_FILES:
        yield _output(store, _LOCAL_FILES[tool], [local.pop()], target)
    others = {name: rule for name, rule in rules.items() if not (_is_root(rule) and layout.root)}
    for name, path in _subprojects(store, layout, others).items():
        yield _output(store, path, [others.pop(name)], target)
    roots = list(filter(_is_root, rules.values()))
    for path, sources in _root_files(store, layout, roots, list(others.values())):
        yield _output(store, path, [*sources, *local] if roots else sources, target)
    if tool in _FLAT:
        others = _flattened(store, layout.rules, rules, others)
    yield from _each(store, tool, others, layout.rules, target)


def _subprojects(
    store: DocumentStore, layout: ToolLayout, rules: dict[str, Document]
) -> dict[str, str]:
    """The rules that become an AGENTS.md in a subfolder, each with its path."""
    found = {}
    for name, rule in rules.items() if layout.root == "AGENTS.md" else ():
        for folder in strings(dig(rule.front.values, "agentsmd", "subprojectPath"))[:1]:
            path = paths.join(folder, "AGENTS.md")
            if not layout.joins or store.plain_file(path):
                found[name] = path
    return found


def _root_files(
    store: DocumentStore, layout: ToolLayout, roots: list[Document], others: list[Document]
) -> Iterator[tuple[str, list[Document]]]:
    """Each with its sources, as today's release joins them and as earlier ones did."""
    names = layout.root.split()
    for path in list(filter(store.plain_file, names)) or names[:1]:
        if layout.joins and (roots or others):
            yield path, [*roots, *others]
        if roots and (not layout.joins or store.plain_file(path)):
            yield path, roots


def _each(
    store: DocumentStore, tool: str, sources: dict[str, Document], places: str, target: TargetStatus
) -> Iterator[Output]:
    """An output for each source, in the places that hold any, or else in today's."""
    files, every = store.snapshot.tree.files, places.split()
    used = [p for p in every if any(p.replace("*", name) in files for name in sources)]
    for place in used or every[:1]:
        for name, source in sources.items() if place != "+" else ():
            path, group = place.replace("*", name), place.partition("/*")[0]
            if path in files or target is TargetStatus.CONFIGURED:
                is_rule = place in _TOOLS[tool].rules.split()
                header = TextPiece(_header(tool, source)) if is_rule else None
                yield _output(store, path, [source], target, header, group)


def _output(
    store: DocumentStore,
    path: str,
    sources: list[Document],
    target: TargetStatus,
    header: TextPiece | None = TextPiece(""),  # noqa: B008 - immutable
    group: str = "",
) -> Output:
    """Without a `header`, that of the source is passed on."""
    found, first = store.plain_file(path), sources[0]
    if found and (header or _is_described_alike(first, found)):
        header = TextPiece(found.content[: _own_text_start(found, first)])
    pieces = [header or copy_of(first, 0, first.body.start)]
    for index, source in enumerate(sources):
        pieces += [TextPiece("\n" * bool(index)), trimmed(source, source.body.start)]
        pieces.append(TextPiece("\n"))
    if found and (language := _LANGUAGE.search(found.content)):
        is_added = not any(language[0] in piece.text for piece in pieces)
        pieces.append(TextPiece(language[0] * is_added))
    if target is TargetStatus.UNSTATED and not found and path != "AGENTS.md":
        target = TargetStatus.REMOVED  # with no targets, rulesync writes only that file
    return Output(path, pieces, target, found, group=group)


def _is_described_alike(source: Document, output: Document) -> bool:
    written = output.front.text("description").split()
    return not written or written == source.front.text("description").split()


def _own_text_start(output: Document, source: Document) -> int:
    """Where the source's text begins, below the header and rulesync's list of other rules."""
    content, start = output.content, output.body.start
    body = content[start:].lstrip()
    if not body.startswith(_PREAMBLES):
        return len(content) - len(body)
    lines = filter(str.strip, source.content[source.body.start :].split("\n", 50)[:50])
    found = (content.find(f"\n{line}\n", start) + 1 for line in lines)
    return next(filter(None, found), start)


def _header(tool: str, rule: Document) -> str:
    values = rule.front.values
    globs, description = strings(values.get("globs")), rule.front.text("description")
    scoped = globs if set(globs) - {"**/*", "*"} else []
    own = table(values, tool)
    if tool == "cursor":
        return _cursor_header(own, globs, description)
    copilot = {"description": description, "applyTo": ",".join(globs)}
    triggered = {"trigger": "glob" if scoped else "always_on", "globs": ",".join(scoped)}
    fields: Mapping[str, Mapping[str, object]] = {
        "claudecode": {"paths": strings(own.get("paths")) or globs},
        "cline": {"paths": scoped, "alwaysApply": globs != scoped, "description": description},
        "kiro": {"inclusion": scoped and "fileMatch", "fileMatchPattern": scoped},
        "qwencode": {"paths": scoped, "description": description},
        **dict.fromkeys(("copilot", "copilotcli"), copilot),
        **dict.fromkeys(("devin", "windsurf", "antigravity-ide"), triggered),
    }
    given = ((key, value) for key, value in fields.get(tool, {}).items() if value)
    text = "".join(f"{key}: {json.dumps(value, ensure_ascii=False)}\n" for key, value in given)
    return text and f"---\n{text}---\n"


def _cursor_header(own: dict[str, Any], globs: list[str], description: str) -> str:
    always = "alwaysApply: true" if own.get("alwaysApply") is True else ""
    patterns = ",".join(strings(own.get("globs")) or globs)
    described = description and f"description: {' '.join(description.split())}"
    lines = filter(None, ("---", always, described, patterns and f"globs: {patterns}", "---"))
    return "\n".join(lines) + "\n\n"


_SCOPED_RULE = (f"{FOLDER}/rules/{{name}}.md", 'targets: ["*"]\nglobs: ["{glob}"]')
GENERATOR = Generator(
    "rulesync", "rulesync generate", CONFIG, outputs, agents, f"{FOLDER}/skills", _SCOPED_RULE
)
