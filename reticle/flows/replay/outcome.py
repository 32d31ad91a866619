"""How a replay went: for a step, for a flow and for a suite. Only what was judged yes counts as a pass."""

from typing import List, NamedTuple, Optional, Sequence

from reticle.errors import ReticleError
from reticle.flows.library import FOLDER, Entry
from reticle.model.target import Target
from reticle.model.verdict import NO, UNKNOWN, YES, Verdict
from reticle.record import Record
from reticle.schema import Json

OUT_OF_TIME = "out_of_time"
NO_CLAIM = "no_claim"
MOVED = "moved"
_NOT_ERRORS = ("", OUT_OF_TIME, NO_CLAIM, MOVED)


class Candidate(Record):
    """An element that a target that moved may now be."""

    target: Target
    element: str


class StepOutcome(NamedTuple):
    number: int
    tool: str
    what: str
    verdict: Verdict
    claim: Optional[Json] = None  # As the file has it.
    code: str = ""  # Why it could not be judged.
    candidates: Sequence[Candidate] = ()  # The best is first.
    requests: Sequence[str] = ()
    seconds: float = 0.0
    picture: Optional[bytes] = None
    server_lines: Sequence[str] = ()  # Of a step that did not pass.


class FlowOutcome(NamedTuple):
    name: str
    file: Optional[str]
    verified: str
    because: str
    code: str = ""
    steps: Sequence[StepOutcome] = ()
    unreached: Sequence[str] = ()
    seconds: float = 0.0

    @classmethod
    def unplayed(cls, entry: Entry, error: ReticleError) -> "FlowOutcome":
        return cls(entry.name, entry.file, UNKNOWN, error.message, error.code)

    @property
    def failure(self) -> Optional[StepOutcome]:
        return next((step for step in self.steps if step.verdict.verified != YES), None)

    @property
    def is_error(self) -> bool:
        """Whether the file or the set-up is at fault, and not the app."""
        return self.verified == UNKNOWN and self.code not in _NOT_ERRORS


class Suite(NamedTuple):
    url: str
    flows: List[FlowOutcome]
    seconds: float

    def having(self, verified: str) -> List[FlowOutcome]:
        return [flow for flow in self.flows if flow.verified == verified]

    @property
    def verified(self) -> str:
        return NO if self.having(NO) else YES if self.flows and not self.having(UNKNOWN) else UNKNOWN

    @property
    def because(self) -> str:
        if not self.flows:
            return f"nothing to verify: {FOLDER} has no flows. Record one with reticle_record and reticle_flow_save"
        counts = zip((len(self.having(each)) for each in (YES, NO, UNKNOWN)), ("passed", "failed", "not proved"))
        total = f"{len(self.flows)} flow" + "s" * (len(self.flows) > 1)
        return f"{total}: " + ", ".join(f"{count} {word}" for count, word in counts if count)
