"""Which moves are proposed, the route that they make, and the savings that outputs show."""

import gc
import re

import pytest

from agentdiet.common import limits
from agentdiet.documents.document import Document
from agentdiet.engine.check import check
from agentdiet.rewrite.fix import offers
from agentdiet.rewrite.plan import route
from agentdiet.rewrite.proof import checks
from agentdiet.rules import movable
from tests.helpers import project_of
from tools import check_slim

TOP = "# Ferry\n\nStore every time in UTC.\n"
PROSE = "".join(f"Harbour {n} closes an hour before the last ferry leaves it.\n" for n in range(60))
ORDERS = "".join(f"- Always lock the gate of harbour {n} at night.\n" for n in range(60))
LISTED = "".join(f"- `lib/map/{n}.py` draws layer {n} of a tide's chart.\n" for n in range(12))
LISTED += LISTED.replace("draws", "also labels")
ABOUT = f"{LISTED}\nKeep each layer in its own file.\n"
STEPS = f"{PROSE}\n1. Tag the commit.\n2. Tell the office.\n"
NUMBERED = "".join(f"{n}. Go to quay {n} and tell its office.\n" for n in range(1, 40))
CODE = {f"lib/{name}/{n}.py": "" for name in ("map", "shop", "api") for n in range(12)}
CODE |= {"CHANGELOG.md": "", "examples/map/0.py": "", "tool/main.go": ""}
CHANGELOG = "Never edit `CHANGELOG.md` by hand.\n"
SECTIONS = f"{TOP}\n## Releasing\n\n{STEPS}\n{CHANGELOG}\n## Map\n\n{ABOUT}"


def proposed(text, name="CLAUDE.md", **more):
    found = movable.find(project_of({name: text, **CODE, **more}))
    return [each.move.destination for each in found]


@pytest.mark.parametrize(
    ("section", "destination"),
    [
        (f"## Map\n\n{ABOUT}", "lib/map/"),
        (f"## Drawing charts\n\n{ABOUT}", "lib/map/"),
        (f"## Releasing\n\n{STEPS}", "docs/agents/releasing.md"),
        (f"## Cutting a version\n\n{NUMBERED}", "docs/agents/cutting-a-version.md"),
        (f"## 发布\n\n{NUMBERED}", "docs/agents/topic-"),
    ],
)
def test_what_structure_shows(section, destination):
    (found,) = proposed(f"{TOP}\n{section}")
    assert found.startswith(destination)


@pytest.mark.parametrize(
    "section",
    [
        f"## Map\n\n{ABOUT}\nSee also `lib/shop/0.py`.\n",
        f"## Map\n\n{ORDERS}\nSee `examples/map/0.py`.\n",
        f"## Harbour reference\n\n{PROSE}",
        f"## Releasing\n\n{PROSE}",
        f"## Rules\n\n{NUMBERED}",
        f"## Critical\n\n### Releasing\n\n{STEPS}",
    ],
    ids=range(6),
)
def test_what_is_left_to_a_reader(section):
    assert proposed(f"{TOP}\n{section}") == []


def test_a_large_import_is_linked_unless_it_is_the_instructions():
    large = {"guide.md": PROSE * 2, "AGENTS.md": PROSE * 2}
    assert proposed(f"{TOP}\n@guide.md\n", **large) == ["link"]
    assert proposed("@guide.md\n", **large) == proposed(f"{TOP}\n@AGENTS.md\n", **large) == []


@pytest.mark.parametrize(
    ("globs", "body", "moves"),
    [
        ("lib/map/**", ORDERS, True),
        ("lib/shop/**", ORDERS + LISTED + "See `tool/main.go`.", False),
        ("**/*", ORDERS, False),
    ],
    ids=range(3),
)
def test_an_always_on_rule_is_narrowed_to_its_own_globs(globs, body, moves):
    text = f"---\nglobs: {globs}\nalwaysApply: true\n---\n{body}"
    assert (globs in proposed(text, ".cursor/rules/gates.mdc")) == moves


def test_the_route_takes_the_largest_first_and_stops_at_the_target():
    project = project_of({"CLAUDE.md": SECTIONS, **CODE})
    short, whole = route.to(project, 900), route.to(project, 10)
    assert (len(short.steps), short.is_reached) == (1, True)
    assert (len(whole.steps), whole.is_reached) == (2, False)
    assert sum(step.effects[0].growth for step in whole.steps) == whole.end - whole.start
    assert CHANGELOG.encode() in whole.plan.changes["CLAUDE.md"]


def test_a_route_through_much_text_stops_early_and_says_so(monkeypatch):
    text = TOP + "".join(
        f"\n## Releasing part {n}\n\n{STEPS.replace('Harbour', f'Pier{n}')}" for n in range(5)
    )
    monkeypatch.setattr(limits, "ROUTE_CHARACTERS", (len(text) + 20) * 4)
    found = route.to(project_of({"CLAUDE.md": text}), 1)
    assert (len(found.steps), found.is_complete) == (4, False)


def test_a_refused_step_is_tried_again_after_the_others():
    asked = set()

    def obstacle(path):
        asked.add(path)
        return "is in the way" * ("releasing" in path and "lib/map/CLAUDE.md" not in asked)

    found = route.to(project_of({"CLAUDE.md": SECTIONS, **CODE}), 10, obstacle)
    assert [step.command.split()[2] for step in found.steps] == [
        "'CLAUDE.md#Map'",
        "'CLAUDE.md#Releasing'",
    ]
    assert found.refused == []


def test_a_step_that_was_refused_over_a_file_goes_next_once_that_file_changes():
    asked = set()

    def obstacle(path):
        asked.add(path)
        return "waits for CLAUDE.md" * ("releasing" in path and "lib/map/CLAUDE.md" not in asked)

    text = f"{SECTIONS}\n## Shop\n\n{ABOUT.replace('map', 'shop').replace('tide', 'bay')[70:]}"
    found = route.to(project_of({"CLAUDE.md": text, **CODE}), 10, obstacle)
    assert [step.command.split("'")[1][10:] for step in found.steps] == ["Map", "Releasing", "Shop"]


def test_the_script_does_what_write_does(repo):
    repo.commit({"AGENTS.md": SECTIONS, "CLAUDE.md": "@AGENTS.md\n", **CODE})
    assert "`agentdiet slim --plan`" in repo.run("slim", "--target", "10").stderr
    assert list(check_slim.faults(repo.root, ["--target", "10"])) == []
    assert (repo.root / "docs/agents/releasing.md").exists()


def test_the_independent_check_sees_a_loss():
    before, after = (project_of({"CLAUDE.md": text}) for text in (f"{TOP}\nHi.\n", TOP))
    assert list(check_slim.lost_lines(before, after, ["CLAUDE.md"])) == [("claude-code", "Hi.")]


def test_the_report_shows_the_saving_that_its_command_delivers(repo):
    repo.commit({"CLAUDE.md": f"{SECTIONS}\n## Gates\n\n{ORDERS}", **CODE})
    report = " ".join(repo.run().stdout.split())
    saving = re.search(r"--keep-essentials` saves Claude Code (\d+) tokens", report)[1]
    assert "Route to grade A 1. agentdiet move 'CLAUDE.md#Releasing' --to docs/agents" in report
    done = repo.run("move", "CLAUDE.md#Releasing", "--keep-essentials")
    assert f"  -{saving}  " in done.stderr
    assert "Route to grade A" in repo.run("--md").stdout


def test_a_refused_fix_says_why_and_what_unlocks_it():
    project = project_of(
        {"AGENTS.md": ORDERS, ".cursorrules": f"{ORDERS}\n## Style\n\nBe brief.\n"}
    )
    (found,) = [f for f in check(project).findings if f.family == "duplicate" and f.fix]
    offer = offers.of(project, found)
    assert (offer.saving, offer.refusal[:14]) == (0, "Zed would lose")
    assert "--agents codex,cursor` saves Cursor" in offer.unlock


def test_the_script_keeps_a_config_that_was_named_from_a_subfolder(repo):
    repo.commit({"AGENTS.md": SECTIONS, "lib/c.toml": 'agents = ["codex"]'})
    repo.root /= "lib"
    assert (
        "--config lib/c.toml --write"
        in repo.run("slim", "--target", "10", "--config", "c.toml").stdout
    )


def test_a_route_keeps_no_state_between_its_first_and_last():
    steps = "".join(f"{n}. Tag the build number {n}, and wait for its checks.\n" for n in range(40))
    text = "".join(f"## Release {name}\n\n{steps.replace('build', name)}\n" for name in "abcde")
    found = route.to(project_of({"CLAUDE.md": text}), 1)
    gc.collect()
    versions = (d for d in gc.get_objects() if isinstance(d, Document) and d.path == "CLAUDE.md")
    assert len(found.steps) == 5
    assert sum("## Release e" in version.content for version in versions) <= 3


def test_a_route_checks_once_for_all_of_its_moves(monkeypatch):
    text = TOP + "".join(
        f"\n## Releasing {n}\n\n{NUMBERED.replace('quay', f'quay{n}')}" for n in range(6)
    )
    checked, guarded = [], checks.guarded
    monkeypatch.setattr(checks, "guarded", lambda state: checked.append(state) or guarded(state))
    found = route.to(project_of({"CLAUDE.md": text}), 1)
    assert len(found.steps) == 6
    assert checked == [found.plan.before, found.plan.after]


def test_a_route_leaves_out_only_the_move_that_would_cause_a_finding():
    japanese = "".join(
        f"{n}. 桟橋{n}へ行き、出発の時刻を事務所に必ず知らせてください。\n" for n in range(1, 30)
    )
    parts = (f"## 公開\n\n{japanese}", f"## Releasing\n\n{NUMBERED}", japanese.replace(". ", "、"))
    text = f"{TOP}\n{parts[2]}\n{parts[0]}\n{parts[1]}"
    found = route.to(project_of({"CLAUDE.md": text}), 1)
    assert [step.command.split()[2] for step in found.steps] == ["'CLAUDE.md#Releasing'"]
    assert "would then report" in found.refused[0].reason


def test_a_copy_below_another_paragraph_does_not_stand_in_the_way_of_a_move():
    line = "- Tell the office before each crossing.\n"
    files = {
        "CLAUDE.md": f"## Releasing\n\n{line}\n{NUMBERED}",
        ".claude/rules/a.md": f"## Releasing\n\nSundays are quiet.\n\n```\nrest\n```\n\n{line}",
    }
    assert len(route.to(project_of(files), 1).steps) == 1
