"""Identifiers, packages and skills that the repository had."""

import pytest

from agentdiet.repository.name_search import MAX_VERSIONS_FOR_ONE_GIT

IN_A_COMMIT = {"GIT_INDEX_FILE": ".git/index"}
DECLARATIONS = [
    ("fares.py", "class {}:\n    pass\n", "FareTable"),
    ("fares.py", "def {}(route):\n    return 1\n", "load_fares"),
    ("fares.py", 'import os\nurl = os.environ["{}"]\n', "FERRY_DB_URL"),
    ("fares.ts", "export const {} = () => fetchAll(1);\n", "useFares"),
    ("fares.ts", "class A {{\n  async {}(id: string): Promise<void> {{\n  }}\n}}\n", "sellTicket"),
    ("fares.go", "package x\n\nfunc (s *Store) {}(id int) error {{\n}}\n", "SellTicket"),
    ("fares.rs", "pub struct {} {{\n    id: u32,\n}}\n", "FareTable"),
    ("Fares.cs", "class A {{\n    public async Task<int> {}(int id) {{\n    }}\n}}\n", "SellAsync"),
    ("fares.ex", "defmodule A do\n  def {}(id), do: id\nend\n", "sell_ticket"),
    ("pay/package.json", '{{\n  "name": "{}",\n  "private": true\n}}\n', "@ferry/payments"),
]
CLASS = "class FareTable:\n    rows = 1\n"


def symbols(repo, *flags):
    return [f for f in repo.findings(*flags) if f["rule"] == "stale-reference/symbol"]


@pytest.mark.parametrize(("path", "code", "name"), DECLARATIONS)
def test_a_renamed_name_is_reported_with_its_commit_and_new_name(repo, path, code, name):
    repo.commit({"AGENTS.md": f"Always go through `{name}`.\n", path: code.format(name)})
    commit = repo.commit({path: code.format(f"{name}2"), "CHANGELOG.md": f"Renamed {name}.\n"})
    [found] = symbols(repo)
    assert found["severity"] == "warning"
    assert found["message"].endswith(f"it was renamed to `{name}2` in {commit[:7]}.")


def test_neither_a_binary_nor_a_nested_class_hides_a_rename(repo):
    def files(name):
        nested = {f"{part}.rb": f"class {name}::{part}\nend\n" for part in ("Row", "Cell")}
        return nested | {"fares.rb": f"class {name}\nend\n"}

    repo.commit(
        {"AGENTS.md": "Use `FareTable`.\n", "set.pb": b"\0FareTable\0"} | files("FareTable")
    )
    repo.commit(files("PriceTable"))
    assert [found["severity"] for found in symbols(repo)] == ["warning"]


def test_the_commit_that_removed_it_is_named_although_it_had_moved(repo):
    repo.commit({"AGENTS.md": "Use `FareTable.lookup()`.\n", "a.py": CLASS})
    repo.commit({"a.py": "", "b.py": CLASS})
    commit = repo.commit({"b.py": ""})
    repo.commit({"c.py": ""})
    [found] = symbols(repo)
    assert found["message"].endswith(f"it was removed from b.py in {commit[:7]}.")


@pytest.mark.parametrize(
    ("text", "before", "after"),
    [
        ("Use `useMemo`.", "import { useMemo } from 'react'\nuseMemo(f)\n", ""),
        ("Use `onCreate`.", "class A {\n  override fun onCreate() {\n  }\n}\n", ""),
        ("```py\nFareTable()\n```", CLASS, ""),
        ("Use `FareTable`.", CLASS, "from new import Table as FareTable\n"),
    ],
)
def test_names_that_are_not_stale(repo, text, before, after):
    repo.commit({"AGENTS.md": f"{text}\n", "a.py": before})
    repo.commit({"a.py": after})
    assert symbols(repo) == []


def test_the_hook_stops_only_the_commit_that_removes_the_last_occurrence(repo):
    repo.commit({"AGENTS.md": "Use `FareTable`.\n", "a.py": CLASS, "b.py": "FareTable()\n"})
    assert repo.stage({"b.py": "FareTable(1)\n"}).run("hook", env=IN_A_COMMIT).returncode == 0
    repo.commit()
    assert repo.stage({"b.py": "pass\n"}).run("hook", env=IN_A_COMMIT).returncode == 0
    repo.commit()
    repo.stage({"a.py": CLASS.replace("Table", "List")}).write({"a.py": CLASS})
    done = repo.run("hook", env=IN_A_COMMIT)
    assert (done.returncode, "renamed to `FareList` by this change" in done.stdout) == (1, True)
    assert symbols(repo) == []  # the work tree has it again


def test_an_untracked_file_holds_a_name_in_the_work_tree(repo):
    repo.commit({"AGENTS.md": "Use `FareTable`.\n", "a.py": CLASS})
    assert len(symbols(repo.write({"a.py": ""}))) == 1
    assert symbols(repo.write({"b.py": CLASS})) == []


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("Extend the `STOP_TABLE` map in `api/stops.ts`.", 1),
        ("Call `findStop()` (`api/stops.ts`).", 1),
        ("Read `SLUG_TO_STOP` in `api/stops.ts`.", 0),
        ("Add a `STOP_TABLE` map in `api/stops.ts`.", 0),
        ("Use `STOP_TABLE` as it is done in `api/stops.ts`.", 0),
    ],
)
def test_a_name_that_the_text_places_in_a_file(repo, text, count):
    repo.commit({"AGENTS.md": f"{text}\n", "api/stops.ts": "export const SLUG_TO_STOP = {}\n"})
    assert len(symbols(repo)) == count


def test_a_renamed_skill(repo):
    skill = "---\nname: {}\ndescription: Count.\n---\n" + "Count each tray.\n" * 9
    old, new = (f".claude/skills/{name}/SKILL.md" for name in ("tray-count", "stock-take"))
    repo.commit({"CLAUDE.md": "Finish with `/tray-count`.\n", old: skill.format("tray-count")})
    repo.commit({old: None, new: skill.format("stock-take")})
    assert [found["advice"] for found in symbols(repo)] == ["Change it to `stock-take`."]


def test_the_cache_gives_the_cold_answer_as_history_grows(repo):
    repo.commit({"AGENTS.md": "Use `FareTable` and `SeatMap`.\n", "a.py": CLASS})
    steps = [{"a.py": ""}, {"b.py": CLASS}, {"b.py": None, "c.py": "class SeatMap: ...\n"}]
    counts = []
    for step in steps:
        repo.commit(step)
        counts.append(len(found := symbols(repo)))
        assert found == symbols(repo, "--no-cache")
    assert counts == [1, 0, 1]


def test_names_are_found_at_both_ends_of_many_old_files(repo):
    others = {f"lib/{n}.py": f"n = {n}\n" for n in range(MAX_VERSIONS_FOR_ONE_GIT)}
    files = others | {"a.py": CLASS, "z.py": CLASS.replace("Fare", "Tide")}
    repo.commit(files | {"AGENTS.md": "Use `FareTable`.\n\nUse `TideTable`.\n"})
    repo.commit(dict.fromkeys(files))
    assert [found["row"] for found in symbols(repo)] == ["was-true", "was-true"]
