"""How a replay went: for a step, for a flow and for a suite. Only what was judged yes counts as a pass."""

from typing import Callable, List, Mapping, NamedTuple, Optional, Sequence, Tuple

from reticle.base.errors import ReticleError
from reticle.base.record import Record
from reticle.base.schema import Json
from reticle.browser.driven.storage_state import StorageState
from reticle.flows.format.secrets import FORMAT_KEYS, map_text
from reticle.flows.library import FOLDER, Entry
from reticle.model.coverage import Coverage
from reticle.model.exhibit import Exhibit
from reticle.model.network.request import Request
from reticle.model.steps.target import Target
from reticle.model.verdict import NO, UNKNOWN, YES, Verdict

OUT_OF_TIME = "out_of_time"
INTERRUPTED = "interrupted"
NO_CLAIM = "no_claim"
MOVED = "moved"
SETUP_FAILED = "setup_failed"
SIGNED_OUT = "signed_out"
_NOT_ERRORS = ("", OUT_OF_TIME, INTERRUPTED, NO_CLAIM, MOVED, SETUP_FAILED, SIGNED_OUT)

Mask = Callable[[str], str]


class Candidate(Record):
    """An element that a target that moved may now be."""

    target: Target
    element: str

    def masked(self, mask: Mask) -> "Candidate":
        return Candidate.load(map_text(self.to_json(), lambda text, _key: mask(text)))


class ListedRequest(NamedTuple):
    """A request, for a report."""

    told: str
    sent: str = ""
    received: str = ""
    went_wrong: bool = False

    def masked(self, mask: Mask) -> "ListedRequest":
        return self._replace(told=mask(self.told), sent=mask(self.sent), received=mask(self.received))


class SetupState(NamedTuple):
    """What set-up flows leave for a flow."""

    states: Sequence[Tuple[str, StorageState]] = ()  # Each after its user. A set-up's first user is also "".
    texts: Mapping[str, str] = {}  # What stood for their unique texts.
    is_wanted: bool = False  # Whether the flow that gets this must leave one too.


class Observed(NamedTuple):
    """What a step came to, to be compared with another replay."""

    text: Sequence[str]
    requests: Sequence[str]
    rows: Optional[Sequence[str]]  # None if they are not known.


class Difference(Record):
    step: int
    kind: str  # A field of `Observed`.
    now: Sequence[str] = ()
    was: Sequence[str] = ()

    def describe(self) -> List[str]:
        sides = (("-", self.was), ("+", self.now))
        return [f"step {self.step}, {self.kind}: {sign} {line}" for sign, lines in sides for line in lines]


class StepOutcome(NamedTuple):
    number: int
    tool: str
    what: str
    verdict: Verdict
    claim: Optional[Json] = None  # As the file has it.
    code: str = ""  # Why it could not be judged.
    candidates: Sequence[Candidate] = ()  # The best is first.
    calls: Sequence[ListedRequest] = ()
    seconds: float = 0.0
    picture: Optional[bytes] = None
    writes: Sequence[Request] = ()  # Its first-party ones.
    shown: str = ""  # All that it showed, if its writes are to be tried. No report has this.
    says: str = ""  # The step and its claim, in plain words.
    observed: Optional[Observed] = None
    page_status: Optional[int] = None
    # Of a step that did not pass:
    exhibits: Sequence[Exhibit] = ()
    console_lines: Sequence[str] = ()
    server_lines: Sequence[str] = ()

    def masked(self, mask: Mask) -> "StepOutcome":
        """Return it with no secret in what came from the app, nor in what it quotes of the flow's file."""
        return self._replace(
            what=mask(self.what),
            says=mask(self.says),
            exhibits=[exhibit.masked(mask) for exhibit in self.exhibits],
            claim=map_text(self.claim, lambda text, key: text if key in FORMAT_KEYS else mask(text)),
            verdict=self.verdict.masked(mask),
            candidates=[candidate.masked(mask) for candidate in self.candidates],
            calls=[call.masked(mask) for call in self.calls],
            console_lines=[*map(mask, self.console_lines)],
            server_lines=[*map(mask, self.server_lines)],
        )

    def describe(self) -> str:
        return f"step {self.number}, {self.what}: {self.verdict.reason}"


class FlowOutcome(NamedTuple):
    name: str
    file: Optional[str]
    verified: str
    because: str
    code: str = ""
    steps: Sequence[StepOutcome] = ()
    unreached: Sequence[str] = ()
    seconds: float = 0.0
    setup_state: Optional[SetupState] = None
    is_trial: bool = False
    unrestored: Sequence[str] = ()  # Of the storage state.
    lost_its_login: bool = False  # It seems to have failed for that, before it had stored anything.
    change: str = ""  # Against the app as it was: fixed, held, broke, still_broken or unknown.
    on_base: str = ""  # Why it did not pass there.
    differences: Sequence[Difference] = ()

    @classmethod
    def unplayed(cls, entry: Entry, error: ReticleError) -> "FlowOutcome":
        return cls(entry.name, entry.file, UNKNOWN, error.message, error.code)

    def masked(self, mask: Mask) -> "FlowOutcome":
        """Return it as every report and reply may show it."""
        return self._replace(
            because=mask(self.because),
            steps=[step.masked(mask) for step in self.steps],
            unreached=[mask(step) for step in self.unreached],
        )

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
    coverage: Optional[Coverage] = None
    passed_over: Sequence[str] = ()  # The files among the flows that are none.

    @property
    def unrestored(self) -> List[str]:
        return list(dict.fromkeys(note for flow in self.flows for note in flow.unrestored))

    def having(self, verified: str) -> List[FlowOutcome]:
        return [flow for flow in self.flows if flow.verified == verified]

    @property
    def verified(self) -> str:
        if self.having(NO):
            return NO
        has_gaps = self.having(UNKNOWN) or self.missed or self.is_unmeasured or self.is_uncompared
        return YES if self.flows and not has_gaps else UNKNOWN

    @property
    def missed(self) -> Sequence[str]:
        return self.coverage.missed if self.coverage else ()

    @property
    def is_uncompared(self) -> bool:
        return any(flow.change == UNKNOWN and flow.verified == YES for flow in self.flows)

    @property
    def is_unmeasured(self) -> bool:
        """Whether code has changed, and none of it was measured."""
        return bool(self.coverage and self.coverage.unmeasured and not self.coverage.ran and not self.missed)

    @property
    def because(self) -> str:
        if not self.flows:
            return f"nothing to verify: {FOLDER} has no flows. Record one with reticle_record and reticle_flow_save"
        trials = sum(flow.is_trial for flow in self.flows)
        kinds = {"flow": len(self.flows) - trials, "trial": trials}
        total = " and ".join(f"{count} {noun}{'s' if count > 1 else ''}" for noun, count in kinds.items() if count)
        ends = {"passed": self.having(YES), "failed": self.having(NO), "not proved": self.having(UNKNOWN)}
        parts = [f"{total}: " + ", ".join(f"{len(flows)} {word}" for word, flows in ends.items() if flows)]
        if self.is_uncompared:
            parts.append("the base gave no verdict")
        if self.is_unmeasured:
            parts.append("none of the changed lines was measured")
        if self.missed:
            parts.append("some changed lines did not run")
        return "; ".join(parts)
