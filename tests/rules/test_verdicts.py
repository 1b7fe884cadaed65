"""The table that decides, and what `explain` and `review` make of it."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentdiet.engine.grouping import grouped
from agentdiet.mentions import qualifiers
from agentdiet.rules import verdicts
from agentdiet.snapshot.history import DeletedFiles, History, Loss
from tests.helpers import findings_in, leads_in, loud

FILES = {"src/cart.py": "", "src/orders.py": "", "docs/index.md": ""}
KNOWN = "See `src/cart.py`, `src/orders.py` and `docs/index.md`.\n\n"
QUALIFIERS = [
    phrase.rstrip("*")
    for sides in qualifiers._TABLE.values()
    for side in sides
    for phrase in side.split(", ")
]
words = st.lists(
    st.sampled_from([*QUALIFIERS, "e.g.", "or", "kebab-case (", ",", "."])
    | st.text("abcdefghij", min_size=1, max_size=6),
    max_size=6,
).map(" ".join)
FRAMES = (
    "A {before} {reference} {after}.",
    "- A {before}\n  - {reference} {after}",
    "| A {before} | B |\n|---|---|\n| {reference} | {after} |",
    "A {before}:\n\n> {reference} {after}",
    "<example>\n\nA {before} {reference} {after}\n\n</example>",
)
REFERENCES = (
    "`src/rates.py`", "src/rates.py", "`src/app.locale.ts`", "`src/example/my_file.py`",
    "`rates.toml`", "[it](docs/rates.md)", "`pytest src/rates.py`", "`FareTable`", "`make lint`",
    "`npm run lint`",
)  # fmt: skip
BEFORE = FILES | {
    "src/rates.py": "class FareTable:\n    pass\n",
    **{path: path for path in ("src/app.locale.ts", "src/example/my_file.py", "docs/rates.md")},
    "rates.toml": "a = 1\n",
    "Makefile": "lint:\n\ttrue\n",
    "package.json": '{"scripts": {"lint": "true"}}',
}
AFTER = FILES | {"Makefile": "all:\n\ttrue\n", "package.json": "{}"}


class AllWentLater(History):
    """All text is older than the one commit that led from `BEFORE` to `AFTER`."""

    def deleted_files(self, documents):
        return DeletedFiles([("c0ffee0", "".join(f"{p}\0" for p in BEFORE if p not in AFTER))])

    def written_before(self, quotes):
        return set(quotes)

    def losses(self, claims):
        return {claim: Loss("c0ffee0", claim.path) for claim in claims}

    def lost_names(self, names):
        return {name: Loss("c0ffee0", "src/rates.py") for name in names if "Fare" in name.text}


@pytest.mark.parametrize("reference", REFERENCES)
@given(st.sampled_from(FRAMES), words, words, words)
def test_no_words_silence_what_history_proves(reference, frame, heading, before, after):
    line = frame.format(before=before, reference=reference, after=after)
    files = AFTER | {"AGENTS.md": f"# Shop\n\n## {heading}\n\n{line}\n"}
    found = findings_in(files, history=AllWentLater(), select=("stale-reference",))
    assert [each.row for each in loud(found)] == ["was-true"]


def test_no_listed_word_silences_a_proof_from_real_git(repo):
    lines = [f"{word} {each} {word}." for word in QUALIFIERS for each in REFERENCES]
    repo.commit(BEFORE | {"AGENTS.md": "## Removed examples\n\n" + "\n\n".join(lines)})
    repo.commit(dict.fromkeys(BEFORE) | AFTER)
    found = [f for f in repo.findings("--select", "stale-reference") if f["severity"] == "warning"]
    assert sum(1 + len(each["grouped"]) for each in found) == len(lines)


@pytest.mark.parametrize(("verb", "rows"), [("Write", []), ("Read", ["was-true"])])
def test_an_output_that_came_after_the_line_proves_nothing_by_going(repo, verb, rows):
    repo.commit(FILES | {"AGENTS.md": f"{verb} `docs/report.md`.\n"})
    repo.commit({"docs/report.md": "Done.\n"})
    repo.commit({"docs/report.md": None})
    assert [found["row"] for found in repo.findings()] == rows


def test_every_signal_but_one_has_a_row():
    assert [row.signal for row in verdicts.TABLE] == list(verdicts.Signals._fields[:-1])


@pytest.mark.parametrize(
    ("text", "more", "row"),
    [
        ("Put reducers in `src/store.py`.", {}, "among-real"),
        ("Add reducers to `src/store.py`.", {}, "among-real"),
        ("Add `src/store.py` for reducers.", {}, None),
        ("Follow [the set-up](docs/example-setup.md).", {}, "broken"),
        ("For example, see [this](docs/setup.md).", {}, "broken"),
        ("Example: [the schema](prisma/schema.prisma)", {}, None),
        ("Copy `src/settings.example.py` first.", {"src/settings_example.py": ""}, "near-miss"),
        ("Copy `src/cart.py` to `src/basket.py`.", {}, None),
        ("Edit `tide-table.py`.", {"src/tide_table.py": ""}, "near-miss"),
        ("Edit `my-app/main.py`.", {"my_app/main.py": ""}, "near-miss"),
        ("- `cart.py`\n- `bills.py`\n- `orders.py`", {}, "among-real"),
        ("- `cart.py`\n- `bills.py`\n- `taxes.py`", {}, None),
        ("- `cart.py`\n- `package.json`\n- `orders.py`", {}, None),
        ("- `cart.py`\n- `bills.py`\n- `orders.py`", {".gitignore": "src/bills.py\n"}, None),
    ],
)
def test_what_was_never_there(text, more, row):
    found = loud(findings_in(FILES | more | {"AGENTS.md": f"{KNOWN}{text}\n"}, "stale-reference"))
    assert [each.row for each in found] == [row] * bool(row)


@pytest.mark.parametrize(
    ("language", "line", "severity"),
    [
        ("ts", "import { a } from '@harbour/fetch'", "warning"),
        ("ts", "import { a } from '@harbour/react-fetch/core'", None),
        ("ts", "import { a } from '@harbour/maps'", "info"),
        ("ts", "import { a } from '@other/fetch'", None),
        ("ts", "import { a } from '@/ui/Header'", "warning"),
        ("ts", "import { a } from '@/ui/nav/Header'", None),
        ("python", "from shop.taxes import rate", "warning"),
        ("python", "from shop.money.taxes import rate", None),
        ("python", "from django.taxes import rate", None),
    ],
)
def test_an_import_in_a_sample(language, line, severity):
    files = FILES | {
        "AGENTS.md": f"{KNOWN}```{language}\n{line}\n```\n",
        "package.json": '{"dependencies": {"@harbour/react-fetch": "5"}}',
        "tsconfig.json": '{"compilerOptions": {"paths": {"@/*": ["./src/*"]}}}',
        **dict.fromkeys(("src/ui/nav/Header.tsx", "shop/__init__.py", "shop/money/taxes.py"), ""),
    }
    found = findings_in(files, "stale-reference")
    assert [each.severity.label for each in found] == [severity] * bool(severity)


@pytest.mark.parametrize(
    ("text", "rows"), [("Use `FareTable`.", ["once-here"]), ("`FareTable` was removed.", [])]
)
def test_a_name_that_was_gone_long_before_the_line_was_written(repo, text, rows):
    repo.commit({"a.py": "class FareTable:\n    pass\n"})
    for number in range(3):
        repo.commit({"a.py": f"rate = {number}\n"})
    repo.commit({"AGENTS.md": f"{text}\n"})
    assert [found["row"] for found in repo.findings()] == rows


@pytest.mark.parametrize(("name", "count"), [("fix.md", 0), ("fix.py", 1)])
def test_a_folder_that_a_release_empties(repo, name, count):
    pattern = f".changes/*{name[3:]}"
    rule = f"---\nglobs: {pattern}\n---\nNotes are in `{pattern}`.\n"
    repo.commit({".cursor/rules/a.mdc": rule, ".changes/.gitkeep": "", f".changes/{name}": "Fix\n"})
    repo.commit({f".changes/{name}": None})
    assert len(repo.findings("--select", "stale-reference")) == 2 * count


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("Tidetable v2.6.0 predicts high water.", ["was-true"]),
        ("**Version:** 2.6.0", ["was-true"]),
        ("Tidetable v2.5.0 predicts high water.", []),
        ("Moontable v2.6.0 predicts high water.", []),
    ],
)
def test_the_projects_own_version(repo, text, rows):
    manifest = '[project]\nname = "tidetable"\nversion = "{}"\n'
    repo.commit({"AGENTS.md": f"# Tides\n\n{text}\n", "pyproject.toml": manifest.format("2.6.0")})
    repo.commit({"pyproject.toml": manifest.format("2.7.0")})
    assert [found["row"] for found in repo.findings()] == rows


def test_one_fault_in_four_copies_is_shown_once_and_fixed_in_all(repo):
    names = ("AGENTS.md", "CLAUDE.md", "GEMINI.md", ".cursorrules")
    repo.commit(dict.fromkeys(names, "See `lib/jobs.py`.\n") | {"lib/jobs.py": "run = 1\n"})
    repo.commit({"lib/jobs.py": None, "lib/tasks.py": "run = 1\n"})
    [found] = repo.findings("--select", "stale-reference")
    assert {place["path"] for place in (found, *found["related"])} == set(names)
    assert len(found["grouped"]) == 3
    repo.run("fix", "--write", "--select", "stale-reference")
    assert {(repo.root / name).read_text() for name in names} == {"See `lib/tasks.py`.\n"}


def test_different_faults_in_two_files_stay_apart():
    files = FILES | {"AGENTS.md": "[a](docs/a.md)\n", "GEMINI.md": "[a](docs/b.md)\n"}
    assert len(grouped(findings_in(files, "stale-reference"))) == 2


def test_a_lead_is_in_the_review_task_and_not_in_check(repo):
    files = {"package.json": '{"packageManager": "pnpm@10.0.0"}', "pnpm-lock.yaml": ""}
    repo.commit(files | {"AGENTS.md": "Run `npm run env`.\n"})
    assert repo.findings() == []
    assert (
        json.dumps("This says to use npm, but package.json declares pnpm.")
        in repo.run("review").stdout
    )
    comment = "<!-- agentdiet-ignore contradiction -->\n"
    assert leads_in(files | {"AGENTS.md": f"{comment}Run `npm run env`.\n"}) == []


def test_explain_says_why_each_mention_of_a_line_was_reported_or_not(repo):
    line = "Keep old bills in `src/rates.py`, not `src/bills.py`; see `src/cart.py`, `out/a.txt`."
    repo.commit(FILES | {"AGENTS.md": f"{KNOWN}{line}\n", "src/rates.py": "a\n"})
    repo.commit({"src/rates.py": None})
    said = repo.run("explain", "AGENTS.md:3").stdout
    rows = [each.split()[1] for each in said.split("\n") if each.startswith("    Row")]
    assert rows == ["was-true:", "qualified:", "holds:", "otherwise:"]
    assert "Result   A warning." in said
    repo.write({".agentdiet.toml": '[rules]\nstale-reference = "off"\n'})
    assert "switched off" in repo.run("explain", "AGENTS.md:3:19").stdout


@pytest.mark.parametrize(
    ("place", "message"), [("AGENTS.md:9", "has no line 9"), ("src/cart.py:1", "is not checked")]
)
def test_explain_names_a_place_that_it_cannot_explain(repo, place, message):
    repo.commit(FILES | {"AGENTS.md": "Be brief.\n"})
    done = repo.run("explain", place)
    assert (done.returncode, message in done.stderr) == (2, True)
