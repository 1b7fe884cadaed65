"""Describe a rule or a family of rules, or say who loads a file, when, and who does not.

With FILE:LINE, say what was seen of each path, command, name and version on that line, and why it
was reported or not. With no argument, list the rules.

Example: agentdiet explain stale-reference/path
"""

import argparse
import os
import re

from agentdiet.cli import console, flags
from agentdiet.cli.session import open_session
from agentdiet.common import wording
from agentdiet.common.errors import UserError
from agentdiet.engine import parts
from agentdiet.engine.check import check
from agentdiet.findings import selects
from agentdiet.output import explanation, mention_page
from agentdiet.rules import RULES, SELECTORS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("topic", nargs="?", metavar="RULE|FILE[:LINE]")
    flags.add_project(parser)


def run(args: argparse.Namespace) -> int:
    topic = args.topic
    if topic is None:
        console.write("".join(f"{rule.id:<36}{rule.summary}\n" for rule in RULES.values()))
    elif topic in SELECTORS:
        rules = (rule for rule in RULES.values() if selects(topic, rule.id))
        console.write("\n".join(map(explanation.rule_page, rules)))
    elif os.path.isdir(topic):
        raise UserError(f"{topic} is a folder; name a file or a rule")
    elif os.path.lexists(topic):
        session = open_session(args, topic)
        project = session.with_personal(session.project())
        console.write(explanation.file_page(project, session.repository.relative(topic)))
    elif (place := re.fullmatch(r"(.+?):(\d{1,9})(?::\d+)?:?", topic)) and os.path.isfile(place[1]):
        console.write(_line_page(args, place[1], int(place[2])))
    else:
        guess = wording.nearest(topic, SELECTORS)
        hint = f"did you mean {guess}?" if guess else "`agentdiet explain` lists the rules"
        raise UserError(f"{topic}: no such file or rule; {hint}")
    return 0


def _line_page(args: argparse.Namespace, file: str, line: int) -> str:
    session = open_session(args, file)
    project = session.project()
    document = project.store.get(session.repository.relative(file))
    if document is None or document.path not in project.readers:
        raise UserError(f"{file} is not checked; `agentdiet explain {file}` says why")
    if not 1 <= line <= document.text.line_count:
        raise UserError(f"{file} has no line {line}")
    with session.remembering():
        return mention_page.page(project, document.path, line, parts.of(check(project).findings))
