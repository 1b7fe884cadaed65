"""A survey as one HTML file, with charts and a table that sorts."""

import base64
import hashlib
import re
from collections.abc import Iterator, Mapping, Sequence
from importlib import resources

from agentdiet.agents.registry import AGENTS
from agentdiet.common.wording import listed
from agentdiet.engine.token_usage import GRADES, grade
from agentdiet.output.html import page, tags
from agentdiet.output.html.tags import Content, Markup, prose, section, tag
from agentdiet.survey import formats, summary
from agentdiet.survey.model import Survey, SurveyRow
from agentdiet.survey.summary import Summary

MAX_BARS = 6
# The upper ends of the histogram's columns: two for each grade.
_STEPS = (750, 1500, 2500, 4000, 6000, 8000, 12000, 16000, 32000)
_COLUMNS = ("Repository", ">Tokens", "Grade", ">Saving", ">Findings", "By family", "Agents in use")
_ON_GITHUB = re.compile(r"https://github\.com/([\w-]+/[\w.-]+?)(?:\.git)?/?")
_ABOUT_REPORTS = (
    " A name opens the report for the same commit. That is made by today's agentdiet and without "
    "git history, so its figures can differ."
)


def render(
    survey: Survey, title: str, lead: Content = None, end: Content = None, site: str = ""
) -> str:
    """`lead` goes below the title, and `end` after the figures. Rows link to the page at `site`."""
    totals = summary.of(survey.rows)
    script, style = (
        resources.files(__package__).joinpath(name).read_text("utf-8")
        for name in ("page.js", "page.css")
    )
    content = (
        _header(survey, totals, title, lead),
        _charts(survey.rows, totals) if totals.with_instructions else None,
        _repositories(survey.rows, site),
        end,
        tag("footer.note", (tag("p", prose(note)) for note in summary.notes(survey))),
        tag("script", Markup(script)),
    )
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    return page.document(tags.joined(content), title, style, f"sha256-{digest}")


def _header(survey: Survey, totals: Summary, title: str, lead: Content) -> Markup:
    dates = sorted({row.date for row in survey.rows if row.date})
    when = f" Commits from {' to '.join(dict.fromkeys((dates[0], dates[-1])))}." if dates else ""
    figures = _figures(survey.rows, totals)
    return tag(
        "header",
        tag("h1", title),
        tag("p", summary.overview(totals), tag("span.note", when)),
        tag("p.over", survey.missing) if survey.missing else None,
        lead,
        tag("div.figures", (tag("p", tag("b", figure), what) for figure, what in figures)),
    )


def _figures(rows: Sequence[SurveyRow], totals: Summary) -> Iterator[tuple[str, str]]:
    if tokens := totals.percentiles["headline"]:
        yield f"{tokens['p50']:,}", "tokens on every turn, at the median"
        yield f"{tokens['p90']:,}", "tokens on every turn, at the 90th percentile"
    if whole := totals.with_instructions:
        faulty = sum(bool(row.files and row.rules) for row in rows)
        yield f"{faulty:,} of {whole:,}", "have an error or a warning"
        yield f"{sum(row.saving > 0 for row in rows):,} of {whole:,}", "have a proven saving"


def _charts(rows: Sequence[SurveyRow], totals: Summary) -> Iterator[Markup]:
    families = {name: count.repositories for name, count in totals.families.items()}
    agents = {_title(agent): count for agent, count in totals.agents.items()}
    whole = totals.with_instructions
    yield tag(
        "div.charts",
        section(
            "Tokens on every turn",
            "How many repositories are of each size.",
            _histogram(rows, totals),
        ),
        section("Findings", "How many repositories have each kind.", _bars(families, whole)),
        section("Agents in use", "How many have each agent's files.", _bars(agents, whole)),
    )
    yield tags.table_section(formats.spreads(totals)._replace(subtitle=""))
    if totals.rules:
        counts = ((rule, *(f"{n:,}" for n in count)) for rule, count in totals.rules.items())
        grid = tags.table("Findings by rule", ("Rule", ">Repositories", ">Findings"), counts)
        yield tag("details", tag("summary", f"The {summary.tally(totals)}, by rule"), grid)


def _title(agent: str) -> str:
    return AGENTS[agent].title if agent in AGENTS else agent


def _histogram(rows: Sequence[SurveyRow], totals: Summary) -> Markup:
    counts = [0] * (len(_STEPS) + 1)
    for row in rows:
        counts[sum(row.headline > most for most in _STEPS)] += bool(row.grade)
    labels = [*(f"≤{most / 1000:g}k" if most > 999 else f"≤{most}" for most in _STEPS), "more"]
    letters = [*map(grade, _STEPS), grade(GRADES[-1][0] + 1)]
    columns = (
        tag(
            f"div.{letter}",
            tag("b", f"{count:,}"),
            tag("span", style=f"--share:{count / max(*counts, 1):.3f}"),
            tag("small", label),
        )
        for count, label, letter in zip(counts, labels, letters, strict=True)
    )
    grades = (
        tag(f"p.{letter}", tag("b", letter), f" {count:,}")
        for letter, count in totals.grades.items()
    )
    return tag("div.histogram", columns, grades)


def _bars(counts: Mapping[str, int], whole: int) -> Iterator[Markup]:
    names = list(counts)
    for name in names[:MAX_BARS]:
        bar = tag("span.bar", tag("span", style=f"width:{min(counts[name] / whole, 1):.1%}"))
        yield tag("p.share", tag("span", name), tag("b", f"{counts[name]:,}"), bar)
    if rest := [f"{name}\xa0({counts[name]:,})" for name in names[MAX_BARS:]]:
        yield tag("p.note", f"Also {listed(rest, len(rest))}.")
    if not names:
        yield tag("p", "None.")


def _repositories(rows: Sequence[SurveyRow], site: str) -> Markup:
    head = (
        tag(
            "th" + ".number" * title.startswith(">"),
            tag("button", title.lstrip(">"), type="button"),
            scope="col",
            aria_sort="descending" if title == ">Tokens" else None,
        )
        for title in _COLUMNS
    )
    body = tag("tbody", (_row(row, site) for row in formats.largest_first(rows)))
    hint = "Filter by name, family or agent"
    return section(
        "Repositories",
        "Choose a column's title to sort by it." + _ABOUT_REPORTS * bool(site),
        tag("input", type="search", id="filter", placeholder=hint, aria_label=hint),
        tag("span.note", id="shown", role="status"),
        tags.scrolling("Repositories", tag("table", tag("thead", tag("tr", head)), body)),
        id="repositories",
    )


def _name(row: SurveyRow, site: str) -> Markup:
    name = tags.breakable(row.name)
    if site and row.commit and (repo := _ON_GITHUB.fullmatch(row.address)):
        return tag("a", name, href=f"{site}?repo={repo[1]}@{row.commit}")
    if re.fullmatch(r"https://[\w.:/~-]+", row.address):
        return tag("a", name, href=row.address, title=row.commit, rel="noreferrer")
    return name


def _row(row: SurveyRow, site: str) -> Markup:
    name = _name(row, site)
    if row.error:
        reason = tag("td.over", "Not surveyed: ", row.error, colspan=str(len(_COLUMNS) - 1))
        return tag("tr.failed", tag("th", name, scope="row"), reason)
    numbers = [
        tag("td.number", f"{number:,}", data_value=str(number))
        for number in (row.headline, row.saving, row.errors + row.warnings)
    ]
    return tag(
        "tr",
        tag("th", name, tag("small.note", row.note) if row.note else None, scope="row"),
        numbers[0],
        tag("td", tag(f"span.grade.{row.grade}", row.grade) if row.grade else None),
        numbers[1:],
        tag("td", (tag("span.chip", f"{name} {n:,} ") for name, n in row.families.items())),
        tag("td.note", ", ".join(map(_title, row.agents))),
    )
