"""A survey for a terminal."""

from collections.abc import Iterator

from rich.table import Table

from agentdiet.common.wording import listed
from agentdiet.output import table_text, terminal
from agentdiet.output.table import TextTable
from agentdiet.survey import formats, summary
from agentdiet.survey.model import Survey, SurveyRow


def render(survey: Survey, columns: int, colour: bool) -> str:
    sections = [list(table_text.section(table)) for table in _tables(survey)]
    if isinstance(grid := sections[0][-1], Table):
        # The other columns wrap between words, so they give way before the names do.
        longest = max(terminal.width(row.name) for row in survey.rows if not row.error)
        grid.columns[0].width = min(longest, columns * 2 // 5)
    return table_text.draw(sections, columns, colour)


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
