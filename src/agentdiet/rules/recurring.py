"""One finding for a fault that is in several places."""

from collections.abc import Iterable

from agentdiet.common import wording
from agentdiet.findings import Finding, Fix, Related

MAX_RELATED = 100


def as_one(alike: Iterable[Finding]) -> Finding:
    parts = sorted(alike, key=lambda finding: (-finding.severity, -finding.size, finding.place))
    first, *rest = parts
    if not rest:
        return first
    in_one_file = any(finding.place.path == first.place.path for finding in rest)
    more = wording.counted(len(rest), "more place" if in_one_file else "more file")
    others = (Related(finding.place, "the same problem") for finding in rest[:MAX_RELATED])
    return first._replace(
        message=f"{first.message} The same problem is in {more}.",
        agents=tuple(dict.fromkeys(agent for part in parts for agent in part.agents)),
        related=(*first.related, *others),
        saving=sum(part.saving for part in parts),
        size=sum(part.size for part in parts),
        fix=_joined([part.fix for part in parts if part.fix]),
        parts=tuple(parts),
    )


def _joined(fixes: list[Fix]) -> Fix | None:
    if len(fixes) < 2:
        return next(iter(fixes), None)
    return fixes[0]._replace(
        title=f"{fixes[0].title}, and {len(fixes) - 1} more like it",
        edits=tuple(edit for fix in fixes for edit in fix.edits),
        renames=tuple(rename for fix in fixes for rename in fix.renames),
        corrects=any(fix.corrects for fix in fixes),
        rescopes=any(fix.rescopes for fix in fixes),
        imports=tuple(path for fix in fixes for path in fix.imports),
        links=tuple(link for fix in fixes for link in fix.links),
    )
