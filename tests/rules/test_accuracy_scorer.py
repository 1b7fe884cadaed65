"""The scorer in benchmarks/accuracy, on a repository and rows of its own."""

import pytest

from benchmarks.accuracy import __main__ as accuracy
from benchmarks.accuracy import labelled
from tests.helpers import Repo


@pytest.mark.parametrize("measure", ["corrected-later", "corrected-at-once"])
def test_corrected_names_are_counted(tmp_path, monkeypatch, capsys, measure):
    source = Repo(tmp_path / "sources/acme/ferry")
    text = "See `lib/jobs.py`.\n\nBe brief.\n"
    commit = source.commit({"AGENTS.md": text, "lib/jobs.py": "run = 1\n"})
    change = {"lib/jobs.py": None}
    commit = source.commit(change) if measure == "corrected-later" else commit
    corrected = source.commit(change | {"AGENTS.md": "Be kind.\n"})
    rows = ["repo commit path line kind name corrected_in"] + [
        f"acme/ferry {commit} AGENTS.md {line} path {name} {corrected}"
        for line, name in ((1, "lib/jobs.py"), (3, "brief"))
    ]
    file = tmp_path / f"{measure.replace('-', '_')}.tsv"
    file.write_text("\n".join(rows).replace(" ", "\t"))
    monkeypatch.setattr(labelled, "ROWS", tmp_path)

    address = f"{tmp_path}/sources/{{owner}}/{{name}}"
    accuracy.main([measure, str(tmp_path / "clones"), "--source", address, "--misses"])

    assert capsys.readouterr().out.splitlines() == [
        "missed (names found) acme/ferry AGENTS.md:3 path",
        "1 of 2 (50%) names found",
    ]
