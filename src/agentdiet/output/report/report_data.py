"""All that the report shows, whatever its format."""

from collections import ChainMap, Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from agentdiet.agents.model import Role, Tier
from agentdiet.agents.registry import AGENTS
from agentdiet.common.wording import counted
from agentdiet.engine import gaps
from agentdiet.engine.check import by_weight
from agentdiet.engine.compare import Outcome
from agentdiet.engine.token_usage import GRADES, AgentUsage, FileUsage, TokenUsage, grade
from agentdiet.findings import Finding
from agentdiet.output.findings.findings_text import severity_counts
from agentdiet.output.table import TextTable
from agentdiet.output.terminal import printable
from agentdiet.project import Project
from agentdiet.rewrite.plan import route
from agentdiet.rewrite.plan.route import Route
from agentdiet.rewrite.proof.result import Plan
from agentdiet.rules import movable

if TYPE_CHECKING:
    from agentdiet.rewrite.diff.model import Comparison


class Personal(NamedTuple):
    """What git-ignored files change for one agent on this machine."""

    agent: str
    always: int  # its total with them
    adds: dict[str, int]
    hides: dict[str, int]


class ExtraSection(NamedTuple):
    """What one opt-in flag adds to the report."""

    key: str  # in the JSON
    data: Any
    tables: Sequence[TextTable]
    columns: Mapping[str, Mapping[str, int]] = {}  # more tokens a turn, by title and agent
    findings: tuple[Project, Sequence[Finding]] | None = None  # in the home folder
    badge: tuple[int, str] | None = None  # tokens and a label to show in place of the headline


class AgentGroup(NamedTuple):
    """Agents that load the same, and so share a row."""

    agents: list[str]
    usage: AgentUsage
    extra_columns: dict[str, int]
    exceeded_budget: int | None  # the smallest, if there are several


class ReportData(NamedTuple):
    outcome: Outcome
    usage: TokenUsage
    personal: tuple[Personal, ...] = ()
    window: int = 200_000
    price: float = 3.0  # dollars for a million tokens
    top: int = 8
    extras: Sequence[ExtraSection] = ()
    plan: Plan | None = None  # the safe fixes, for the formats that name them
    route: Route | None = None  # to the next grade
    offers: Mapping[str, str] = {}  # by fingerprint, what a command does about a finding
    comparison: "Comparison | None" = None  # what agents are told, against the commit compared with

    @property
    def cost_per_thousand(self) -> float:
        return self.usage.headline * 1000 * self.price / 1e6

    @property
    def why_no_grade(self) -> str:
        """Totals that leave something out earn no grade. This is "" if they are complete."""
        return gaps.in_totals(self.outcome.result.gaps)

    @property
    def headline(self) -> tuple[str, str]:
        """As in "1,200 tokens" and " on every turn of Codex"."""
        whose = f" of {AGENTS[self.usage.headline_agent].title}" if self.usage.headline else ""
        return counted(self.usage.headline, "token"), f" on every turn{whose}"

    @property
    def verdict(self) -> str:
        cause = self.why_no_grade
        return f"no grade, since {cause}" if cause else f"grade {grade(self.usage.headline)}"

    @property
    def notes(self) -> list[str]:
        """What the headline means."""
        scale = ", ".join(f"{letter} up to {most:,}" for most, letter in GRADES)
        return [
            *self._large_imports(),
            f"Grades go by size: {scale} tokens, F above.",
            f"{self.usage.headline / self.window:.1%} of a {self.window:,}-token window. "
            f"${self.cost_per_thousand:,.2f} per 1,000 turns at ${self.price:,.2f} a million.",
            "Counted with o200k_base; Claude and Gemini count differently.",
        ]

    def _large_imports(self) -> Iterator[str]:
        """One line of an importer can cost more than all the rest."""
        project, sizes = self.outcome.project, Counter[tuple[str, str]]()
        for load in project.always(self.usage.headline_agent):
            if load.via and all(x.role is Role.IMPORT for x in project.readers[load.path]):
                sizes[load.path, load.via] += project.tokens(load)
        if sizes.total() >= max(movable.MIN_IMPORT_TOKENS, self.usage.headline / 4):
            (path, importer), tokens = sizes.most_common(1)[0]
            yield printable(
                f"Imports cause {sizes.total():,} of them. The largest is {path}, "
                f"which {importer} imports: {tokens:,}."
            )

    @property
    def agents_title(self) -> str:
        return "Agents in use" if self.outcome.project.in_use else "Agents"

    @property
    def findings_title(self) -> str:
        return "New findings" if self.outcome.before else "Findings"

    @property
    def findings_tally(self) -> str:
        parts = list(severity_counts(self.outcome).values())
        if self.outcome.known:
            parts.append(f"{len(self.outcome.known):,} known before")
        return ", ".join(parts)

    @property
    def extra_tables(self) -> list[TextTable]:
        return [table for extra in self.extras for table in extra.tables]

    @property
    def counts_mcp_tools(self) -> bool:
        return any(extra.key == "mcp_tools" for extra in self.extras)

    def agent_groups(self) -> list[AgentGroup]:
        """The agents in use, largest first."""
        project = self.outcome.project
        columns = ChainMap(*(dict(extra.columns) for extra in self.extras))
        groups: dict[object, AgentGroup] = {}
        for row in sorted(self.usage.agents, key=lambda row: -row.always):
            added = {title: tokens.get(row.agent, 0) for title, tokens in columns.items()}
            added |= {"total": row.always + sum(added.values())} if added else {}
            if row.agent in project.counted_agents or added.get("total", 0) > row.always:
                key = (frozenset(row.files.items()), row.scoped, row.on_demand, *added.values())
                groups.setdefault(key, AgentGroup([], row, added, None)).agents.append(row.agent)
        return [_with_budget(project, group) for group in groups.values()]

    def file_groups(self) -> Iterator[tuple[Tier | None, list[FileUsage]]]:
        """The files of each tier. None is for those that only agents not in use would load."""
        in_use = set(self.outcome.project.counted_agents)
        groups: dict[Tier | None, list[FileUsage]] = {}
        for row in sorted(self.usage.files, key=lambda row: -row.tokens):
            is_unused = row.agents and in_use.isdisjoint(row.agents)
            if row.tier is not Tier.CONFIG:
                groups.setdefault(None if is_unused else row.tier, []).append(row)
        return ((tier, groups[tier]) for tier in (*Tier, None) if tier in groups)


def _with_budget(project: Project, group: AgentGroup) -> AgentGroup:
    budgets = map(project.config.budget, group.agents)
    exceeded = (most for most in budgets if most is not None and group.usage.always > most)
    return group._replace(exceeded_budget=min(exceeded, default=None))


def safe_fixes(outcome: Outcome) -> Plan:
    if not any(found.fix and not found.fix.command for found in outcome.result.findings):
        return Plan.empty(outcome.project)
    from agentdiet.rewrite.fix import planner

    return planner.plan(outcome.project, outcome.result.findings)


def with_advice(report: ReportData) -> ReportData:
    """With the savings and the route that have been proven, which takes some time."""
    project, shown = report.outcome.project, by_weight(report.outcome.findings)[: report.top]
    if not report.why_no_grade:
        report = report._replace(route=route.to_next_grade(project))
    if not any(found.fix for found in shown):
        return report
    from agentdiet.rewrite.fix import offers

    return report._replace(offers=offers.texts(project, shown))


def personal(shared: Project, mine: Project) -> tuple[Personal, ...]:
    rows = []
    for agent in dict.fromkeys((*shared.counted_agents, *mine.in_use)):
        before, after = shared.always_by_file(agent), mine.always_by_file(agent)
        adds = {path: tokens for path, tokens in after.items() if path not in before}
        hides = {path: tokens for path, tokens in before.items() if path not in after}
        if adds or hides:
            rows.append(Personal(agent, mine.total(agent), adds, hides))
    return tuple(rows)
