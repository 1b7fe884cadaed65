"""From parsed flags to a session, and from its outcome to an exit status."""

import argparse
from collections.abc import Collection

from agentdiet.agents.registry import AGENTS
from agentdiet.cli import console
from agentdiet.common import wording
from agentdiet.common.errors import UserError
from agentdiet.engine.check import Options
from agentdiet.engine.compare import Outcome
from agentdiet.engine.session import Session
from agentdiet.findings import SEVERITIES, Severity
from agentdiet.repository import disk
from agentdiet.rules import SELECTORS


def open_session(
    args: argparse.Namespace, path: str = ".", min_severity: Severity | None = None
) -> Session:
    given = {key: value for key, value in vars(args).items() if value is not None}
    options = Options(
        disk.named_by_user(given["config"]) if "config" in given else None,
        overrides(args),
        baseline_file=given.get("baseline"),
        use_baseline=not given.get("no_baseline"),
        use_cache=not given.get("no_cache"),
        min_severity=min_severity,
    )
    session = Session(path, options, given.get("started"))
    session.on_notice = console.notice
    session.override(english=dict(_english(session, pair) for pair in given.get("english", ())))
    return session


def overrides(args: argparse.Namespace) -> dict[str, object]:
    """The fields of `Config` that the flags set."""
    given = {key: value for key, value in vars(args).items() if value is not None}
    numbers = ("max_tokens", "max_increase", "section_tokens")
    found = {key: given[key] for key in numbers if key in given}
    if "max_tokens" in given:
        found["agent_budgets"] = {}
    if "agents" in given:
        every = "all" in given["agents"]
        found["agents"] = tuple(AGENTS) if every else known("agent", given["agents"], AGENTS)
    for key in ("select", "ignore"):
        if key in given:
            found[key] = known("rule", given[key], SELECTORS)
    return found


def compared(session: Session, args: argparse.Namespace) -> Outcome:
    if args.staged:
        return session.staged()
    return session.since(args.since) if args.since else session.work_tree()


def exit_status(session: Session, outcome: Outcome, fail_on: str = "never") -> int:
    """Also prints the outcome's notices."""
    session.add_notices(outcome)
    if outcome.result.crashes:
        return 2
    level = SEVERITIES.get(fail_on)
    return int(level is not None and any(f.severity >= level for f in outcome.findings))


def _english(session: Session, pair: str) -> tuple[str, str]:
    original, _, english = pair.partition("=")
    if not original or not english:
        raise UserError(f"--english takes FILE=ENGLISH_FILE, not {pair!r}")
    disk.named_by_user(original)
    return session.repository.relative(original), disk.named_by_user(english).content


def known(what: str, names: list[str], choices: Collection[str]) -> tuple[str, ...]:
    for name in names:
        if name not in choices:
            raise UserError(wording.unknown(what, name, choices))
    return tuple(names)
