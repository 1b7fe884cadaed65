"""The file of accepted answers."""

import json
from collections.abc import Iterable
from typing import Any

from agentdiet.common.errors import BadFile
from agentdiet.documents.document import Document
from agentdiet.project import Project
from agentdiet.review import FILE as FILE
from agentdiet.review.answers import MAX_ANSWERS, Anchor, Answer, Rejected, parse

VERSION = 1
_ADVICE = "restore the file from git, or delete it and review again"


def answers(project: Project) -> list[Answer]:
    """Raises `BadFile` if the file is damaged."""
    if document := project.store.get(FILE):
        return document.cached(_loads)
    if FILE in project.snapshot.tree.files:
        raise BadFile(FILE, 1, f"it {project.store.unreadable.get(FILE, 'is a broken symlink')}")
    return []


def dumps(accepted: Iterable[Answer]) -> bytes:
    ordered = sorted(accepted, key=lambda a: (a.path, a.line, a.verdict, a.words, a.anchor))
    stored = {"version": VERSION, "answers": [answer.to_json() for answer in ordered]}
    text = json.dumps(stored, indent=2, ensure_ascii=False)
    return f"{text}\n".encode(errors="backslashreplace")


def _loads(file: Document) -> list[Answer]:
    if error := file.malformed:
        line = file.text.position(error.offset)[0]
        raise BadFile(FILE, line, f"not valid JSON ({error.cause}); {_ADVICE}")
    version, entries = file.settings.get("version"), file.settings.get("answers")
    if type(version) is int and version > VERSION:
        raise BadFile(FILE, 1, f"version {version} is not known; upgrade agentdiet")
    if version != VERSION or not isinstance(entries, list):
        raise BadFile(FILE, 1, f"it lacks its `version` or its `answers`; {_ADVICE}")
    if len(entries) > MAX_ANSWERS:
        raise BadFile(FILE, 1, f"it has more than the limit of {MAX_ANSWERS:,} answers")
    found: list[Answer] = []
    try:
        found.extend(map(_answer, entries))
    except Rejected as cause:
        line = file.place(file.span_of(*['"path":'] * (len(found) + 1))).line
        raise BadFile(FILE, line, f"in answer {len(found) + 1}, {cause}; {_ADVICE}") from None
    return found


def _answer(entry: Any) -> Answer:
    if not isinstance(entry, dict):
        return parse(entry)
    answer = parse({key: value for key, value in entry.items() if key != "anchor"})
    try:
        anchor = Anchor(**entry.get("anchor", {}))
        anchor = anchor._replace(also_in=tuple(anchor.also_in))
    except TypeError:
        raise Rejected("`anchor` is damaged") from None
    is_typed = [*map(type, anchor)] == [*map(type, Anchor())]
    is_typed = is_typed and all(type(path) is str for path in anchor.also_in)
    if not (is_typed and 0 < anchor.rank <= anchor.occurrences and anchor.alike > 0):
        raise Rejected("`anchor` is damaged")
    return answer._replace(anchor=anchor)
