"""The server's tools, as functions from arguments to a bounded text. They write nothing."""

import itertools
import os
from collections import Counter
from collections.abc import Iterable, Iterator

from agentdiet.common import credentials, wording
from agentdiet.common.errors import UserError
from agentdiet.common.wording import counted, listed
from agentdiet.engine import token_usage
from agentdiet.engine.check import by_weight
from agentdiet.engine.compare import Outcome
from agentdiet.engine.grouping import single
from agentdiet.engine.session import Session
from agentdiet.findings import Severity, selects
from agentdiet.mcp import memory
from agentdiet.output.edits import diff_text, git_patch, plan_summary, plan_text
from agentdiet.output.findings import findings_text
from agentdiet.output.report.report_data import ReportData
from agentdiet.output.review import review_rulings, review_task
from agentdiet.output.table import TextTable
from agentdiet.output.terminal import Paint, printable
from agentdiet.project import Project
from agentdiet.review import submission
from agentdiet.rewrite.diff import comparing
from agentdiet.rewrite.fix import planner
from agentdiet.rewrite.plan import applying, drafting
from agentdiet.rewrite.proof.result import Plan
from agentdiet.rules import SELECTORS
from agentdiet.usage.home import scan, stores_report

MAX_CHARACTERS = 12_000
MAX_PART_CHARACTERS = 2_000
_ROWS = 10
_PLAIN = Paint(False)
_NARROW = "Give `path` or `rule` to see others."
_SUBMIT = (
    f"{review_task.SUBMIT} If you cannot run commands, give the lines to this tool as `answers`: "
    "it checks them and stores nothing."
)


def audit(path: str = ".") -> str:
    outcome = _outcome(path, whole=True)
    report = ReportData(outcome, token_usage.usage(outcome.project))
    lines = [
        f"{''.join(report.headline)}: {report.verdict}. {report.notes[-1]}",
        *(printable(gap.message) for gap in outcome.result.gaps[:_ROWS]),
    ]
    for agents, row, *_ in report.agent_groups():
        lines.append(
            f"{', '.join(agents)}: {row.always:,} always, "
            f"{row.scoped:,} scoped, {row.on_demand:,} on demand"
        )
        lines += _largest_parts(outcome.project, row.agent)
    if unread := outcome.project.unread:
        lines.append(f"Read by no agent: {printable(listed(unread, _ROWS))}")
    if servers := sorted({server.name for server in outcome.project.servers if server.enabled}):
        lines.append(f"MCP servers, not counted: {printable(listed(servers, _ROWS))}")
    return bounded([_summary(outcome, Severity.INFO), *lines], "line")


def check(path: str = ".", rule: str = "", info: bool = False) -> str:
    outcome = _outcome(path, rule)
    shown = Severity.INFO if info or rule else Severity.WARNING
    findings = [found for found in by_weight(outcome.findings) if found.severity >= shown]
    blocks = (findings_text.finding(outcome.project, found, _PLAIN) for found in findings)
    return bounded(itertools.chain([_summary(outcome, shown)], blocks), "finding", _NARROW)


def fix_preview(path: str = ".", rule: str = "") -> str:
    outcome = _outcome(path, rule)
    plan = planner.plan(outcome.project, single([*outcome.findings, *outcome.known]))
    if not plan.applied:
        return "No fix can be proven here. `check` gives advice for each finding."
    head = (
        f"Nothing was changed. Fixes that are proven: {len(plan.applied):,}, saving "
        f"{counted(plan.saved, 'token')} a turn. `agentdiet fix --write` applies them.\n"
    )
    losers = plan_summary.losers(plan.losers())
    return bounded([head, *losers, *_patch_lines(plan)], "line", _NARROW)


def plan(path: str = ".", toml: str = "") -> str:
    project = _open(path)[0].project()
    if not toml:
        parts = plan_text.render(project, drafting.steps(project)).split("\n")
        return bounded(parts, "line", "`agentdiet slim --plan` prints all of it.")
    try:
        result = applying.applied(project, "the plan", toml)
    except applying.PlanError as error:
        return bounded(plan_text.problems(error).split("\n"), "problem")
    summary = plan_text.summary(result, is_written=False).split("\n")
    hint = "`agentdiet slim --apply FILE` shows the rest, and with `--write` applies it."
    return bounded([*summary, *_patch_lines(result.plan)], "line", hint)


def _patch_lines(plan: Plan) -> Iterator[str]:
    for line in git_patch.render(plan).removesuffix("\n").split("\n"):
        yield "\t".join(map(printable, line.removesuffix("\r").split("\t")))


def diff(path: str = ".", ref: str = "HEAD") -> str:
    comparison = comparing.with_ref(_open(path)[0], ref or "HEAD")
    head = filter(None, [diff_text.verdict(comparison), diff_text.totals(comparison).rstrip()])
    parts = itertools.chain(head, diff_text.changes(comparison, _PLAIN))
    return bounded(parts, "part", "`agentdiet diff --full` shows everything.")


def review(path: str = ".", ref: str = "", part: int = 1, answers: str | None = None) -> str:
    """The task or, given answers, what `--submit` would say of each."""
    session, within = _open(path)
    if answers is None:
        task = review_task.of(session, [within], ref, part)
        return review_task.render(task, _SUBMIT, "`part: {}`")
    project = session.project()
    checked = submission.check(project, answers)
    head = (
        f"{review_rulings.tally(checked)} Nothing was stored: `agentdiet review --submit` does so."
    )
    return bounded(
        [head, *review_rulings.lines(project, checked)], "answer", "Check fewer at once."
    )


def home() -> str:
    tables = stores_report.tables(scan.stores(), top=5)
    return bounded((line for table in tables for line in _lines(table)), "line")


def bounded(parts: Iterable[str], noun: str, hint: str = "") -> str:
    """As many whole parts as fit, and a count of the others."""
    kept: list[str] = []
    room = MAX_CHARACTERS - 200
    waiting = iter(parts)
    for part in waiting:
        part = part if len(part) <= MAX_PART_CHARACTERS else f"{part[:MAX_PART_CHARACTERS]}… (cut)"
        room -= len(part) + 1
        if room < 0:
            more = 1 + sum(1 for _ in waiting)
            kept.append(f"Cut: {counted(more, f'more {noun}')}. {hint}".strip())
            break
        kept.append(part)
    return credentials.mask("\n".join(kept))


def _open(path: str) -> tuple[Session, str]:
    """Also gives the path from the root of its repository."""
    path = os.path.expanduser(path or ".")
    session = Session(path)
    session.repository.cache = memory.CACHE
    return session, session.repository.relative(path)


def _outcome(path: str, rule: str = "", whole: bool = False) -> Outcome:
    """As `agentdiet check PATH`."""
    if rule and rule not in SELECTORS:
        raise UserError(wording.unknown("rule", rule, SELECTORS))
    session, within = _open(path)
    outcome = session.work_tree()
    if not whole and within:
        outcome = outcome.within([within])
    findings, known = (
        [found for found in each if not rule or selects(rule, found.rule)]
        for each in (outcome.findings, outcome.known)
    )
    return outcome._replace(findings=findings, known=known)


def _largest_parts(project: Project, agent: str) -> Iterator[str]:
    sizes: Counter[str] = Counter()
    for load in project.always(agent):
        name = "listings of skills and the like" if load.entry else load.path
        sizes[name] += project.tokens(load)
    ranked = sizes.most_common()
    yield from (f"  {size:,} {printable(name)}" for name, size in ranked[:_ROWS])
    if rest := ranked[_ROWS:]:
        yield f"  {sum(size for _, size in rest):,} in {counted(len(rest), 'more file')}"


def _summary(outcome: Outcome, shown: Severity) -> str:
    summary = findings_text.summary(outcome, shown, _PLAIN).replace("--info", "`info: true`")
    is_clean = all(found.severity is Severity.INFO for found in outcome.findings)
    covered = findings_text.coverage(outcome.project) if is_clean else ""
    return "\n".join([*outcome.result.crashes, summary + covered])


def _lines(table: TextTable) -> Iterator[str]:
    yield printable(f"{table.title}  {table.subtitle}".strip())
    if table.rows:
        for row in ([column.lstrip(">") for column in table.columns], *table.rows):
            yield printable(" | ".join(row).rstrip(" |"))
    yield from table.notes
