"""A claim is a tree. Its leaves are predicates, and `verdict.predicates` has a class for each kind."""

from typing import Any, Callable, ClassVar, Iterator, List, NamedTuple, Optional, Sequence, Tuple

from reticle.base.record import Record, internal
from reticle.base.schema import Json
from reticle.model.event import Download, Event
from reticle.model.evidence import Evidence
from reticle.model.network.cookie import Cookie
from reticle.model.network.request import Request
from reticle.model.screen.element import Element
from reticle.model.steps.target import Target
from reticle.model.verdict import Finding


class Claim(Record):
    kind: ClassVar[str]
    may_be_placeholder = True

    since: Optional[int] = None
    parts: Sequence["Claim"] = internal(default=())
    written: Optional[Json] = internal(default=None)  # The whole claim as it was given, which is what a flow keeps.

    def weigh(self, evidence: Evidence, affirmed: bool = True) -> Finding:
        """Return what the evidence says of it. `affirmed` says whether it stands under an even number of `not`s."""
        raise NotImplementedError

    def parse_inner(self, parse_claim: Callable[[Any, str], "Claim"], where: str) -> None:
        """Parse a claim that it holds and that is judged apart from this one, such as on another page."""

    def signed_leaves(self, affirmed: bool = True) -> Iterator[Tuple["Predicate", bool]]:
        for part in self.parts:
            yield from part.signed_leaves(affirmed)

    def leaves(self) -> List["Predicate"]:
        return [leaf for leaf, _ in self.signed_leaves()]

    def denials(self) -> List["Predicate"]:
        """Return the leaves that say that something is not there."""
        return [leaf for leaf, affirmed in self.signed_leaves() if affirmed == leaf.is_negative]

    @property
    def has_alternatives(self) -> bool:
        """Whether it can be met in more than one way."""
        return any(part.has_alternatives for part in self.parts)

    def expects(self, fault: Event) -> bool:
        return any(leaf.expects_fault(fault, affirmed) for leaf, affirmed in self.signed_leaves())

    def to_json(self) -> Json:
        return self.written or {"kind": self.kind, **super().to_json()}


class FrameAnswer(NamedTuple):
    """What one frame's reader said."""

    sent: Json
    is_visible: bool
    element: Callable[[Json], Element]  # Gives an element that the reader described its ref.


class Answers(NamedTuple):
    """What a predicate makes its reading from."""

    frames: Sequence[FrameAnswer]  # The top one is first.
    url: str
    notice: Callable[..., None]  # The page's `Redactor.notice`, for the app's data in a reading.
    cookies: Callable[[], Optional[List[Cookie]]]  # The host's, HttpOnly ones too, if they can be read.


class Predicate(Claim):
    """A leaf. Its docstring is its line in the manual."""

    is_about_time: ClassVar[bool] = False  # Whether running timers and animations early would change what it finds.
    rests_with_page: ClassVar[bool] = False  # Whether what it finds can change only when the page's code runs.

    number: int = internal(default=-1)  # What its readings are filed under.

    def signed_leaves(self, affirmed: bool = True) -> Iterator[Tuple["Predicate", bool]]:
        yield self, affirmed

    def question(self) -> Json:
        """Return what the probe's reader of this kind is given. A `scope` and a `target` in it may hold refs."""
        return {}

    def read(self, answers: Answers) -> Any:
        """Make one reading of the frames' answers."""

    def narrowed(self, before: Any) -> Json:
        """Return what to add to the question, given the reading from before the action."""
        return {}

    def needs_body(self, request: Request) -> bool:
        return False

    def text_sought_in(self, download: Download) -> Optional[str]:
        """Return the text that it looks for in this download, if any."""
        return None

    def expects_fault(self, fault: Event, affirmed: bool) -> bool:
        """Return whether it expects this failed request or uncaught error, which is then no fault."""
        return False

    @property
    def is_negative(self) -> bool:
        return False

    @property
    def targets(self) -> List[Target]:
        """The elements and scopes that it names."""
        return []

    @property
    def extra_ms(self) -> int:
        """Time that it needs beyond the timeout."""
        return 0
