"""What every editing command arrives at: the new files, with the proof of them."""

from collections.abc import Collection
from typing import TYPE_CHECKING, NamedTuple

from agentdiet.agents.registry import AGENTS
from agentdiet.engine.compare import Change
from agentdiet.findings import Finding, Place
from agentdiet.project import Project
from agentdiet.rewrite.patch import Patch

if TYPE_CHECKING:  # most reports have nothing to prove
    from agentdiet.rewrite.proof.harms import Proof


class Skipped(NamedTuple):
    finding: Finding
    reason: str  # a clause without a full stop
    agents: tuple[str, ...] = ()  # those that it would harm, if that is the reason
    first_place: Place | None = None  # before the other fixes; the finding's own is after them


class Plan(NamedTuple):
    """The final result of an edit: planning it again on `after` changes nothing."""

    before: Project
    after: Project
    applied: list[Finding]  # with their places in `before`
    skipped: list[Skipped]
    changes: dict[str, bytes | None]  # by real path; None for the old name of a renamed file
    renames: dict[str, str]  # old name -> new name, whose bytes are in `changes`
    proofs: tuple["Proof", ...] = ()  # one for each round of edits

    @classmethod
    def empty(cls, project: Project) -> "Plan":
        return cls(project, project, [], [], {}, {})

    def losers(self, known: Collection[str] = ()) -> list[str]:
        """The agents that it was not proven for and that would lose text, besides those `known`."""
        found: list[str] = []
        for proof in self.proofs:
            found += proof.losers([*known, *found])
        return [agent for agent in AGENTS if agent in found]

    def totals(self) -> list[Change]:
        """The always-on tokens of each agent in use."""
        return [
            Change(a, self.before.total(a), self.after.total(a)) for a in self.before.counted_agents
        ]

    @property
    def saved(self) -> int:
        """The tokens saved per turn by the agent that saves most."""
        return max(0, *(-change.growth for change in self.totals())) if self.changes else 0

    def then(self, later: "Plan") -> "Plan":
        """This plan and one that starts where it ends, as one."""
        first, second = (Patch(each.changes, each.renames) for each in (self, later))
        applied = [*self.applied, *later.applied]
        return Plan(self.before, later.after, applied, [], *first.then(second, self.before))

    def newcomers(self, finding: Finding) -> list[str]:
        """The agents that get a moved text now, and did not read it where it was."""
        homes = finding.fix.moves_to if finding.fix else ()
        now = {load.agent for home in homes for load in self.after.readers.get(home, ())}
        had = self.before.agents_of(finding.place.path)
        return [agent for agent in AGENTS if agent in now and agent not in had]
