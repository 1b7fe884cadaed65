"""Generated repositories, judged by `context`, git and `check` rather than by the prover."""

import random
from collections import Counter

import pytest

from agentdiet.common.errors import UserError
from agentdiet.engine.check import check, variant
from agentdiet.findings import Action
from agentdiet.output import context
from agentdiet.rewrite.fix import planner
from agentdiet.rewrite.plan import route
from agentdiet.rewrite.unify import planning
from agentdiet.rules import excerpts
from agentdiet.rules.rule import LINK
from tests.helpers import loud, project_of
from tools import check_fixes, check_slim, check_unify

WORDS = [
    "harbour", "timetable", "ticket", "refund", "deck", "cabin", "route", "tide", "anchor", "cargo",
    "signal", "pilot", "berth", "crew", "manifest", "voyage", "lantern", "compass", "gangway",
]  # fmt: skip
TITLES = ["Testing", "Style", "Harbours", "Refunds", "Security", "✅ Tides", "❌ Tides", "Notes"]
FILE_TITLES = ["Harbour", "Harbour rules", "Agent guide", "Never do this"]
HEADERS = {
    "AGENTS.md": "",
    "CLAUDE.md": "",
    "GEMINI.md": "",
    ".cursorrules": "",
    ".github/copilot-instructions.md": "",
    "packages/map/AGENTS.md": "",
    "packages/map/CLAUDE.md": "",
    "docs/team.md": "",
    ".claude/rules/team.md": "",
    ".claude/rules/map.md": '---\npaths: ["packages/map/**"]\n---\n',
    ".cursor/rules/team.mdc": "---\nalwaysApply: true\n---\n",
    ".cursor/rules/more rules.mdc": "---\nalwaysApply: true\n---\n",
    ".cursor/rules/größe (neu) #2.mdc": "---\nalwaysApply: true\n---\n",
    ".claude/rules/it's [50%].md": "",
    "CLAUDE.local.md": "",
    ".cursor/rules/old.md": "---\nalwaysApply: true\n---\n",
    ".cursor/rules/asked.mdc": "---\ndescription: Tides\n---\n",
    ".claude/skills/tides/SKILL.md": "---\nname: tides\ndescription: Tides\n---\n",
}
CODE = {f"packages/{name}/{n}.ts": "" for name in ("map", "shop", "api") for n in range(7)}
CHOICES = ["claude-code", "cursor", "claude-code,codex", "claude-code,gemini-cli", "copilot,cursor"]


# Each opens a scope, and perhaps closes it. AREA is in the opening, and in no other text.
SCOPES = [
    ("<AREA>", "</AREA>"),
    ("<AREA_rules>", "</AREA_rules>"),
    ('<rules for="AREA">', "</rules>"),
    ("<details><summary>Old AREA rules</summary>", "</details>"),
    ("**AREA**", ""),
    ("__The AREA part:__", ""),
    ("When you work on the AREA, follow these rules.", ""),
    ("Im AREA gilt außerdem dies.", ""),
    ("AREA では次の規則に従う。", ""),
    ("For the AREA:", ""),
]
DESTINATIONS = [
    {"action": Action.DOC, "doc": "docs/moved.md"},
    {"action": Action.SKILL},
    {"action": Action.SCOPE, "folder": "packages/shop"},
    {"action": Action.SCOPE, "globs": ("**/*.ts",)},
]
AREAS = ["backend", "frontend", "mobile"]


def sentence(rng):
    return f"Keep {' '.join(rng.choices(WORDS, k=rng.randint(6, 10)))}."


def block(rng):
    lines = [sentence(rng) for _ in range(rng.randint(1, 4))]
    return rng.choice(
        [
            lines,
            [f"- {line}" for line in lines],
            [f"- {line}" for line in lines],
            ["Never do these:", *(f"* {line}\n  - {sentence(rng)}" for line in lines)],
            [f"{number}. {line}" for number, line in enumerate(lines, 1)],
            ["```text", *lines, "```"],
            ["| A | B |", "|---|---|", *(f"| {line} | x |" for line in lines)],
            [f"> {line}" for line in lines],
            [f"<!-- {lines[0]} -->"],
            ["---"],
            [
                "```yaml",
                "deploy:",
                *(f"  {line[5:-1].replace(' ', '_')}: 1" for line in lines),
                "```",
            ],
        ]
    )


def repository(seed):
    rng = random.Random(seed)
    pool = [
        [[f"{'#' * rng.randint(2, 3)} {title}"], *(block(rng) for _ in range(rng.randint(0, 3)))]
        for title in TITLES
    ]
    about = [f"- `packages/map/{n}.ts`: {sentence(rng)} {sentence(rng)}" for n in range(7)]
    steps = [f"{n}. Go to the quay. {sentence(rng)} {sentence(rng)}" for n in range(1, 8)]
    pool += [[["## Map package"], about], [["## Releasing"], steps]]

    scoped = [[f"Scoped: {sentence(rng)} {sentence(rng)}"] for _ in range(2)]
    scoped.append([f"- Scoped: {sentence(rng)}" for _ in range(3)])

    def scope():
        opening, closing = rng.choice(SCOPES)
        area = rng.choice(AREAS)
        marks = [[mark.replace("AREA", area)] for mark in (opening, closing) if mark]
        return [marks[0], *scoped, *marks[1:]]

    def body():
        chosen = rng.choices(pool, k=rng.randint(1, 4))
        if rng.random() < 0.4:
            chosen.append([["## Notes"], *scope(), *(scope() if rng.random() < 0.5 else [])])
        blocks = [[f"# {rng.choice(FILE_TITLES)}"]] * rng.randint(0, 1)
        for lines in (lines for section in chosen for lines in section):
            drifts = rng.random() < 0.15 and lines[0].startswith("- ")
            if lines[0] == "```yaml" and rng.random() < 0.3:
                lines = [*lines[:-2], lines[-2].strip(), "```"]
            blocks.append([*lines[1:], f"- {sentence(rng)}"] if drifts else lines)
        return "\n\n".join("\n".join(lines) for lines in blocks) + "\n"

    texts = {name: body() for name in rng.sample(sorted(HEADERS), rng.randint(2, 5))}
    for name in ("CLAUDE.md", "GEMINI.md"):
        if "AGENTS.md" in texts and rng.random() < 0.5:
            shared = texts["AGENTS.md"]
            texts[name] = rng.choice([shared, f"{shared}\n{body()}", f"@AGENTS.md\n\n{body()}"])
        elif name in texts and "docs/team.md" in texts:
            texts[name] += "\n@docs/team.md\n"
    files = {}
    for name, text in texts.items():
        text = (HEADERS[name] + text).removesuffix(rng.choice(["", "", "\n"]))
        files[name] = text.replace("\n", rng.choice(["\n", "\n", "\r\n"])).encode()
    if "AGENTS.md" in files and rng.random() < 0.2:
        files[rng.choice(["CLAUDE.md", ".windsurfrules"])] = f"{LINK}AGENTS.md"
    files["README.md"] = "# Harbour\n"
    files[".agentdiet.toml"] = "[thresholds]\nsection-tokens = 120\n"
    return files | CODE, rng.choice([None, *CHOICES]), rng.random() < 0.5


def scoped_lines(store, agent):
    """Each scoped line that an agent is sent, with the last area that is named above it."""
    found, area = set(), None
    for line in context.first_turn(store, agent, "").split("\n"):
        if line.startswith(("==> ", "#", "</")):
            area = None
        elif "Scoped:" in line:
            found.add((area, line))
        else:
            area = next((name for name in AREAS if name in line), area)
    return found


def lost_lines(plan, agents, moves):
    before, after = plan.before.store, plan.after.store
    # A pointer may lead to a nested file that had the text already.
    homes = {*plan.changes, *(path for f in plan.applied for path in f.fix.moves_to)}
    written = {path: (home.text.raw, 0) for path in homes if (home := after.get(path))}
    for agent in agents:
        for start in ("", "packages/map"):
            now = check_fixes.sent_lines(after, agent, start)
            if agent == "claude-code" and start:
                # Started in a subfolder, it asks before it follows an import from above.
                now |= check_fixes.sent_lines(after, agent)
            if moves:  # its folder may have had the text already
                now |= check_fixes.sent_lines(after, agent, "packages/map")
            if not start:
                yield from scoped_lines(before, agent) - scoped_lines(after, agent)
            for line in check_fixes.sent_lines(before, agent, start) - now:
                if not (moves and check_fixes.is_moved(after, agent, line, written)):
                    yield agent, start, line


def test_no_agent_loses_a_line_and_a_second_run_changes_nothing():
    applied = Counter()
    for seed in range(200):
        files, named, moves = repository(seed)
        agents = tuple(named.split(",")) if named else ()
        rng = random.Random(seed)
        untracked = [
            name for name in HEADERS if name in files and ("local" in name or rng.random() < 0.1)
        ]
        plan = planner.plan_all(project_of(files, untracked=untracked, agents=agents), moves)
        covered = agents or plan.before.checked_agents
        assert list(lost_lines(plan, covered, moves)) == [], seed
        unseen = dict.fromkeys([*untracked, *plan.after.snapshot.tree.untracked])
        before, after = (variant(p, p.snapshot.overlay(unseen)) for p in (plan.before, plan.after))
        in_a_clone = plan._replace(before=before, after=after)
        assert list(lost_lines(in_a_clone, covered, moves)) == [], seed
        fixed = {path: data for path, data in (files | plan.changes).items() if data is not None}
        again = project_of(fixed, untracked=unseen, agents=agents)
        assert planner.plan_all(again, moves).changes == {}, seed
        assert len(loud(check(again).findings)) <= len(loud(check(plan.before).findings)), seed
        applied.update(finding.family for finding in plan.applied)
    families = ("duplicate", "misconfigured", "scopable-section", "oversized-section")
    assert min(applied[family] for family in families) >= 5, applied


@pytest.mark.parametrize("seed", range(1000, 1012))
def test_git_apply_of_the_preview_equals_write(repo, seed):
    files, named, moves = repository(seed)
    repo.commit(files)
    flags = ["--move"] * moves + (["--agents", named] if named else [])
    faults = check_fixes.faults(repo.root, flags, Counter())
    assert [fault for fault in faults if "more info" not in fault] == []


def test_a_move_loses_no_line():
    made = Counter()
    for seed in range(120):
        files, named, _ = repository(seed)
        rng = random.Random(seed)
        project = project_of(files, agents=tuple(named.split(",")) if named else ())
        document = rng.choice(project.documents)
        excerpt = excerpts.of(document, rng.choice([None, *document.markdown.sections]))
        to = rng.choice(DESTINATIONS)
        move = excerpt.move(**to, keeps_essentials=rng.random() < 0.5)
        try:
            plan = planner.move(project, move)
        except UserError:
            continue
        assert list(check_slim.lost_lines(project, plan.after, list(plan.changes))) == [], seed
        assert len(loud(check(plan.after).findings)) <= len(loud(check(project).findings)), seed
        made[move.destination] += 1
    assert min(made.values()) >= 10, made


def test_slim_loses_no_line_and_a_second_run_changes_nothing():
    steps = Counter()
    for seed in range(40):
        files, named, _ = repository(seed)
        rng = random.Random(seed)
        name = rng.choice([name for name in files if name in HEADERS and files[name][:3] != LINK])
        facts = " ".join(sentence(rng).replace("Keep", "It is the") for _ in range(40))
        ending = "1. Tag it.\n2. Ship it.\n\nNever deploy on a Friday.\n"
        files[name] += f"\n\n## Deploying\n\n{facts}\n\n{ending}".encode()
        project = project_of(files, agents=tuple(named.split(",")) if named else ())
        plan = (found := route.to(project, 1)).plan
        assert list(check_slim.lost_lines(project, plan.after, list(plan.changes))) == [], seed
        for agent in project.counted_agents:
            had, has = (context.first_turn(p.store, agent, "") for p in (project, plan.after))
            assert "on a Friday" in has or "on a Friday" not in had, seed
        assert route.to(plan.after, 1).steps == [], seed
        steps.update(step.command.split()[1] for step in found.steps)
    assert min(steps["fix"], steps["move"]) >= 3, steps


def test_unify_gives_every_agent_all_that_it_had_and_a_second_run_changes_nothing():
    outcomes = Counter()
    for seed in range(150):
        files, named, _ = repository(seed)
        given = {"agents": tuple(named.split(","))} if named else {}
        project = project_of(files, **given)
        result = planning.plan(project)
        outcomes["refused" if result.refusal else bool(result.plan.changes)] += 1
        if not result.plan.changes:
            continue
        merged = (files | result.plan.changes).items()
        after = project_of({path: data for path, data in merged if data is not None}, **given)
        assert list(check_unify.missing_lines(project, after)) == [], seed
        for agent in project.counted_agents:
            assert scoped_lines(project.store, agent) <= scoped_lines(after.store, agent), seed
        assert set(project.in_use) <= set(after.in_use), seed
        assert planning.plan(after).plan.changes == {}, seed
    assert outcomes[True] >= max(50, 4 * outcomes["refused"]), outcomes
