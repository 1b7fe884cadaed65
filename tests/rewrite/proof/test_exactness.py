"""Seeded changes to real-shaped files, judged without the proof or its model of passages."""

import json
import random
import re
from collections import Counter

from agentdiet.common.errors import UserError
from agentdiet.output import context
from agentdiet.rewrite.diff import comparing
from agentdiet.rewrite.diff.model import ChangeKind
from agentdiet.rewrite.fix import planner
from agentdiet.rewrite.plan import applying, drafting, route
from agentdiet.rewrite.unify import planning
from agentdiet.rules import excerpts
from tests.helpers import project_of
from tests.rewrite.proof.test_properties import CODE, DESTINATIONS, WORDS

HEADINGS = ["✅ Queries", "❌ Queries", "1.x branch", "2.x branch", "Testing", "Backend rules"]
TITLES = ["Harbour", "Harbour", "Agent guide", "Frontend rules", "Never do these"]
NEUTRAL = {"Harbour", "Agent guide", "General instructions", "AGENTS.md", "Moved", "Other"}
SWAPS = {
    "sign": (r"[<>✅❌]|(?<= )-(?=\d)", {"<": ">", ">": "<", "✅": "❌", "❌": "✅", "-": "+"}.get),
    "number": (r"(?<=[ -])\d+", lambda digits: str(int(digits) + 1)),
    "word": (rf"\b(?:{'|'.join(WORDS)}|Never|Always)\b", lambda word: f"{word}less"),
    "title": (r"(?m)(?<=# )\S.*", lambda title: f"Not {title}"),
}


def line(rng):
    words = " ".join(rng.choices(WORDS, k=rng.randint(4, 7)))
    limit = f"{rng.choice('<>')} {rng.choice(['', '-'])}{rng.randint(2, 900)}"
    return f"{rng.choice(['Never', 'Always'])} keep the **{words}** {limit} in `{words[:4]}`."


def body(rng):
    lines = [line(rng) for _ in range(rng.randint(2, 4))]
    return rng.choice(
        [
            "\n\n".join(lines),
            "\n".join(lines),
            "\n".join(f"- {each}" for each in lines),
            "Forbidden:\n\n" + "\n".join(f"- {each}\n  - {line(rng)}" for each in lines),
            "\n".join(f"{n}. {each}" for n, each in enumerate(lines, 1)),
            "| Rule | Owner |\n|---|---|\n" + "\n".join(f"| {each} | crew |" for each in lines),
            "```sh\n" + "\n".join(lines) + "\n```",
            "\n".join(f"> {each}" for each in lines),
        ]
    )


def repository(rng):
    bodies = [body(rng) for _ in range(5)]

    def text():
        headings = rng.sample(HEADINGS, rng.randint(1, 4))
        sections = (
            f"{'#' * rng.choice([2, 2, 3])} {heading}\n\n"
            + (bodies[len(heading) % 5] if rng.random() < 0.7 else rng.choice(bodies))
            for heading in headings
        )
        return "\n\n".join([f"# {rng.choice(TITLES)}", *sections]) + "\n"

    files = {"AGENTS.md": text(), "README.md": "# Harbour\n"} | CODE
    copy = rng.choice([files["AGENTS.md"], text(), text()])
    files["CLAUDE.md"] = rng.choice([copy, f"@AGENTS.md\n\n{copy}"])
    files[".cursor/rules/team.mdc"] = f"---\nalwaysApply: true\n---\n{text()}"
    return files


def changed(rng, text, kind):
    if kind == "order":
        found = list(re.finditer(r"(?m)^1\. (.*)\n2\. (.*)", text))
        match = rng.choice(found) if found else None
        return match and f"{text[: match.start()]}1. {match[2]}\n2. {match[1]}{text[match.end() :]}"
    pattern, swap = SWAPS[kind]
    found = [m for m in re.finditer(pattern, text) if text[m.start() - 1] != "\n"]
    match = rng.choice(found) if found else None
    return match and text[: match.start()] + swap(match[0]) + text[match.end() :]


def test_diff_reports_every_change_of_one_sign_number_word_title_or_order():
    tried = Counter()
    for seed in range(400):
        rng = random.Random(seed)
        old, kind = repository(rng)["AGENTS.md"], rng.choice([*SWAPS, "order"])
        if new := changed(rng, old, kind):
            states = (project_of({"AGENTS.md": t, "README.md": "# Harbour\n"}) for t in (old, new))
            kinds = {change.kind for change in comparing.compare(*states).changes}
            assert kinds & {ChangeKind.LOST, ChangeKind.REWORDED}, (seed, kind)
            tried[kind] += 1
    assert min(tried.values()) >= 10, tried


def under_headings(text, outer=frozenset()):
    """Each line with the headings over it, by counting the marks at the start of lines."""
    above = []
    for each in text.split("\n"):
        if each.startswith("==> "):
            above = []
        elif heading := re.match(r"(#+) (.*)", each):
            above = [h for h in above if h[0] < len(heading[1])] + [(len(heading[1]), heading[2])]
        elif each.strip("-| "):
            yield each, (frozenset(title for _, title in above) - NEUTRAL) | outer


def reachable(project, agent):
    """What an agent is sent, and what each line of that names or imports, under that line too."""
    sent = set(under_headings(context.first_turn(project.store, agent, "")))
    found = set(sent)
    for each, headings in sent:
        for name in re.findall(r"(?:`|^@)([^`\s]+\.mdc?)", each):
            if document := project.store.get(name):
                found |= {*under_headings(document.content, headings)}
                found |= {*under_headings(document.content)}
    later = (project.store[load.path] for load in project.loads(agent) if load.spans)
    return found.union(*(under_headings(document.content) for document in later))


def assert_intact(plan, seed, dropped=()):
    for agent in plan.before.counted_agents:
        had = set(under_headings(context.first_turn(plan.before.store, agent, "")))
        lost = {(text, over) for text, over in had - reachable(plan.after, agent) if text[0] != "@"}
        assert {(text, over) for text, over in lost if text not in dropped} == set(), (seed, agent)


def test_each_editing_command_keeps_every_line_under_the_headings_that_it_had():
    made = Counter()
    for seed in range(60):
        rng = random.Random(seed)
        project = project_of(repository(rng), agents=("claude-code", "codex", "cursor"))
        plans = {"fix": planner.plan_all(project), "unify": planning.plan(project).plan}
        plans["slim"] = route.to(project, 1).plan
        document = rng.choice(project.documents)
        excerpt = excerpts.of(document, rng.choice(document.markdown.sections))
        try:
            plans["move"] = planner.move(project, excerpt.move(**rng.choice(DESTINATIONS)))
        except UserError:
            made["refused"] += 1
        for command, plan in plans.items():
            assert_intact(plan, (seed, command))
            made[command] += bool(plan.changes)
    assert min(made[command] for command in ("fix", "unify", "move", "slim")) >= 10, made


def random_step(rng, step):
    keys = rng.choice(
        [
            {"action": "keep"},
            {"action": "doc", "to": "docs/moved.md", "when": "When you sail"},
            {"action": "doc", "to": "docs/other.md"},
            {"action": "scope", "to": rng.choice(["packages/map", "*.ts"])},
            {"action": "skill", "to": f"skill-{rng.randrange(10**6)}"},
            {"action": "drop", "why": "It is out of date."},
        ]
    )
    if step.excerpt.document.path == "CLAUDE.md" and rng.random() < 0.4:
        keys = {"action": "merge", "to": "AGENTS.md"}
    keys["text"] = step.excerpt.address
    return "[[step]]\n" + "".join(
        f"{k} = {json.dumps(v, ensure_ascii=False)}\n" for k, v in keys.items()
    )


def test_a_random_plan_loses_only_the_lines_that_it_quotes():
    outcomes = Counter()
    for seed in range(100):
        rng = random.Random(seed)
        files = repository(rng)
        for name in ("AGENTS.md", "CLAUDE.md"):  # by a merge, the user says that titles are alike
            files[name] = re.sub(r"(?m)^# .*", "# Harbour", files[name])
        project = project_of(files, agents=("claude-code", "codex", "cursor"))
        source = "version = 1\n" + "".join(random_step(rng, s) for s in drafting.steps(project))
        try:
            result = applying.applied(project, "plan.toml", source)
        except applying.PlanError:
            outcomes["refused"] += 1
            continue
        quoted = {each for dropped in result.dropped for each in dropped.text.split("\n")}
        assert_intact(result.plan, seed, quoted)
        outcomes["applied"] += 1
    assert outcomes["applied"] >= 4 * outcomes["refused"], outcomes
