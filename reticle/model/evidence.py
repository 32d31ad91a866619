"""All that the judge is given. It holds what was seen, and says what was not."""

from typing import Any, FrozenSet, List, Mapping, NamedTuple, Optional, Sequence, Type, TypeVar

from reticle.model.event import ConsoleLine, Event
from reticle.model.network.request import Request
from reticle.model.network.site import Site
from reticle.model.screen.appearance import Appearance, MatchDetails
from reticle.model.screen.build_error import BuildError
from reticle.model.server import ServerLine
from reticle.model.steps.emulation import Emulation
from reticle.model.steps.value_source import ResolvedValue
from reticle.model.trace import Trace

_E = TypeVar("_E", bound=Event)


class Gap(NamedTuple):
    """Events that were dropped, the last of them at `cursor`. An empty `kind` or `severity` could have been any."""

    kind: str
    severity: str
    cursor: int
    action: Optional[int]
    why: str = ""  # If they were never visible, rather than dropped.


class Work(NamedTuple):
    """Own work that has not ended.

    `kind` is request, stream (a body that is still arriving), timer, task, server or linger. A linger is waited for,
    but does not count as unfinished if it outlasts the timeout.
    """

    kind: str
    what: str
    request: Optional[Request] = None


class Input(NamedTuple):
    """What the judge needs to know of the action itself."""

    kind: str = ""
    is_edit: bool = False
    may_differ: bool = False  # It was synthetic, and of a kind for which that may not do what real input does.
    is_step: bool = False  # It is one of several, and need not have a claim.
    mishap: str = ""  # What went wrong with the input itself. The app is then not blamed for a failed claim.
    closed_its_tab: bool = False  # It was made in a popup, which has closed.


class Evidence(NamedTuple):
    site: Site
    since: int
    watched_since: int = 0  # The cursor at which this page began to be watched.
    action: Optional[int] = None  # The action whose own work is waited for and must not have failed.
    acted: bool = False  # Whether the claim came with that action.
    reported_until: int = 0  # Failures up to this cursor have been given in a verdict already.
    input: Input = Input()
    typed: Sequence[str] = ()  # What was typed on the page, up to and with the action.
    recorded: Mapping[str, bool] = {}  # On replay, whether each of the step's writes worked when it was recorded.
    recorded_rows: Mapping[str, Mapping[str, int]] = {}  # The rows that the step wrote when it was recorded.
    recorded_typed_into: Sequence[str] = ()  # The tables that got typed text then.
    newly_invalid: Sequence[str] = ()  # The fields that have been marked invalid since the action began.
    events: Sequence[Event] = ()
    requests: Sequence[Request] = ()
    documents: Sequence[Request] = ()  # Those of the requests that load the page itself.
    trace: Trace = Trace()
    server_lines: Sequence[ServerLine] = ()  # Read only for a claim about them.
    why_no_server_lines: str = ""
    gaps: Sequence[Gap] = ()
    # By the number of each predicate, which alone knows the type of its reading.
    readings: Mapping[int, Any] = {}
    before: Mapping[int, Any] = {}
    data: Mapping[int, ResolvedValue] = {}  # What a predicate's `$from` comes to, now and before the action.
    data_before: Mapping[int, ResolvedValue] = {}
    seen: FrozenSet[int] = frozenset()  # The predicates that showed at some time.
    # The next two are read only if a write did not go well, or something that showed has gone.
    match_details: Mapping[int, MatchDetails] = {}
    newly_shown: Sequence[Appearance] = ()  # What an action with no claim has shown.
    pending: Sequence[Work] = ()
    more_to_come: bool = False  # A long timer or a poll of the action's will run before the timeout.
    build_error: Optional[BuildError] = None
    unreadable_frames: Sequence[str] = ()  # The frames that could not be read.
    unavailable: str = ""  # Why the page gave no evidence at all, such as that its browser died.
    throttled: bool = False
    emulation: Emulation = Emulation()
    cut_short_at: Optional[float] = None  # The seconds that the wait may last, if more were asked for.

    def of(self, kind: Type[_E]) -> List[_E]:
        return [event for event in self.events if isinstance(event, kind)]

    def window(self, entries: Sequence[_E], since: Optional[int] = None, own_only: bool = False) -> List[_E]:
        """Return the entries that a predicate counts. `since` is its own cursor, if it has one."""
        if own_only and self.acted and since is None:
            return self.own(entries)
        return [entry for entry in entries if entry.cursor > (self.since if since is None else since)]

    def own(self, entries: Sequence[_E]) -> List[_E]:
        return [entry for entry in entries if self.action is not None and entry.action == self.action]

    @property
    def own_gaps(self) -> List[Gap]:
        return [gap for gap in self.gaps if gap.action == self.action]

    @property
    def unfinished(self) -> List[Work]:
        return [work for work in self.pending if work.kind != "linger"]

    def may_be_caught(self, error: ConsoleLine) -> bool:
        """Return whether it is a rejection that work which has yet to run could still catch."""
        return error.rejection is not None and bool(self.unfinished)
