"""A survey's data, and its JSON. docs/formats.md is the contract."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from agentdiet.common import wording
from agentdiet.common.errors import Unreadable, UserError
from agentdiet.engine.token_usage import grade
from agentdiet.repository import disk

VERSION = 1
MAX_BYTES = 256 << 20
MAX_SHARDS = 10_000


class SurveyRow(NamedTuple):
    name: str
    address: str = ""
    commit: str = ""
    date: str = ""  # of the commit
    error: str = ""  # why it could not be surveyed
    files: int = 0  # of instructions
    agents: Mapping[str, int] = {}  # those in use, with their tokens on every turn
    headline: int = 0
    complete: bool = False  # whether the token totals are
    history: bool = False  # whether all of it could be read
    unchecked: int = 0
    errors: int = 0
    warnings: int = 0
    info: int = 0
    rules: Mapping[str, int] = {}  # errors and warnings
    saving: int = 0

    @property
    def grade(self) -> str:
        return grade(self.headline) if self.files and self.complete else ""

    @property
    def families(self) -> dict[str, int]:
        counts: Counter[str] = Counter()
        for rule, count in self.rules.items():
            counts[rule.partition("/")[0]] += count
        return dict(counts)

    @property
    def note(self) -> str:
        """What the figures leave out."""
        if self.error or (self.complete and not self.files):
            return self.error or "no instruction files"
        parts = [f"{wording.counted(self.unchecked, 'path')} not read"] * bool(self.unchecked)
        return ", ".join(parts + ["no full git history"] * (not self.history))


class Survey(NamedTuple):
    agentdiet: str  # the version that made it
    settings: Mapping[str, str]  # the flags that bear on the figures
    rows: Sequence[SurveyRow]  # in the order of their names
    shards: Sequence[int] = (1,)  # those that it holds
    shard_count: int = 1

    @property
    def missing(self) -> str:
        """A sentence on the shards that it lacks, or ""."""
        absent = sorted(set(range(1, self.shard_count + 1)).difference(self.shards))
        names = wording.listed(f"{number}/{self.shard_count}" for number in absent)
        return f"This is part of a survey: it lacks {names}." if absent else ""


def row_document(row: SurveyRow) -> dict[str, Any]:
    return row._asdict() | {"grade": row.grade, "families": row.families}


def row_from(data: Any) -> SurveyRow:
    """Raises `ValueError` unless every field has the type of its default."""
    for key, like in SurveyRow("")._asdict().items():
        if not (isinstance(data, dict) and _is_like(data.get(key), like)):
            raise ValueError(f"a repository's {key!r} is missing or wrong")
    return SurveyRow(*(data[key] for key in SurveyRow._fields))


def _is_like(value: Any, like: Any) -> bool:
    if type(value) is not type(like):
        return False
    if isinstance(value, dict):
        return all(_is_like(count, 0) for count in value.values())
    return not isinstance(value, int) or 0 <= value < 10**12


def load(path: str) -> Survey:
    try:
        return _from_document(json.loads(disk.read(path, MAX_BYTES)))
    except Unreadable as error:
        raise UserError(f"{path}: it {error}") from None
    except (ValueError, RecursionError) as error:
        raise UserError(f"{path} is not from `agentdiet survey --format json`: {error}") from None


def _from_document(data: Any) -> Survey:
    match data:
        case {"version": int(version)} if version != VERSION:
            raise ValueError(f"it has version {version}, and this agentdiet reads {VERSION}")
        case {
            "version": int(),
            "agentdiet": str(maker),
            "settings": dict(settings),
            "shards": list(shards),
            "shard_count": int(count),
            "repositories": list(rows),
        } if (
            all(isinstance(value, str) for value in settings.values())
            and 0 < count <= MAX_SHARDS
            and all(isinstance(number, int) and 0 < number <= count for number in shards)
        ):
            return Survey(maker, settings, list(map(row_from, rows)), shards, count)
    raise ValueError("a key is missing or wrong")


def merge(paths: Iterable[str]) -> Survey:
    """The shards of one survey, or whole surveys of different repositories."""
    rows: dict[str, SurveyRow] = {}
    shards: set[int] = set()
    first: tuple[str, Survey] | None = None
    for path in paths:
        part = load(path)
        first = first or (path, part)
        for key in ("agentdiet", "settings", "shard_count"):
            if getattr(part, key) != getattr(first[1], key):
                raise UserError(f"{first[0]} and {path} cannot be merged: they differ in {key!r}")
        for row in part.rows:
            if rows.setdefault(row.name, row) is not row:
                raise UserError(f"{path}: {row.name} is in the survey twice")
        shards.update(part.shards)
    assert first is not None
    return first[1]._replace(rows=[rows[name] for name in sorted(rows)], shards=sorted(shards))
