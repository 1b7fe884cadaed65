"""Scores against the labelled rows. Each function yields a group, a trial and its success."""

import json
import re
import tempfile
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from benchmarks.accuracy.clones import (
    FAMILIES,
    ROWS,
    Clones,
    Json,
    Row,
    findings,
    git,
    loud,
    places,
    table,
)

Trial = tuple[str, str, bool]


def _name(row: Row) -> str:
    return f"{row['repo']} {row['path']}:{row['line']} {row['kind']}"


def _checked(clones: Clones, rows: list[Row]) -> dict[str, list[Json]]:
    named = {row["repo"] for row in rows}
    return {repo: findings(clone) for repo, clone in clones.pinned().items() if repo in named}


def labels(clones: Clones) -> Iterator[Trial]:
    """Labelled faults that are found, and look-alikes that are left alone."""
    rows = table(ROWS / "labels.tsv")
    found = _checked(clones, rows)
    for row in rows:
        flagged = places(loud(found[row["repo"]], row["family"]))
        is_flagged, is_fault = (row["path"], int(row["line"])) in flagged, row["label"] == "fault"
        group = "faults found" if is_fault else "look-alikes left alone"
        yield f"{row['family']}: {group}", _name(row), is_flagged == is_fault


def audit(clones: Clones) -> Iterator[Trial]:
    """Of all that a careful reading found wrong, what has a finding on its lines."""
    rows = table(ROWS / "audit.tsv")
    found = _checked(clones, rows)
    for row in rows:
        here = found[row["repo"]]
        copies = [each for each in here if each["rule"].startswith("duplicate/")]
        flagged = places(copies if row["kind"] == "duplicate" else loud(here, *FAMILIES))
        lines = range(int(row["line"]), int(row["end_line"]) + 1)
        is_found = any((row["path"], line) in flagged for line in lines)
        yield "faults found", _name(row), is_found
        if row["harm"] == "high":
            yield "faults of high harm found", _name(row), is_found


def corrected_later(clones: Clones) -> Iterator[Trial]:
    """Stale names that maintainers corrected later, checked at the commit before they did."""
    for (repo, commit), rows in _by_commit("corrected_later.tsv"):
        yield from _caught(rows, findings(clones.at(repo, commit)))


def corrected_at_once(clones: Clones) -> Iterator[Trial]:
    """Commits that corrected a name along with the code, staged without that correction."""
    for (repo, commit), rows in _by_commit("corrected_at_once.tsv"):
        clone = clones.at(repo, rows[0]["corrected_in"])
        git(clone, "checkout", commit, "--", *(f":(literal){row['path']}" for row in rows))
        git(clone, "update-ref", "--no-deref", "HEAD", commit)
        yield from _caught(rows, findings(clone, "--staged"))


def _by_commit(name: str) -> Iterator[tuple[tuple[str, str], list[Row]]]:
    def key(row: Row) -> tuple[str, str]:
        return row["repo"], row["commit"]

    return ((at, list(rows)) for at, rows in groupby(sorted(table(ROWS / name), key=key), key))


def _caught(rows: list[Row], found: list[Json]) -> Iterator[Trial]:
    """A finding counts if it starts on the row's line, or gives its name in its file."""
    warnings = loud(found, *FAMILIES)
    for row in rows:
        name = re.compile(rf"(?<![\w-]){re.escape(row['name'])}(?![\w:-])")
        naming = places(each for each in warnings if name.search(each["message"]))
        is_on_line = (row["path"], int(row["line"])) in places(warnings)
        yield "names found", _name(row), is_on_line or row["path"] in dict(naming)


def cases(clones: Clones) -> Iterator[Trial]:
    """Small repositories, most of them made after public bug reports."""
    for line in (ROWS / "cases.jsonl").read_text(encoding="utf-8").splitlines():
        case = json.loads(line)
        with tempfile.TemporaryDirectory() as folder:
            found = findings(_built(Path(folder), case))
        is_quiet = not case["forbid"] or not loud(found, *case["forbid"])
        is_right = is_quiet and all(_is_met(wanted, found) for wanted in case["expect"])
        yield f"{case['group']} cases right", case["name"], is_right


def _is_met(wanted: Json, found: list[Json]) -> bool:
    counted = found if wanted["info_is_enough"] else loud(found)
    ends = places(each for each in counted if each["rule"].startswith(wanted["family"]))
    return any(path == wanted["path"] and wanted["line"] in (None, line) for path, line in ends)


def _built(root: Path, case: Json) -> Path:
    git(root, "init", "-q")
    if "before" in case:
        _commit(root, case["before"], {})
        git(root, "rm", "-rq", ".")
    _commit(root, case["files"], case["symlinks"])
    return root


def _commit(root: Path, files: Json, symlinks: Row) -> None:
    for name in (*files, *symlinks):
        (root / name).parent.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        whole = text if isinstance(text, str) else text["repeat"] * text["times"] + text["tail"]
        (root / name).write_bytes(whole.encode())
    for name, target in symlinks.items():
        (root / name).symlink_to(target)
    git(root, "add", "--all")
    git(root, "commit", "-q", "--allow-empty", "-m", "Change")
