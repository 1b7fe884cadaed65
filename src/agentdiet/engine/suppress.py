"""Findings that the config or a comment asks to leave out."""

import re
from functools import partial

from agentdiet.common import globs
from agentdiet.common.text import Span
from agentdiet.config import Config, Suppression
from agentdiet.documents.document import Document
from agentdiet.engine import parts
from agentdiet.findings import Finding, Place, selects
from agentdiet.project import Project
from agentdiet.rules import RULES

MARK = "agentdiet-ignore"
_COMMENT = re.compile(rf"<!--\s*+{MARK}(?:-(start|end|file))?(?![\w-]):?(.*?)(?: -- .*)?-->", re.S)
_FAMILIES_WITH_HISTORY = ("stale-reference", "contradiction")


def is_off_in(config: Config, path: str, rule: str) -> bool:
    return any(
        any(selects(selector, rule) for selector in selectors) and pattern.verdict(path, False)
        for pattern, selectors in config.path_ignores
    )


def apply(project: Project, findings: list[Finding]) -> tuple[list[Finding], list[Suppression]]:
    """The findings that remain, and the suppressions that matched nothing."""
    marked = (document for document in project.documents if MARK in document.content)
    in_files = {document.path: document.cached(_comments) for document in marked}
    is_any = in_files or project.config.suppressions
    covered = _covered(project, in_files, parts.of(findings)) if is_any else {}
    hidden = {id(finding) for found in covered.values() for finding in found}
    kept = parts.where(findings, lambda finding: id(finding) not in hidden)
    every = [*project.config.suppressions, *(s for found in in_files.values() for s in found)]
    return kept, [s for s in every if s not in covered and _could_have_matched(project, s)]


def _covered(
    project: Project, in_files: dict[str, list[Suppression]], findings: list[Finding]
) -> dict[Suppression, list[Finding]]:
    in_force = partial(_in_force, project, in_files)
    covered: dict[Suppression, list[Finding]] = {}
    at_other_end: dict[Suppression, list[Finding]] = {}
    for finding in findings:
        for suppression in in_force(finding, finding.place):
            covered.setdefault(suppression, []).append(finding)
        for suppression in {s for end in _other_ends(finding) for s in in_force(finding, end)}:
            at_other_end.setdefault(suppression, []).append(finding)
    # Of several findings, it cannot be told which one the suppression was written for.
    return {s: found for s, found in at_other_end.items() if s.rules and not found[1:]} | covered


def _in_force(
    project: Project, in_files: dict[str, list[Suppression]], finding: Finding, place: Place
) -> list[Suppression]:
    written = (*project.config.suppressions, *in_files.get(place.path, ()))
    return [each for each in written if _matches(project, each, finding, place)]


def _other_ends(finding: Finding) -> list[Place]:
    """Its related places, if it is between two files or within one."""
    places = [related.place for related in finding.related]
    return places if len({finding.place.path, *(place.path for place in places)}) <= 2 else []


def _matches(project: Project, suppression: Suppression, finding: Finding, place: Place) -> bool:
    if suppression.rules and not any(selects(rule, finding.rule) for rule in suppression.rules):
        return False
    if suppression.lines is not None and place.line not in suppression.lines:
        return False
    if suppression.path not in ("", place.path) and not globs.matches(suppression.path, place.path):
        return False
    if suppression.text in finding.subject:
        return True
    document = project.store.get(place.path)
    line = document.text.line(place.line) if document else ""
    # Text that only shares the line must take in the marked words, or it would hide a neighbour.
    marked = line[place.column - 1 : place.end_column - 1]
    return suppression.text in marked or (marked in suppression.text and suppression.text in line)


def _could_have_matched(project: Project, suppression: Suppression) -> bool:
    named = [
        rule
        for rule in RULES
        if not suppression.rules or any(selects(s, rule) for s in suppression.rules)
    ]
    if not all(map(project.config.runs, named)):
        return False
    if "contradiction/edited-copy" in suppression.rules:  # it is found in one change only
        return False
    rests_on_history = any(rule.startswith(_FAMILIES_WITH_HISTORY) for rule in named)
    return not rests_on_history or project.snapshot.history.complete


def _comments(document: Document) -> list[Suppression]:
    opened: list[Suppression] = []
    done = []
    for span in document.markdown.comments:
        match = _COMMENT.fullmatch(document.content, *span)
        if match is None:
            continue
        rules = tuple(match[2].replace(",", " ").split())
        found = Suppression(document.place(span), rules, document.path)
        if match[1] == "start":
            opened.append(found)
        elif match[1] == "end" and opened:
            start = opened.pop()
            done.append(start._replace(lines=range(start.place.line, found.place.line + 1)))
        elif match[1] == "end":
            done.append(found._replace(lines=range(0)))
        else:
            done.append(found if match[1] else found._replace(lines=_line_meant(document, span)))
    for start in opened:
        done.append(start._replace(lines=range(start.place.line, document.text.line_count + 1)))
    return done


def _line_meant(document: Document, comment: Span) -> range:
    """The comment's own line or, where it stands alone, the next line with text."""
    text, content = document.text, document.content
    line = text.position(comment.start)[0]
    if content[text.line_at(comment.start).start : comment.start].strip():
        return range(line, line + 1)
    following = re.compile(r"\s*").match(content, comment.end)
    assert following is not None
    return range(line, text.position(following.end())[0] + 1)
