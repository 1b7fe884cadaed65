"""What `explain FILE:LINE` says: for each mention, the signals and the row that decided."""

from collections.abc import Iterator

from agentdiet.common.wording import shortened
from agentdiet.findings import Finding
from agentdiet.output.terminal import printable
from agentdiet.project import Project
from agentdiet.rules import RULES, verdicts
from agentdiet.rules.verdicts import Observation, Verdict

RESULTS = {
    Verdict.NOTHING: "nothing",
    Verdict.LEAD: "a lead for `agentdiet review`",
    Verdict.INFO: "`info`, and a lead",
    Verdict.WARNING: "a warning",
}
_NO_MENTION = (
    "No rule has weighed a path, link, command, name or version here.\n"
    "That does not show that the line is true. A name that the source never had may be a\n"
    "library's, so it is left to `agentdiet review`, like any other statement."
)


def page(project: Project, path: str, line: int, reported: list[Finding]) -> str:
    """`reported` has the findings that are left after the config and suppressions."""
    shown = {(finding.rule, finding.place): finding for finding in reported}
    here = [
        (seen.document.place(seen.span), rule.id, seen)
        for rule in RULES.values()
        for seen in (rule.observe(project) if rule.observe else ())
        if seen.document.place(seen.span)[:2] == (path, line)
    ]
    lines = [f"{path}:{line}"]
    for place, rule, seen in sorted(here, key=lambda each: each[:2]):
        lines += ["", *_mention(rule, seen, shown.get((rule, place)))]
    lines += [] if here else ["", *_NO_MENTION.split("\n")]
    if not project.snapshot.history.complete:
        lines += ["", "This clone lacks git history, so some signals could not be measured."]
    return "\n".join(map(printable, lines)) + "\n"


def _mention(rule: str, seen: Observation, reported: Finding | None) -> Iterator[str]:
    row, signals = verdicts.decide(seen.signals), seen.signals
    text = seen.document.content[slice(*seen.span)] if seen.span else ""
    yield f"{shortened(text)}  ({rule})"
    if signals.holds and seen.meant:
        yield f"    Found    {seen.meant}"
    elif seen.finding and not signals.holds and (said := seen.finding().message):
        yield f"    Found    {said}"
    for each in verdicts.TABLE:
        if getattr(signals, each.signal):
            yield f"    Signal   {each.name}: {each.meaning}."
    if signals.uncertain:
        yield f"    Signal   uncertain: {verdicts.UNCERTAIN}."
    why = row.meaning if row is verdicts.OTHERWISE else "It is the first row that applies"
    yield f"    Row      {row.name}: {why}."
    yield f"    Result   {_result(row.verdict, reported)}."


def _result(verdict: Verdict, reported: Finding | None) -> str:
    said = RESULTS[verdict][0].upper() + RESULTS[verdict][1:]
    if verdict < Verdict.INFO:
        return said
    if reported is None:
        return f"{said}, but it is suppressed, switched off, or shown at its source"
    if reported.severity.name == verdict.name:
        return said
    return f"{said}; `check` shows it as `{reported.severity.label}`"
