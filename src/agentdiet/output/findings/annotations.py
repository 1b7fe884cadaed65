"""Findings as GitHub Actions workflow commands, which a runner turns into annotations."""

from collections.abc import Iterable

from agentdiet.common import paths
from agentdiet.engine.check import by_weight
from agentdiet.findings import Finding, Severity
from agentdiet.output.terminal import printable

_COMMANDS = {Severity.ERROR: "error", Severity.WARNING: "warning", Severity.INFO: "notice"}


def render(findings: Iterable[Finding], prefix: str = "") -> str:
    """The most severe first, since GitHub shows only ten of each level for a step."""
    return "".join(_annotation(found, prefix) for found in by_weight(findings))


def command(name: str, *lines: str, **properties: object) -> str:
    listed = ",".join(f"{key}={_property(str(value))}" for key, value in properties.items())
    return f"::{f'{name} {listed}'.strip()}::{'%0A'.join(map(_data, lines))}\n"


def _annotation(found: Finding, prefix: str) -> str:
    place = found.place
    path = paths.join(prefix, place.path)
    where = {"file": path, "line": place.line, "endLine": place.end_line}
    if place.line == place.end_line:  # GitHub refuses columns on a range of lines
        where |= {"col": place.column, "endColumn": max(place.column, place.end_column - 1)}
    related = [
        f"See {paths.join(prefix, other.path)}:{other.line}: {note}"
        for other, note in found.related[:5]
    ]
    # The log shows the message alone, so it names the place again.
    lines = [f"{path}:{place.line}: {found.message}", *related, found.advice]
    return command(_COMMANDS[found.severity], *lines, title=f"agentdiet {found.rule}", **where)


def _data(text: str) -> str:
    return printable(text).replace("%", "%25")


def _property(text: str) -> str:
    return _data(text).replace(":", "%3A").replace(",", "%2C")
