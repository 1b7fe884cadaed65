"""A survey for a terminal."""

from collections.abc import Iterator

from agentdiet.common.wording import listed
from agentdiet.output import table_text
from agentdiet.output.table import TextTable
from agentdiet.survey import formats, summary
from agentdiet.survey.model import Survey, SurveyRow


def render(survey: Survey, columns: int, colour: bool) -> str:
    return table_text.render(_tables(survey), columns, colour)


def _tables(survey: Survey) -> Iterator[TextTable]:
    totals, ranked = summary.of(survey.rows), formats.largest_first(survey.rows)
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
        yield formats.spreads(totals)._replace(notes=notes)
    families = [(name, *(f"{n:,}" for n in count)) for name, count in totals.families.items()]
    where = f"{summary.tally(totals)} in {summary.repositories(totals.with_problems)}"
    columns_of_counts = ("", ">repositories", ">findings")
    yield TextTable("Findings", where, columns_of_counts, families, summary.notes(survey))


def _text_row(row: SurveyRow) -> tuple[str, ...]:
    findings = [f"{family} {count:,}" for family, count in row.families.items()]
    remarks = "; ".join(filter(None, (", ".join(findings), row.note)))
    numbers = f"{row.headline:,}", row.grade or "-", f"{row.saving:,}"
    return row.name, *numbers, listed(row.agents, 3), remarks
