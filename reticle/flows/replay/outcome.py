"""How a replay went: for a step, for a flow and for a suite. Only what was judged yes counts as a pass."""

from typing import List, NamedTuple, Optional, Sequence

from reticle.errors import ReticleError
from reticle.flows.library import FOLDER, Entry
from reticle.schema import Json
from reticle.verdict.logic import NO, UNKNOWN, YES

OUT_OF_TIME = "out_of_time"
NO_CLAIM = "no_claim"
MOVED = "moved"
_NOT_ERRORS = ("", OUT_OF_TIME, NO_CLAIM, MOVED)
_LISTED = 20


class StepOutcome(NamedTuple):
    number: int
    what: str
    verified: str
    because: str
    claim: Optional[Json] = None
    code: str = ""  # Why it could not be judged.
    source: Optional[str] = None
    evidence: Optional[Json] = None
    notes: Sequence[str] = ()
    candidates: Sequence[Json] = ()  # For a target that moved, best first: {target, element}.
    requests: Sequence[str] = ()
    seconds: float = 0.0
    picture: Optional[bytes] = None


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
        return next((step for step in self.steps if step.verified != YES), None)

    @property
    def is_error(self) -> bool:
        """Whether the file or the set-up is at fault, and not the app."""
        return self.verified == UNKNOWN and self.code not in _NOT_ERRORS

    def to_json(self) -> Json:
        told: Json = {"flow": self.name, "verified": self.verified, "because": self.because}
        failed = self.failure
        if failed:
            told["step"] = failed.number
            more = {
                "source": failed.source,
                "evidence": failed.evidence,
                "notes": failed.notes,
                "candidates": failed.candidates,
            }
            told.update({key: value for key, value in more.items() if value})
        return {**told, **({"code": self.code} if self.code else {})}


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

    def summary(self) -> Json:
        """For an agent: flows that passed are only counted."""
        failed = [flow for flow in self.having(NO) + self.having(UNKNOWN) if flow.code != OUT_OF_TIME]
        lists = {
            "failures": [flow.to_json() for flow in failed[:_LISTED]],
            "alsoFailed": [flow.name for flow in failed[_LISTED:]],
            "unfinished": [flow.name for flow in self.flows if flow.code == OUT_OF_TIME],
        }
        advice = '; time ran out, so send "unfinished" as "names", or run `reticle verify`, which has no limit'
        because = self.because + (advice if lists["unfinished"] else "")
        told = {"verified": self.verified, "pass": self.verified == YES, "because": because}
        return {**told, "passed": len(self.having(YES)), **{key: value for key, value in lists.items() if value}}
