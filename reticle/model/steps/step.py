"""A step: one thing to do to a page, or to claim of it. `engine.commands` has a class for each kind."""

from typing import ClassVar, List, Optional, Sequence

from reticle.base.record import Record
from reticle.base.schema import brief
from reticle.model.steps.claim import Claim
from reticle.model.steps.target import Target

DEFAULT_TIMEOUT_MS = 4000
MAX_TIMEOUT_MS = 50_000


class Step(Record):
    """Its keys are both a tool's arguments and a step of a flow."""

    tool: ClassVar[str]
    flow_only: ClassVar[Sequence[str]] = ()  # The keys that a recording adds, and a live call does not take.
    opens_window: ClassVar[bool] = False  # Whether later claims count events from its start.

    @property
    def claim(self) -> Optional[Claim]:
        return None

    @property
    def targets(self) -> List[Target]:
        """The elements and scopes that it names, those of its claim included."""
        return [target for leaf in self.claim.leaves() for target in leaf.targets] if self.claim else []

    def describe(self) -> str:
        return f"{self.tool} {brief(self.to_json(), 100)}"
