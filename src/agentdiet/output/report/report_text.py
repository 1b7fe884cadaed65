"""The report for a terminal."""

from collections.abc import Iterator, Mapping, Sequence

from agentdiet.agents.model import Tier
from agentdiet.common.groups import group_by
from agentdiet.common.wording import counted, listed
from agentdiet.engine.check import by_weight
from agentdiet.engine.token_usage import FileUsage, grade
from agentdiet.findings import Finding
from agentdiet.output.edits import route_text
from agentdiet.output.findings import findings_text
from agentdiet.output.report.report_data import AgentGroup, ReportData
from agentdiet.output.table import TextTable
from agentdiet.output.table_text import (
    LINE_BREAK,
    Grid,
    Styled,
    draw,
    heading,
    note,
    paragraph,
    plain,
    section,
)
from agentdiet.output.terminal import COLOURS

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
        empty = paragraph(plain("No instruction files here. An AGENTS.md is read by most agents."))
        return draw([list(_left_out(report)) or [empty]], columns, colour)
    first = (_headline, _agents, _changes, _gaps, _findings, _fixes, _files, _servers)
    sections = [*(part(report) for part in first), *map(section, report.extra_tables)]
    last = (_personal, _left_out, _user_findings, _route)
    return draw([*sections, *(part(report) for part in last)], columns, colour)


def _headline(report: ReportData) -> Iterator[Grid]:
    tokens, when = report.headline
    colour = "yellow" if report.why_no_grade else _GRADE_COLOURS[grade(report.usage.headline)]
    yield paragraph([(tokens, "bold"), (f"{when}: ", ""), *plain(report.verdict, f"bold {colour}")])
    yield from (paragraph(plain(line, "dim")) for line in report.notes)


def _agents(report: ReportData) -> Iterator[Grid]:
    yield heading(report.agents_title)
    groups = report.agent_groups()
    added = [f">{title}" for title in groups[0].extra_columns]
    rows = [_agent_row(group, most=groups[0].usage.always) for group in groups]
    yield Grid(("", ">always", "", *added, ">scoped", ">on demand"), rows)
    shown = {agent for group in groups for agent in group.agents}
    if others := [row for row in report.usage.agents if row.agent not in shown and row.always]:
        most = max(others, key=lambda row: row.always)
        yield note(
            f"{counted(len(others), 'other agent')} would load up to {most.always:,} "
            f"({most.agent}); --agents all shows them."
        )


def _agent_row(group: AgentGroup, most: int) -> list[Styled]:
    agents, row, extra_columns, budget = group
    cells = -(-row.always * _BAR_CELLS // max(most, 1))
    bar = plain("█" * cells, _GRADE_COLOURS[grade(row.always)])
    if budget is not None:
        bar += plain(f" over {budget:,}", "bold red")
    more = map(_figure, (*extra_columns.values(), row.scoped, row.on_demand))
    return [plain(", ".join(agents)), _figure(row.always), bar, *more]


def _figure(count: int, style: str = "") -> Styled:
    return plain(f"{count:,}", style)


def _changes(report: ReportData) -> Iterator[Grid]:
    outcome = report.outcome
    changes = outcome.changes()
    if not outcome.before or not changes:
        return
    yield heading(f"Change since {outcome.before.name}")
    rows = []
    for change in [*changes.agents, *changes.files[: report.top]]:
        growth = plain(f"{change.growth:+,}", "red" if change.growth > 0 else "green")
        rows.append([plain(change.name), _figure(change.before), _figure(change.after), growth])
    yield Grid(("", ">before", ">now", ">change"), rows)
    if more := changes.files[report.top :]:
        yield note(f"and {counted(len(more), 'more file')}")
    for verb, servers in (("added", changes.servers_added), ("removed", changes.servers_removed)):
        if servers:
            yield note(f"MCP servers {verb}: {', '.join(f'{n} ({p})' for p, n in servers)}")


def _files(report: ReportData) -> Iterator[Grid]:
    rows = []
    for tier, found in report.file_groups():
        files = sorted(_merged_entries(found), key=lambda file: -file.tokens)
        rows.append([plain(_TIER_TITLES[tier], "cyan")])
        rows += (_file_row(report, file) for file in files[: report.top])
        if rest := files[report.top :]:
            total = sum(file.tokens for file in rest)
            rows.append([plain(f"and {len(rest):,} more", "dim"), _figure(total, "dim")])
    if rows:
        yield heading("Files")
        yield Grid(("", ">tokens", ">lines", ">window", "read by"), rows)
    if any(file.is_entry for file in report.usage.files):
        yield note(
            "A listing is the names and descriptions of skills or rules. Agents word it "
            "differently, and its row shows the longest."
        )


def _file_row(report: ReportData, file: FileUsage) -> list[Styled]:
    counted_agents = set(report.outcome.project.counted_agents)
    is_for_all = len(counted_agents) > 1 and counted_agents <= set(file.agents)
    return [
        plain(file.path),
        _figure(file.tokens),
        [] if file.is_entry else _figure(file.lines),
        plain(f"{file.tokens / report.window:.1%}"),
        plain("all" if is_for_all else listed(file.agents, 3), "dim"),
    ]


def _merged_entries(rows: list[FileUsage]) -> list[FileUsage]:
    """Listing entries are small and many, so those for the same agents share a row."""
    merged = [row for row in rows if not row.is_entry]
    for group in group_by((row for row in rows if row.is_entry), lambda row: row.agents).values():
        name = group[0].path if len(group) == 1 else counted(len(group), "file")
        total = sum(row.tokens for row in group)
        merged.append(group[0]._replace(path=f"listing of {name}", tokens=total))
    return merged


def _servers(report: ReportData) -> Iterator[Grid]:
    by_file: dict[str, dict[str, None]] = {}
    for server in report.outcome.project.servers:
        detail = server.transport if server.enabled else "disabled"
        by_file.setdefault(server.path, {})[f"{server.name} ({detail})"] = None
    if by_file and not report.counts_mcp_tools:
        rows = [(path, ", ".join(names)) for path, names in sorted(by_file.items())]
        subtitle = "not started; --mcp runs them and counts their tools"
        yield from section(TextTable("MCP servers", subtitle, ("", ""), rows))


def _personal(report: ReportData) -> Iterator[Grid]:
    rows = []
    for row in report.personal:
        adds = [f"{path} adds {tokens:,}" for path, tokens in row.adds.items()]
        hides = [f"{path} is hidden ({tokens:,})" for path, tokens in row.hides.items()]
        rows.append((row.agent, f"{row.always:,}", listed([*hides, *adds])))
    if rows:
        title, subtitle = "Your git-ignored files", "not part of the figures above"
        yield from section(TextTable(title, subtitle, ("", ">always", ""), rows))


def _left_out(report: ReportData) -> Iterator[Grid]:
    if left_out := report.outcome.project.left_out:
        yield paragraph(
            plain(f"{counted(len(left_out), 'file')} left out by .agentdietignore.", "dim")
        )


def _gaps(report: ReportData) -> Iterator[Grid]:
    if gaps := report.outcome.result.gaps:
        yield heading("Not checked")
        yield from (note(gap.message) for gap in gaps[: report.top])
        if more := gaps[report.top :]:
            yield note(f"and {len(more):,} more; --top shows them.")


def _findings(report: ReportData) -> Iterator[Grid]:
    yield heading(report.findings_title, report.findings_tally or "none")
    hint = "`agentdiet check --info` shows them all"
    yield from _finding_rows(report.outcome.findings, report.top, hint, report.offers)
    if covered := findings_text.coverage(report.outcome.project):
        yield note(covered)


def _fixes(report: ReportData) -> Iterator[Grid]:
    if report.plan and report.plan.applied:
        from agentdiet.output.edits import fix_summary

        them = "them" if report.plan.applied[1:] else "it"
        said = fix_summary.headline(len(report.plan.applied), report.plan.saved)
        yield paragraph(plain(said, "bold green") + plain(f"; `agentdiet fix` shows {them}."))


def _user_findings(report: ReportData) -> Iterator[Grid]:
    for _, findings in filter(None, (extra.findings for extra in report.extras)):
        yield heading("Findings in your home folder", "they do not affect the exit status")
        yield from _finding_rows(findings, report.top, "--top shows them", {})


def _route(report: ReportData) -> Iterator[Grid]:
    if route := report.route:
        yield heading(route_text.title(route))
        rows = []
        for number, step in enumerate(route.steps, 1):
            text = plain(step.command, "bold") + LINE_BREAK + plain(step.reason) + LINE_BREAK
            rows.append([plain(f"{number}."), text + plain(route_text.effect(step))])
        yield Grid(("", ""), rows)
        yield note(route_text.verdict(route))


def _finding_rows(
    findings: Sequence[Finding], top: int, hint: str, offers: Mapping[str, str]
) -> Iterator[Grid]:
    rows = []
    for found in by_weight(findings)[:top]:
        text = plain(f"{found.place.path}:{found.place.line}", "bold")
        text += plain(f"  {found.rule}", "dim")
        advice = plain(f"{found.advice} {offers.get(found.fingerprint, '')}".rstrip(), "green")
        for line in (plain(found.message), *_evidence(found), advice):
            text += LINE_BREAK + line
        rows.append([plain(found.severity.label, COLOURS[found.severity]), text])
    yield Grid(("", ""), rows)
    if more := findings[top:]:
        yield note(f"and {len(more):,} more; {hint}.")


def _evidence(found: Finding) -> Iterator[Styled]:
    """A reader's judgement is never shown without what it rests on."""
    for place, said in found.related[:MAX_EVIDENCE] if found.family == "review" else ():
        yield plain(f"{place.path}:{place.line}: {said}", "dim")
