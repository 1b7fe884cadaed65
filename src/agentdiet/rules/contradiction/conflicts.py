"""Statements that the repository contradicts, as observations and as one finding for each fault."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import NamedTuple

from agentdiet.findings import Finding, Related, Severity
from agentdiet.mentions.phrases import Phrase
from agentdiet.mentions.scope import scope_of
from agentdiet.project import Project
from agentdiet.rules import verdicts
from agentdiet.rules.contradiction import applicability
from agentdiet.rules.rule import Example, Rule
from agentdiet.rules.verdicts import Observation, Signals, Verdict

MAX_RELATED = 20


class Conflict(NamedTuple):
    """Unlike a path, a name in prose claims something only if the sentence prescribes it.

    So history proves a statement wrong only if it is unqualified, and speaks for the project.
    """

    phrase: Phrase
    signals: Signals
    subject: str = ""  # what the text says, in the same words wherever it says so
    message: str = ""
    advice: str = ""
    evidence: tuple[Related, ...] = ()


def rule(
    name: str,
    summary: str,
    what: str,
    why: str,
    example: Example,
    find: Callable[[Project], Iterable[Conflict]],
) -> Rule:
    def observe(project: Project) -> Iterator[Observation]:
        return (_observation(project, conflict) for conflict in find(project))

    def check(project: Project) -> Iterator[Finding]:
        return _merged(verdicts.findings(observe(project), Verdict.WARNING, Verdict.LEAD))

    return Rule(name, Severity.WARNING, summary, what, why, example, check, observe=observe)


def speaks_for_project(project: Project, phrase: Phrase) -> bool:
    return not phrase.is_stock_or_record and applicability.is_standing(project, phrase.document)


def _observation(project: Project, conflict: Conflict) -> Observation:
    phrase, signals = conflict[:2]
    is_ours = speaks_for_project(project, phrase)
    signals = signals._replace(
        borrowed=scope_of(project, phrase.document).is_borrowed,
        was_true=signals.was_true and is_ours and not signals.qualified,
        differs=not signals.holds,
        uncertain=signals.uncertain or not is_ours,
    )
    return Observation(phrase.document, phrase.span, signals, partial(_finding, conflict))


def _finding(conflict: Conflict) -> Finding:
    phrase, _, subject, message, advice, evidence = conflict
    return Finding(phrase.place, message, advice, subject, related=evidence)


def _merged(findings: Iterable[Finding]) -> Iterator[Finding]:
    """Once a file is shown to be wrong in one place, the same words are wrong in the others."""
    groups: dict[tuple[str, str], list[Finding]] = {}
    for finding in sorted(findings, key=lambda finding: (-finding.severity, finding.place)):
        groups.setdefault((finding.place.path, finding.subject), []).append(finding)
    for first, *others in (each for each in groups.values() if each[0].severity > Severity.INFO):
        again = (Related(other.place, "said again here") for other in others)
        sized = [one._replace(size=int(one.severity > Severity.INFO)) for one in (first, *others)]
        yield first._replace(
            related=(*first.related, *again)[:MAX_RELATED],
            size=sum(one.size for one in sized),
            parts=tuple(sized) if others else (),
        )
