"""A survey as JSON, as CSV and as tables."""

import csv
import io
from collections.abc import Iterable, Iterator

from agentdiet.common.wording import listed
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


def tables(survey: Survey) -> Iterator[TextTable]:
    totals, ranked = summary.of(survey.rows), largest_first(survey.rows)
    columns = ("", ">tokens", "grade", ">saving", "agents in use", "findings")
    rows = [_text_row(row) for row in ranked if not row.error]
    yield TextTable(summary.overview(totals), survey.missing, columns, rows)
    if totals.failed:
        reasons = [(row.name, row.error) for row in ranked if row.error]
        yield TextTable("Not surveyed", "", ("", ""), reasons)
    if totals.with_instructions:
        grades = ", ".join(f"{count:,} {letter}" for letter, count in totals.grades.items())
        agents = ", ".join(f"{agent} {count:,}" for agent, count in totals.agents.items())
        notes = [f"Grades: {grades}.", f"Agents in use: {agents or 'none'}."]
        yield spreads(totals)._replace(notes=notes)
    families = [(name, *(f"{n:,}" for n in count)) for name, count in totals.families.items()]
    where = f"{summary.tally(totals)} in {summary.repositories(totals.with_problems)}"
    columns_of_counts = ("", ">repositories", ">findings")
    yield TextTable("Findings", where, columns_of_counts, families, summary.notes(survey))


def _text_row(row: SurveyRow) -> tuple[str, ...]:
    findings = [f"{family} {count:,}" for family, count in row.families.items()]
    remarks = "; ".join(filter(None, (", ".join(findings), row.note)))
    numbers = f"{row.headline:,}", row.grade or "-", f"{row.saving:,}"
    return row.name, *numbers, listed(row.agents, 3), remarks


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
