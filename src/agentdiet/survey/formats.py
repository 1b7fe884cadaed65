"""A survey as JSON and as CSV, and what its text and its page share."""

import csv
import io
from collections.abc import Iterable

from agentdiet.output.report import json_format
from agentdiet.output.table import TextTable
from agentdiet.output.terminal import printable
from agentdiet.rules import RULES
from agentdiet.survey import model, summary
from agentdiet.survey.model import Survey, SurveyRow
from agentdiet.survey.summary import Summary

_TEXT_COLUMNS = ("name", "address", "commit", "date", "grade")
_NUMBER_COLUMNS = ("headline", "saving", "files", "errors", "warnings", "info")
_SPREADS = {
    "headline": "Tokens on every turn",
    "saving": "Possible saving",
    "files": "Instruction files",
    "problems": "Findings",
}


def as_json(survey: Survey) -> str:
    totals = summary.of(survey.rows)
    counts = {
        key: {name: count._asdict() for name, count in each.items()}
        for key, each in (("families", totals.families), ("rules", totals.rules))
    }
    document = {
        "version": model.VERSION,
        "agentdiet": survey.agentdiet,
        "settings": survey.settings,
        "shards": survey.shards,
        "shard_count": survey.shard_count,
        "summary": totals._asdict() | counts,
        "repositories": list(map(model.row_document, survey.rows)),
    }
    return json_format.dumps(document)


def as_csv(survey: Survey) -> str:
    found = {family for row in survey.rows for family in row.families}
    families = sorted(found.union(rule.family for rule in RULES.values()))
    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow([*_TEXT_COLUMNS, "agents", *_NUMBER_COLUMNS, *map(_cell, families), "note"])
    for row in survey.rows:
        texts = [*(getattr(row, key) for key in _TEXT_COLUMNS), " ".join(row.agents)]
        numbers = [getattr(row, key) for key in _NUMBER_COLUMNS]
        numbers += [row.families.get(family, 0) for family in families]
        shown = ["" if row.error else number for number in numbers]
        writer.writerow([*map(_cell, texts), *shown, _cell(row.note)])
    return out.getvalue()


def _cell(text: str) -> str:
    """A spreadsheet would run a name such as `=cmd` as a formula."""
    shown = printable(text)
    return f"'{shown}" if shown.lstrip().startswith(tuple("=+-@＝＋－＠")) else shown


def largest_first(rows: Iterable[SurveyRow]) -> list[SurveyRow]:
    return sorted(rows, key=lambda row: (bool(row.error), -row.headline, row.name))


def spreads(totals: Summary) -> TextTable:
    sums = {"headline": totals.headline, "saving": totals.saving}
    sums["problems"] = totals.errors + totals.warnings
    rows = [
        (title, *(f"{n:,}" for n in found.values()), f"{sums[key]:,}" if key in sums else "")
        for key, title in _SPREADS.items()
        if (found := totals.percentiles[key])
    ]
    titles = (">least", ">10%", ">25%", ">median", ">75%", ">90%", ">most", ">total")
    return TextTable(
        "Percentiles", "of the repositories with instruction files", ("", *titles), rows
    )
