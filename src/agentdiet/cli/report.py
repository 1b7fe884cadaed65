"""Show what each AI coding agent loads from a repository, what that costs, and what is wrong.

Example: agentdiet report --agents claude-code --since main
"""

import argparse
import os

from agentdiet.cli import console, extra_flags, flags
from agentdiet.cli.session import compared, exit_status, open_session
from agentdiet.common import caching
from agentdiet.engine import token_usage
from agentdiet.engine.compare import Outcome
from agentdiet.engine.session import Session
from agentdiet.output.report import json_format, report_data
from agentdiet.output.report.report_data import ReportData

_SHORTHANDS = (
    ("--json", "json", "JSON"),
    ("--badge", "badge", "an endpoint document for shields.io"),
    ("--md", "markdown", "Markdown"),
    ("--annotations", "github", "the findings as GitHub workflow annotations"),
    ("--pr-comment", "pr-comment", "a comment for a pull request; use it with --since"),
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("path", nargs="?", default=".", metavar="PATH", help="a folder in the repository")
    add("--format", choices=["text", "html", *(row[1] for row in _SHORTHANDS)], default="text")
    for flag, name, text in _SHORTHANDS:
        add(flag, dest="format", action="store_const", const=name, help=f"print {text}")
    add("--top", type=flags.whole_number, default=8, metavar="N", help="rows in each list (8)")
    flags.add_number(parser, "--window", "the context window (the first model's, or 200000)", True)
    text = "the price of a million tokens (the first model's, or 3.00)"
    add("--price", type=flags.amount, metavar="DOLLARS", help=text)
    flags.add_out(parser)
    flags.add_path_prefix(parser)
    flags.add_rules(parser)
    flags.add_comparison(parser)
    extra_flags.add_arguments(parser)


def run(args: argparse.Namespace) -> int:
    session = open_session(args, args.path)
    with session.remembering():
        outcome = compared(session, args)
        report = _of_repository(outcome, args)
        with caching.reusing({}):  # so the cache holds nothing of the user's own files
            report = _with_own_files(report, session, args)
        price = report.price if args.price is None else args.price
        report = report._replace(window=args.window or report.window, price=price)
        console.write(_render(report, args, session.repository.root), args.out)
    is_over_budget = any(finding.family == "budget" for finding in outcome.findings)
    return exit_status(session, outcome) or int(is_over_budget)


def _of_repository(outcome: Outcome, args: argparse.Namespace) -> ReportData:
    report = ReportData(outcome, token_usage.usage(outcome.project), top=args.top)
    if args.format in ("text", "json", "html"):
        report = report._replace(plan=report_data.safe_fixes(outcome))
    return report_data.with_advice(report) if args.format in ("text", "html") else report


def _with_own_files(report: ReportData, session: Session, args: argparse.Namespace) -> ReportData:
    """The git-ignored ones, and what the opt-in flags read."""
    project = report.outcome.project
    mine = project if args.staged else session.with_personal(project)
    if mine.snapshot.tree.files != project.snapshot.tree.files:
        report = report._replace(personal=report_data.personal(project, mine))
    if not extra_flags.any_given(args):
        return report
    from agentdiet.cli import extras

    return extras.added_to(report, args, session.repository.root)


def _render(report: ReportData, args: argparse.Namespace, root: str) -> str:
    if args.format == "json":
        return json_format.dumps(json_format.report(report))
    if args.format == "badge":
        return json_format.dumps(json_format.badge(report))
    if args.format == "html" and report.plan:
        from agentdiet.output.html import page

        return page.render(report, report.plan, os.path.basename(root))
    if args.format in ("markdown", "github", "pr-comment"):
        from agentdiet.output.report import ci_formats

        return ci_formats.of_report(args.format, report, args.path_prefix)
    from agentdiet.output.report import report_text

    return report_text.render(report, console.columns(args.out), console.has_colour(args.out))
