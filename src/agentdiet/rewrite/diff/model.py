"""The result of comparing what agents are told, as plain data."""

import enum
from typing import NamedTuple

from agentdiet.agents.model import Scope, Tier
from agentdiet.engine.compare import Change
from agentdiet.snapshot.view import Gap


class ChangeKind(enum.Enum):
    LOST = "lost"
    MOVED = "moved"
    REWORDED = "reworded"
    ADDED = "added"


class Quotation(NamedTuple):
    """Passages that follow one another in a file, and when an agent is sent them."""

    path: str
    line: int
    end_line: int
    heading: str
    tier: Tier
    scope: Scope
    texts: tuple[str, ...]


class TextChange(NamedTuple):
    kind: ChangeKind
    before: Quotation | None
    after: Quotation | None
    note: str = ""  # a clause: why the text is lost, or what else is different about it
    is_regrouped: bool = False  # reworded only in what stands over it, or in its order
    closest: tuple[Quotation, ...] = ()  # of lost text, what remains that is most like it
    agents: tuple[str, ...] = ()

    @property
    def quote(self) -> Quotation:
        found = self.before or self.after
        assert found
        return found


class Comparison(NamedTuple):
    name: str  # of the earlier state, such as "HEAD"
    totals: list[Change]  # each agent's tokens on every turn
    changes: list[TextChange]
    unread: tuple[Gap, ...] = ()  # what could not be compared
    newly_ignored: tuple[str, ...] = ()  # the files that the change adds to .agentdietignore

    def of_kind(self, kind: ChangeKind) -> list[TextChange]:
        return [change for change in self.changes if change.kind is kind]

    def passages(self, kind: ChangeKind, agent: str) -> int:
        return sum(len(c.quote.texts) for c in self.of_kind(kind) if agent in c.agents)

    def agents_with(self, kind: ChangeKind) -> list[str]:
        return [row.name for row in self.totals if self.passages(kind, row.name)]

    @property
    def losers(self) -> list[str]:
        return self.agents_with(ChangeKind.LOST)
