"""The report in Markdown. Personal files are left out, since it is written to be shared."""

import re
from collections.abc import Iterator

from agentdiet.common.groups import group_by
from agentdiet.common.wording import counted, listed
from agentdiet.engine.compare import Change
from agentdiet.engine.token_usage import grade
from agentdiet.findings import Severity
from agentdiet.output import markup
from agentdiet.output.edits import route_text
from agentdiet.output.findings import findings_markdown
from agentdiet.output.findings.findings_markdown import Site
from agentdiet.output.report.report_data import ReportData


def render(report: ReportData, site: Site) -> str:
    findings = findings_markdown.section(
        report.outcome, Severity.INFO, site, report.top, report.offers
    )
    blocks = [
        headline(report),
        *changes(report, site),
        *findings,
        *usage(report, site),
        *route(report),
    ]
    return markup.page(["## agentdiet", *blocks])


def headline(report: ReportData) -> str:
    tokens, when = report.headline
    verdict = re.sub("no grade|[A-F]$", r"**\g<0>**", report.verdict)
    said = f"**{tokens}**{when}: {verdict}."
    if gaps := report.outcome.result.gaps:
        names = (markup.code(gap.path) if gap.path else "part of git's data" for gap in gaps)
        said += f" Not read: {listed(dict.fromkeys(names))}. `agentdiet check` says why."
    return said


def changes(report: ReportData, site: Site) -> Iterator[str]:
    before, found = report.outcome.before, report.outcome.changes()
    if not before or not found:
        return
    yield f"### Change since {markup.code(before.name)}"
    numbers = (">Before", ">Now", ">Change")
    if found.files or any(change.growth for change in found.agents):
        ordered = sorted(found.agents, key=lambda change: -abs(change.growth))
        alike = group_by(ordered, lambda change: (change.before, change.after))
        rows = ([", ".join(c.name for c in same), *_figures(same[0])] for same in alike.values())
        yield markup.table(("Agent", *numbers), rows)
    else:
        yield "What is sent on every turn is the same size."
    if files := found.files[: report.top]:
        yield markup.table(("File", *numbers), ([site.file(c.name), *_figures(c)] for c in files))
    if more := found.files[report.top :]:
        yield f"And {counted(len(more), 'more file')}."
    for verb, servers in (("added", found.servers_added), ("removed", found.servers_removed)):
        if servers:
            yield f"MCP servers {verb}: {_servers(servers, site, report.top)}."


def usage(report: ReportData, site: Site) -> Iterator[str]:
    project = report.outcome.project
    if not report.usage.files:
        yield "No instruction files here. An `AGENTS.md` is read by most agents."
        return
    yield f"### {report.agents_title}"
    rows = []
    for agents, row, _, budget in report.agent_groups():
        verdict = "none" if report.why_no_grade else grade(row.always)
        if budget is not None:
            verdict += f", **over its budget of {budget:,}**"
        tokens = (f"{count:,}" for count in (row.always, row.scoped, row.on_demand))
        rows.append([", ".join(agents), *tokens, verdict])
    yield markup.table(("Agent", ">Always", ">Scoped", ">On demand", "Grade"), rows)
    yield markup.text(" ".join(report.notes))
    yield from _files(report, site)
    for table in report.extra_tables:
        yield f"### {markup.text(table.title)}"
        if table.rows:
            yield markup.table(table.columns, (list(map(markup.text, row)) for row in table.rows))
        yield from map(markup.text, (f"({table.subtitle})", *table.notes))
    if servers := sorted({(s.path, s.name) for s in project.servers if s.enabled}):
        yield f"MCP servers: {_servers(servers, site, report.top)}."
    if project.left_out:
        yield f"{counted(len(project.left_out), 'file')} left out by `.agentdietignore`."


def route(report: ReportData) -> Iterator[str]:
    if found := report.route:
        yield f"### {route_text.title(found)}"
        yield "\n".join(
            f"{number}. {markup.code(step.command)}<br>{markup.text(step.reason)}"
            f"<br>{route_text.effect(step)}"
            for number, step in enumerate(found.steps, 1)
        )
        yield markup.prose(route_text.verdict(found))


def _files(report: ReportData, site: Site) -> Iterator[str]:
    rows = []
    for tier, files in report.file_groups():
        label = "by no agent in use" if tier is None else tier.label
        for row in files[: report.top]:
            name = ("listing of " if row.is_entry else "") + site.file(row.path)
            rows.append([name, label, f"{row.tokens:,}", listed(row.agents, 3)])
        if rest := files[report.top :]:
            total = sum(row.tokens for row in rest)
            rows.append([f"and {len(rest):,} more", label, f"{total:,}", ""])
    if rows:
        yield "### Files"
        yield markup.table(("File", "Loaded", ">Tokens", "Read by"), rows)


def _figures(change: Change) -> list[str]:
    growth = f"**{change.growth:+,}**" if change.growth else "0"
    return [f"{change.before:,}", f"{change.after:,}", growth]


def _servers(servers: list[tuple[str, str]], site: Site, most: int) -> str:
    names = (f"{markup.code(name[:100])} in {site.file(path)}" for path, name in servers)
    return listed(names, most + 1)
