"""Shows the findings for one name, in one list of a file, or in copies of a file, as one.

Suppressions, baselines and comparisons work on the single findings, so grouping comes last.
"""

from collections.abc import Iterable

from agentdiet.common import wording
from agentdiet.findings import Finding, Related
from agentdiet.rules import recurring


def grouped(findings: Iterable[Finding]) -> list[Finding]:
    """In the same order. A group has the place and the fingerprint of its first member."""
    groups: list[list[Finding]] = []
    by_key: dict[object, list[Finding]] = {}
    for finding in findings:
        keys = [(finding.place.path, finding.rule, finding.severity, key) for key in finding.groups]
        group = next((by_key[key] for key in keys if key in by_key), None)
        if group is None:
            groups.append(group := [])
        group.append(finding)
        for key in keys:
            by_key.setdefault(key, group)
    return _across_copies([_as_one(group) if group[1:] else group[0] for group in groups])


def _across_copies(findings: list[Finding]) -> list[Finding]:
    """Copies of a file have the same fault, in the same words and the same column."""
    alike: dict[object, list[Finding]] = {}
    for index, found in enumerate(findings):
        key = (found.rule, found.severity, found.subject, found.message, found.place.column)
        alike.setdefault(key if found.row else index, []).append(found)
    return [_with_copies(group) if group[1:] else group[0] for group in alike.values()]


def _with_copies(group: list[Finding]) -> Finding:
    shown = recurring.as_one(group)
    first = shown.parts[0]
    others = (other for part in shown.parts for other in part.related)
    return shown._replace(
        related=tuple(dict.fromkeys([*shown.related, *others])),
        size=first.size,
        members=tuple(single(shown.parts)),
        parts=first.parts,
    )


def single(findings: Iterable[Finding]) -> list[Finding]:
    """The findings as they were before grouping."""
    return [member for finding in findings for member in finding.members or (finding,)]


def _as_one(members: list[Finding]) -> Finding:
    first, *rest = members
    unlike = (f.subject for f in rest if not f"/{first.subject}".endswith(f"/{f.subject}"))
    others = [f"`{subject}`" for subject in dict.fromkeys(unlike)]
    if others:
        more = f"{wording.listed(others, 6)} {'are' if others[1:] else 'is'} stale too."
    else:
        more = f"This file has it in {wording.counted(len(rest), 'more place')}."
    is_one_advice = not others or all(member.advice == first.advice for member in rest)
    fixes = [member.fix for member in members if member.fix]
    edits = tuple(edit for fix in fixes for edit in fix.edits)
    further = (place for m in rest for place in (Related(m.place, m.message), *m.related))
    return first._replace(
        message=f"{first.message} {more}",
        advice=first.advice if is_one_advice else f"For `{first.subject}`: {first.advice}",
        related=tuple(dict.fromkeys([*first.related, *further])),
        fix=first.fix and first.fix._replace(edits=edits),
        members=tuple(members),
    )
