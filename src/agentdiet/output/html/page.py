"""The page, from top to bottom."""

from collections import Counter
from collections.abc import Iterator
from importlib import resources

from agentdiet import __version__
from agentdiet.agents.model import Tier
from agentdiet.agents.registry import AGENTS
from agentdiet.common.wording import counted, listed
from agentdiet.engine.token_usage import grade
from agentdiet.output import context
from agentdiet.output.edits import plan_text
from agentdiet.output.findings.findings_text import coverage
from agentdiet.output.html import findings, next_steps, summary, tags, treemap
from agentdiet.output.html.model import Caveats, Remedies
from agentdiet.output.html.tags import Content, Markup, path, prose, scrolling, section, table, tag
from agentdiet.output.report.report_data import AgentGroup, ReportData
from agentdiet.rewrite.fix import offers
from agentdiet.rewrite.plan import drafting, route
from agentdiet.rewrite.proof.result import Plan

# Even if escaping failed, the browser would run nothing and fetch nothing.
_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'"
MAX_FILES = 200
MAX_SENT_CHARACTERS = 200_000


def render(report: ReportData, plan: Plan, name: str) -> str:
    remedies = Remedies(plan, slim_plan=slim_plan(report))
    return document(content(with_savings(report), remedies, name, Caveats()), name)


def slim_plan(report: ReportData) -> str:
    """The text of `slim --plan`, or "" where there is no better grade to reach."""
    project = report.outcome.project
    if report.why_no_grade or not route.next_target(project):
        return ""
    return plan_text.render(project, drafting.steps(project, reads_scripts=False))


def with_savings(report: ReportData) -> ReportData:
    """With what a command does about each of the largest savings, which takes a proof."""
    waiting = (f for f in next_steps.largest_savings(report) if f.fingerprint not in report.offers)
    return report._replace(
        offers={**report.offers, **offers.texts(report.outcome.project, waiting)}
    )


def stylesheet() -> str:
    style = resources.files(__package__).joinpath("style.css").read_text(encoding="utf-8")
    # Radio buttons choose the agent, so that the page needs no script.
    choices = ",".join(f"#pick{n}:checked~#map{n}" for n in range(len(AGENTS)))
    return f"{style}{choices} {{ display: block; }}\n"


def document(content: Markup, name: str, style: str = "", script_hash: str = "") -> str:
    """`style` is added to the report's. Only a script with that hash may run."""
    policy = _POLICY + f"; script-src '{script_hash}'" * bool(script_hash)
    head = tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", http_equiv="Content-Security-Policy", content=policy),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("title", f"{name}: agentdiet"),
        tag("link", rel="icon", href="data:,"),
        tag("style", Markup(stylesheet() + style)),
    )
    return f"<!doctype html>\n{tag('html', head, tag('body', tag('main', content)), lang='en')}\n"


def content(report: ReportData, remedies: Remedies, name: str, caveats: Caveats) -> Markup:
    """The report without a page around it."""
    groups = _known_groups(report, caveats)
    has_totals = len(caveats.unknown_agents) < len(AGENTS)
    has_agents = has_totals and (report.usage.files or report.extras)
    parts = (
        summary.render(report, name, caveats),
        next_steps.render(report, remedies, caveats),
        _agents(report, groups, caveats) if has_agents else None,
        _changes(report),
        map(tags.table_section, report.extra_tables),
        _findings(report, remedies.fixed, caveats),
        _readers(report, groups) if has_totals else _sizes(report),
        tag("footer.note", _footnotes(report, caveats)),
    )
    return tags.joined(parts)


def _known_groups(report: ReportData, caveats: Caveats) -> list[AgentGroup]:
    """The agents in use, without those that get no figure."""
    rows = [row for row in report.usage.agents if row.agent not in caveats.unknown_agents]
    return report._replace(usage=report.usage._replace(agents=rows)).agent_groups()


def _grade(tokens: int, is_graded: bool) -> Markup:
    letter = grade(tokens)
    mark = tag(f"span.grade.{letter}", letter, title=f"Grade {letter}")
    return mark if is_graded else tag("span.note", "no grade")


def _titles(agents: list[str], most: int = 3) -> str:
    return listed((AGENTS[agent].title for agent in agents), most)


def _agents(report: ReportData, groups: list[AgentGroup], caveats: Caveats) -> Markup:
    choices: list[Content] = []
    maps = []
    is_graded = summary.is_graded(report, caveats)
    for index, group in enumerate(groups):
        names, card = _titles(group.agents, 99), _card(group, groups[0].usage.always, is_graded)
        choices += [
            tag("input", type="radio", name="agent", id=f"pick{index}", checked=not index),
            tag("label", card, for_=f"pick{index}", title=names),
        ]
        parts = treemap.parts_of(report.outcome.project, group.usage.agent)
        picture = treemap.render(parts) if parts else tag("p.note", "Nothing from this repository.")
        title = tag("h3", f"Sent on every turn of {names}")
        sent = _sent(report, group.usage.agent) if parts else None
        maps.append(tag("div.choice", title, picture, sent, id=f"map{index}"))
    return section(
        report.agents_title,
        "Choose one to see where its tokens go." * (len(groups) > 1),
        tag("div.agents", choices, maps, role="group", aria_label="Agent"),
        id="agents",
    )


def _sent(report: ReportData, agent: str) -> Markup:
    project = report.outcome.project
    text = context.render(project.store, project.always(agent))
    lines = [(line, Markup("\n")) for line in text[:MAX_SENT_CHARACTERS].splitlines()]
    rest = f"This is only the start; `agentdiet context {agent}` prints all of it."
    title = f"The text that {AGENTS[agent].title} is sent"
    return tag(
        "details",
        tag("summary", title),
        scrolling(title, tag("pre.sent", lines)),
        tag("p.note", prose(rest)) if len(text) > MAX_SENT_CHARACTERS else None,
    )


def _card(group: AgentGroup, largest: int, is_graded: bool) -> Iterator[Markup]:
    row = group.usage
    share = row.always / max(largest, 1)
    yield tag("strong", _titles(group.agents))
    yield tag("span.figure", f"{row.always:,} ", _grade(row.always, is_graded))
    yield tag("span.bar", tag(f"span.{grade(row.always)}", style=f"width:{share:.1%}"))
    more = group.extra_columns | {"scoped": row.scoped, "on demand": row.on_demand}
    yield from (tag("span.note", f"{tokens:,} {what}") for what, tokens in more.items())
    if group.exceeded_budget is not None:
        yield tag("span.over", f"Over its budget of {group.exceeded_budget:,}")


def _changes(report: ReportData) -> Markup | None:
    before, changes = report.outcome.before, report.outcome.changes()
    if not before or not changes:
        return None
    rows = (
        (change.name, f"{change.before:,}", f"{change.after:,}", f"{change.growth:+,}")
        for change in (*changes.agents, *changes.files[:MAX_FILES])
    )
    grid = table("Change", ("Agent or file", ">Before", ">Now", ">Change"), rows)
    return section(f"Change since {before.name}", "", grid)


def _findings(report: ReportData, fixed: set[str], caveats: Caveats) -> Iterator[Markup]:
    outcome = report.outcome
    is_whole = caveats.is_whole(outcome.result)
    covered = "" if caveats.unknown_agents else coverage(outcome.project)
    yield section(
        report.findings_title,
        f"{report.findings_tally or 'None' + ' in what could be read' * (not is_whole)}.",
        (tag("p.over", crash) for crash in outcome.result.crashes),
        findings.listing(outcome.project, outcome.findings, "finding", fixed, report.offers),
        tag("p.note", tags.prose(covered)) if covered else None,
        id="findings",
    )
    for project, found in filter(None, (extra.findings for extra in report.extras)):
        subtitle = "They do not affect the exit status."
        cards = findings.listing(project, found, "home", (), {})
        yield section("Findings in your home folder", subtitle, cards)


def _readers(report: ReportData, groups: list[AgentGroup]) -> Markup | None:
    counted_agents = set(report.outcome.project.counted_agents)
    ranked = sorted(report.usage.files, key=lambda row: counted_agents.isdisjoint(row.agents))
    files = list(dict.fromkeys(row.path for row in ranked if row.tier is not Tier.CONFIG))
    if not files:
        return None
    shown, more = files[:MAX_FILES], files[MAX_FILES:]
    columns: dict[tuple[Markup, ...], list[str]] = {}  # agents that read alike share one
    for agent in (agent for group in groups for agent in group.agents):
        columns.setdefault(tuple(_reading(report, p, agent) for p in shown), []).append(agent)
    rows = zip(map(path, shown), *columns, strict=True)
    grid = table("Who reads what", ("File", *map(_titles, columns.values())), rows)
    rest = tag("p.note", f"And {counted(len(more), 'more file')}.") if more else None
    subtitle = (
        "When each file is sent, and its tokens. Listed: only its name and description are sent."
    )
    return section("Who reads what", subtitle, grid, rest, id="readers")


def _sizes(report: ReportData) -> Markup:
    """What holds whoever reads them."""
    project = report.outcome.project
    files = {row.path for row in report.usage.files if row.tier is not Tier.CONFIG}
    sizes = {
        p: project.tokens_in(project.store[p], [project.store[p].whole]) for p in sorted(files)
    }
    largest = sorted(sizes, key=lambda file: -sizes[file])[:MAX_FILES]
    grid = table("Files", ("File", ">Tokens"), ((path(p), f"{sizes[p]:,}") for p in largest))
    subtitle = "The largest instruction files that could be seen." if sizes else "None was seen."
    return section("Files", subtitle, grid if sizes else None, id="files")


def _reading(report: ReportData, file: str, agent: str) -> Markup:
    project = report.outcome.project
    sent: Counter[tuple[Tier, bool]] = Counter()
    for load in project.readers.get(file, ()):
        if load.agent == agent:
            sent[load.tier, bool(load.entry)] += project.tokens(load)
    chips = [
        tag(f"span.chip.{tier.label}", f"{'listed' if is_entry else tier.label} {tokens:,}")
        for (tier, is_entry), tokens in sorted(sent.items())
    ]
    why_not = project.loaders[agent].passed_over.get(file)
    return tags.joined(chips or tag("span.note", "not read", title=why_not))


def _footnotes(report: ReportData, caveats: Caveats) -> Iterator[Markup]:
    project = report.outcome.project
    servers = sorted({server.name for server in project.servers if server.enabled})
    if servers and not report.counts_mcp_tools:
        yield tag("p", f"MCP servers, whose tools --mcp counts: {listed(servers, 20)}.")
    if project.left_out:
        yield tag("p", f"{counted(len(project.left_out), 'file')} left out by .agentdietignore.")
    yield tag(
        "p", " ".join(report.notes if summary.is_graded(report, caveats) else report.notes[2:])
    )
    yield tag("p", f"Made by agentdiet {__version__}. Git-ignored files are not included.")
