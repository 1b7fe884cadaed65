"""What the page shows besides the report's data."""

from collections.abc import Sequence
from typing import NamedTuple

from agentdiet.engine.check import Result
from agentdiet.rewrite.proof.result import Plan


class Caveats(NamedTuple):
    """What a check in a browser could not see."""

    notes: Sequence[str] = ()
    unknown_agents: frozenset[str] = frozenset()  # they may read what was not seen
    why_unknown: str = ""
    headline: tuple[str, str] | None = None  # a figure and its meaning, where no grade is due

    def is_whole(self, result: Result) -> bool:
        return not (result.gaps or self.unknown_agents)


class Remedies(NamedTuple):
    """What there is to download."""

    fixes: Plan | None = None
    is_lone_file: bool = False  # no patch can know its place, so the corrected file is offered
    slim_plan: str = ""
    left_out: Sequence[str] = ()  # a sentence on each part that could not be worked out

    @property
    def fixed(self) -> set[str]:
        return {found.fingerprint for found in self.fixes.applied} if self.fixes else set()
