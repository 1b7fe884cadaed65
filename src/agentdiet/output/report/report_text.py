"""The report for a terminal."""

from collections.abc import Iterator, Mapping, Sequence

from rich.console import RenderableType
from rich.text import Text

from agentdiet.agents.model import Tier
from agentdiet.common.wording import counted, listed
from agentdiet.engine.check import by_weight
from agentdiet.engine.token_usage import FileUsage, grade
from agentdiet.findings import Finding
from agentdiet.output.edits import fix_summary, route_text
from agentdiet.output.findings import findings_text
from agentdiet.output.report.report_data import ReportData
from agentdiet.output.table import TextTable
from agentdiet.output.table_text import draw, heading, note, plain, section, table
from agentdiet.output.terminal import COLOURS, printable

_GRADE_COLOURS = {"A": "green", "B": "green", "C": "yellow", "D": "red", "F": "red"}
_TIER_TITLES = {
    Tier.ALWAYS: "Sent on every turn",
    Tier.SCOPED: "Sent in a folder or for matching files",
    Tier.ON_DEMAND: "Sent when opened",
    Tier.UNREAD: "Read by no agent",
    None: "Read only by agents not in use",
}
_BAR_CELLS = 20
MAX_EVIDENCE = 2


def render(report: ReportData, columns: int, colour: bool) -> str:
    outcome = report.outcome
    has_news = outcome.findings or outcome.result.gaps or report.personal or report.extras
    if not (report.usage.files or has_news):
        empty = Text("No instruction files here. An AGENTS.md is read by most agents.")
        return draw([list(_left_out(report)) or [empty]], columns, colour)
    first = (_headline, _agents, _changes, _gaps, _findings, _fixes, _files, _servers)
    sections = [*(part(report) for part in first), *map(section, report.extra_tables)]
    last = (_personal, _left_out, _user_findings, _route)
    return draw([*sections, *(part(report) for part in last)], columns, colour)


def _headline(report: ReportData) -> Iterator[RenderableType]:
    tokens, when = report.headline
    colour = "yellow" if report.why_no_grade else _GRADE_COLOURS[grade(report.usage.headline)]
    yield Text.assemble((tokens, "bold"), f"{when}: ", (report.verdict, f"bold {colour}"))
    yield Text("\n".join(report.notes), "dim")


def _agents(report: ReportData) -> Iterator[RenderableType]:
    yield heading(report.agents_title)
    groups = report.agent_groups()
    added = [f">{title}" for title in groups[0].extra_columns]
    grid = table("", ">always", "", *added, ">scoped", ">on demand")
    for agents, row, extra_columns, budget in groups:
        cells = -(-row.always * _BAR_CELLS // max(groups[0].usage.always, 1))
        bar = Text("█" * cells, _GRADE_COLOURS[grade(row.always)])
        if budget is not None:
            bar.append(f" over {budget:,}", "bold red")
        more = (f"{tokens:,}" for tokens in (*extra_columns.values(), row.scoped, row.on_demand))
        grid.add_row(Text(", ".join(agents)), f"{row.always:,}", bar, *more)
    yield grid
    shown = {agent for group in groups for agent in group.agents}
    if others := [row for row in report.usage.agents if row.agent not in shown and row.always]:
        most = max(others, key=lambda row: row.always)
        yield note(
            f"{counted(len(others), 'other agent')} would load up to {most.always:,} "
            f"({most.agent}); --agents all shows them."
        )


def _changes(report: ReportData) -> Iterator[RenderableType]:
    outcome = report.outcome
    changes = outcome.changes()
    if not outcome.before or not changes:
        return
    yield heading(f"Change since {printable(outcome.before.name)}")
    grid = table("", ">before", ">now", ">change")
    for change in [*changes.agents, *changes.files[: report.top]]:
        growth = Text(f"{change.growth:+,}", "red" if change.growth > 0 else "green")
        grid.add_row(plain(change.name), f"{change.before:,}", f"{change.after:,}", growth)
    yield grid
    if more := changes.files[report.top :]:
        yield note(f"and {counted(len(more), 'more file')}")
    for verb, servers in (("added", changes.servers_added), ("removed", changes.servers_removed)):
        if servers:
            yield note(f"MCP servers {verb}: {', '.join(f'{n} ({p})' for p, n in servers)}")


def _files(report: ReportData) -> Iterator[RenderableType]:
    counted_agents = set(report.outcome.project.counted_agents)
    grid = table("", ">tokens", ">lines", ">window", "read by")
    for tier, files in report.file_groups():
        rows = sorted(_merged_entries(files), key=lambda row: -row.tokens)
        grid.add_row(Text(_TIER_TITLES[tier], "cyan"))
        for row in rows[: report.top]:
            readers = listed(row.agents, 3)
            if len(counted_agents) > 1 and counted_agents <= set(row.agents):
                readers = "all"
            lines = "" if row.is_entry else f"{row.lines:,}"
            share = f"{row.tokens / report.window:.1%}"
            grid.add_row(plain(row.path), f"{row.tokens:,}", lines, share, Text(readers, "dim"))
        if rest := rows[report.top :]:
            total = sum(row.tokens for row in rest)
            grid.add_row(f"and {len(rest):,} more", f"{total:,}", style="dim")
    if grid.row_count:
        yield heading("Files")
        yield grid
        if any(row.is_entry for row in report.usage.files):
            yield note(
                "A listing is the names and descriptions of skills or rules. Agents word it "
                "differently, and its row shows the longest."
            )


def _merged_entries(rows: list[FileUsage]) -> list[FileUsage]:
    """Listing entries are small and many, so those for the same agents share a row."""
    merged = [row for row in rows if not row.is_entry]
    entries: dict[tuple[str, ...], list[FileUsage]] = {}
    for row in rows:
        if row.is_entry:
            entries.setdefault(row.agents, []).append(row)
    for group in entries.values():
        name = group[0].path if len(group) == 1 else counted(len(group), "file")
        total = sum(row.tokens for row in group)
        merged.append(group[0]._replace(path=f"listing of {name}", tokens=total))
    return merged


def _servers(report: ReportData) -> Iterator[RenderableType]:
    by_file: dict[str, dict[str, None]] = {}
    for server in report.outcome.project.servers:
        detail = server.transport if server.enabled else "disabled"
        by_file.setdefault(server.path, {})[f"{server.name} ({detail})"] = None
    if by_file and not report.counts_mcp_tools:
        rows = [(path, ", ".join(names)) for path, names in sorted(by_file.items())]
        subtitle = "not started; --mcp runs them and counts their tools"
        yield from section(TextTable("MCP servers", subtitle, ("", ""), rows))


def _personal(report: ReportData) -> Iterator[RenderableType]:
    rows = []
    for row in report.personal:
        adds = [f"{path} adds {tokens:,}" for path, tokens in row.adds.items()]
        hides = [f"{path} is hidden ({tokens:,})" for path, tokens in row.hides.items()]
        rows.append((row.agent, f"{row.always:,}", listed([*hides, *adds])))
    if rows:
        title, subtitle = "Your git-ignored files", "not part of the figures above"
        yield from section(TextTable(title, subtitle, ("", ">always", ""), rows))


def _left_out(report: ReportData) -> Iterator[RenderableType]:
    if left_out := report.outcome.project.left_out:
        yield Text(f"{counted(len(left_out), 'file')} left out by .agentdietignore.", "dim")


def _gaps(report: ReportData) -> Iterator[RenderableType]:
    if gaps := report.outcome.result.gaps:
        yield heading("Not checked")
        yield from (note(gap.message) for gap in gaps[: report.top])
        if more := gaps[report.top :]:
            yield note(f"and {len(more):,} more; --top shows them.")


def _findings(report: ReportData) -> Iterator[RenderableType]:
    yield heading(report.findings_title, report.findings_tally or "none")
    hint = "`agentdiet check --info` shows them all"
    yield from _finding_rows(report.outcome.findings, report.top, hint, report.offers)
    if covered := findings_text.coverage(report.outcome.project):
        yield note(covered)


def _fixes(report: ReportData) -> Iterator[RenderableType]:
    if report.plan and report.plan.applied:
        them = "them" if report.plan.applied[1:] else "it"
        said = fix_summary.headline(len(report.plan.applied), report.plan.saved)
        yield Text.assemble((said, "bold green"), f"; `agentdiet fix` shows {them}.")


def _user_findings(report: ReportData) -> Iterator[RenderableType]:
    for _, findings in filter(None, (extra.findings for extra in report.extras)):
        yield heading("Findings in your home folder", "they do not affect the exit status")
        yield from _finding_rows(findings, report.top, "--top shows them", {})


def _route(report: ReportData) -> Iterator[RenderableType]:
    if route := report.route:
        yield heading(f"Route to {route_text.goal(route)}")
        grid = table("", "")
        for number, step in enumerate(route.steps, 1):
            lines = (plain(step.command, "bold"), plain(step.reason), Text(route_text.effect(step)))
            grid.add_row(f"{number}.", Text("\n").join(lines))
        if route.steps:
            yield grid
        yield note(route_text.verdict(route))


def _finding_rows(
    findings: Sequence[Finding], top: int, hint: str, offers: Mapping[str, str]
) -> Iterator[RenderableType]:
    grid = table("", "")
    grid.columns[0].no_wrap = True
    for found in by_weight(findings)[:top]:
        text = Text.assemble(
            plain(f"{found.place.path}:{found.place.line}", "bold"),
            (f"  {found.rule}\n", "dim"),
            plain(found.message),
            "\n",
            *_evidence(found),
            plain(f"{found.advice} {offers.get(found.fingerprint, '')}".rstrip(), "green"),
        )
        grid.add_row(Text(found.severity.label, COLOURS[found.severity]), text)
    if grid.row_count:
        yield grid
    if more := findings[top:]:
        yield note(f"and {len(more):,} more; {hint}.")


def _evidence(found: Finding) -> Iterator[Text]:
    """A reader's judgement is never shown without what it rests on."""
    for place, said in found.related[:MAX_EVIDENCE] if found.family == "review" else ():
        yield plain(f"{place.path}:{place.line}: {said}", "dim").append("\n")
