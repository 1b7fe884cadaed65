"""Which answers stand: their words are still there, and all their evidence holds."""

from collections.abc import Iterable
from typing import NamedTuple

from agentdiet.common import paths
from agentdiet.common.errors import BadFile
from agentdiet.project import Project
from agentdiet.review import anchors, evidence, stored
from agentdiet.review.anchors import Occurrence
from agentdiet.review.answers import Answer, Rejected, Undecided
from agentdiet.review.evidence import Confirmed
from agentdiet.snapshot.view import Gap


class Standing(NamedTuple):
    answer: Answer
    at: Occurrence
    evidence: tuple[Confirmed, ...]


class Review(NamedTuple):
    """The stored answers, as they fare in one state of the repository."""

    standing: list[Standing]
    undecided: list[Answer]  # they cannot be checked here, and are kept
    ended: int
    gaps: list[Gap]


def of(project: Project) -> Review:
    return project.cached(_review)


def _review(project: Project) -> Review:
    try:
        answers = stored.answers(project)
    except BadFile as error:
        return Review([], [], 0, [Gap(stored.FILE, f"line {error.line}: {error.cause}")])
    standing, undecided, gaps = [], [], []
    for answer in answers:
        try:
            if at := anchors.follow(project, answer):
                standing.append(confirmed(project, answer, at))
            elif project.snapshot.is_file(answer.path) and answer.path not in project.readers:
                undecided.append(answer)  # another config may load the file again
        except Undecided as cause:
            undecided.append(answer)
            where = f"{answer.path}:{answer.line}"
            gaps.append(Gap("", f"the review's answer on {where} was not checked: {cause}"))
        except Rejected:
            pass
    standing = distinct(standing)
    return Review(standing, undecided, len(answers) - len(standing) - len(undecided), gaps)


def distinct(found: Iterable[Standing]) -> list[Standing]:
    """The last of those with the same verdict on the same words."""
    return list({(s.at.document.path, s.at.span, s.answer.verdict): s for s in found}.values())


def confirmed(project: Project, answer: Answer, at: Occurrence) -> Standing:
    """Raises `Rejected` unless the evidence holds, and is of the kind that the verdict needs."""
    found = tuple(evidence.confirm(project, each, at) for each in answer.evidence)
    if answer.verdict in ("conflicts", "repeats"):
        _check_other_line(project, answer, at, found)
    takes_a_side = answer.replacement is not None and answer.verdict in ("false", "conflicts")
    if takes_a_side and not any(each.is_outside for each in found):
        raise Rejected(
            "a replacement needs evidence from outside the instruction files, since both lines "
            "may be wrong; add some, or leave out `replacement`"
        )
    return Standing(answer, at, found)


def _check_other_line(
    project: Project, answer: Answer, at: Occurrence, found: tuple[Confirmed, ...]
) -> None:
    others = [each.quote.document.path for each in found if each.quote and not each.is_outside]
    if not others:
        raise Rejected(
            f"`{answer.verdict}` needs a quote of the other line, from an instruction file"
        )
    if not any(shared_agents(project, at.document.path, other) for other in others):
        raise Rejected("no agent gets both files for the same work, so they cannot clash or repeat")


def shared_agents(project: Project, one: str, other: str) -> tuple[str, ...]:
    found = (
        a.agent
        for a in project.readers.get(one, ())
        for b in project.readers.get(other, ())
        if a.agent == b.agent
        and paths.is_within(*sorted((a.scope.folder, b.scope.folder), key=len, reverse=True))
    )
    return tuple(dict.fromkeys(found))
