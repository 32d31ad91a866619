"""A workspace's recordings. Tools run commands through here."""

import contextlib
from collections import OrderedDict
from typing import Callable, Dict, List, NamedTuple, Optional, TypeVar

from reticle.base.errors import ReticleError
from reticle.base.schema import brief
from reticle.engine.command import Command, Context
from reticle.engine.commands.act import Act
from reticle.engine.commands.assertion import Assert
from reticle.engine.commands.navigate import Loaded, Navigate
from reticle.engine.commands.scroll import ScrollTo
from reticle.flows.record.actions import RecordedAction, stored_timeout
from reticle.flows.record.anchors import Namer
from reticle.flows.record.recording import Recording
from reticle.model.result import Result
from reticle.page.page import Page
from reticle.verdict.claims.visibility import ScreenPredicate

MAX_RECORDINGS = 32
_R = TypeVar("_R", bound=Result)


class _Slot(NamedTuple):
    owner: Optional["Recorder"]  # None once the connection that started it has ended.
    name: str


class Recordings:
    """A workspace's recordings. The one that was started last is last."""

    def __init__(self) -> None:
        self.by_slot: OrderedDict[_Slot, Recording] = OrderedDict()
        self.variables: Dict[str, str] = {}  # The secrets that saved flows were given variables for.
        self._implicit: List[Recording] = []

    def implicit(self, page: Page) -> Optional[Recording]:
        """Return the steps since the last navigation of a page, or of the page that opened it."""
        return next((recording for recording in self._implicit if recording.has(page)), None)

    def begin_implicit(self, page: Page) -> Recording:
        recording = Recording(page.id, is_implicit=True)
        recording.follows(page)
        self._implicit = [recording, *(other for other in self._implicit if other.is_open_beside(page))]
        return recording

    def make_room(self) -> None:
        if len(self.by_slot) >= MAX_RECORDINGS:
            stopped = [slot for slot, recording in self.by_slot.items() if not recording.is_running]
            if not stopped:
                raise ReticleError("too_many_recordings", f"{MAX_RECORDINGS} recordings are running. Stop one.")
            del self.by_slot[stopped[0]]


class Recorder:
    """One agent's recordings. While it has started none, it goes on with those whose agent has gone."""

    def __init__(self, recordings: Recordings, may_stop_any: bool = False) -> None:
        """With `may_stop_any` it can stop and save another agent's recording, though it adds nothing to one."""
        self._all = recordings
        self._may_stop_any = may_stop_any

    def start(self, name: str, session_id: Optional[str]) -> bool:
        """Return whether a running recording of that name was begun anew."""
        replaced = self._all.by_slot.pop(_Slot(self, name), None) or self._all.by_slot.pop(_Slot(None, name), None)
        self._all.make_room()
        self._all.by_slot[_Slot(self, name)] = Recording(session_id)
        return replaced is not None and replaced.is_running

    def leave(self) -> None:
        """Give up its recordings. They stay for `reticle call`, or for an editor that connects again."""
        slots = [
            (slot._replace(owner=None) if slot.owner is self else slot, recording)
            for slot, recording in self._all.by_slot.items()
        ]
        self._all.by_slot = OrderedDict(slots)

    @property
    def variables(self) -> Dict[str, str]:
        return self._all.variables

    def to_save(self, flow_name: str, page: Callable[[], Page]) -> Recording:
        """Return the recording of that name, or else the last. With none unsaved, the page's latest steps."""
        named = self._named()
        last = named.get(flow_name) or next(reversed(named.values()), None)
        if last is None or last.saved_at:
            with contextlib.suppress(ReticleError):
                latest = self._all.implicit(page())
                if latest and latest.steps and latest.added_at > (last.saved_at if last else 0):
                    return latest
        return self.stop(flow_name if flow_name in named else None)

    def stop(self, name: Optional[str]) -> Recording:
        """Stop a recording and return it. With no name, that is the one that was started last."""
        named = self._named()
        found = named.get(name or next(reversed(named), ""))
        if found is None:
            there = f"There are: {', '.join(named)}." if named else "Navigate, act and claim first."
            asked = f" {brief(name)}" if name else ""
            raise ReticleError("no_recording", f"there is no recording{asked}; none outlives its daemon. {there}")
        found.stop()
        return found

    def run(self, command: Command, how: Callable[[Context], _R], context: Context) -> _R:
        """Run a command, and add it to the recordings that follow its page."""
        page = context.page
        if isinstance(command, Navigate):  # A recording is not tied to a page that turns out to be dead.
            result = how(context)
            status = result.status if isinstance(result, Loaded) and (result.status or 0) >= 400 else None
            if command.url and not page.is_popup:
                self._all.begin_implicit(page)
            for recording in self._following(page, is_opening=bool(command.url)):
                recording.add(page, command.replace(status=status), result)
            return result
        following = self._following(page)
        namer = Namer(page, following[0].met, context.deadline)
        try:
            action = RecordedAction(command, namer, following, context) if isinstance(command, Act) else None
            stored = command if action else _without_refs(command, namer)
        except ReticleError:
            if not following[0].is_implicit:
                raise
            following[0].warn(f"a step after step {len(following[0].steps)} is left out: its ref could not be named")
            return how(context)
        if action:
            return action.run(how)
        result = how(context)
        for recording in following:
            recording.add(page, stored, result)
        return result

    def leave_out(self, page: Page, tool: str, held: str) -> None:
        for recording in self._following(page):
            recording.warn(f"{tool} is left out: a flow holds no {held}")

    def note_late_fault(self, page: Page, action: int, because: str) -> None:
        for recording in filter(None, [*(self._all.by_slot[slot] for slot in self._slots()), self._all.implicit(page)]):
            recording.note_late_fault(page, action, because)

    def _following(self, page: Page, is_opening: bool = False) -> List[Recording]:
        """Return those that follow a page. Its implicit one is last."""
        started = [self._all.by_slot[slot] for slot in self._slots()]
        following = [recording for recording in started if recording.is_running and recording.follows(page, is_opening)]
        return [*following, self._all.implicit(page) or self._all.begin_implicit(page)]

    def _slots(self) -> List[_Slot]:
        own = [slot for slot in self._all.by_slot if slot.owner is self]
        return own or [slot for slot in self._all.by_slot if slot.owner is None]

    def _named(self) -> "OrderedDict[str, Recording]":
        named: OrderedDict[str, Recording] = OrderedDict()
        others = list(self._all.by_slot) if self._may_stop_any else []
        for slot in [*others, *self._slots()]:
            named[slot.name] = self._all.by_slot[slot]
            named.move_to_end(slot.name)
        return named


def _without_refs(command: Command, namer: Namer) -> Command:
    if isinstance(command, ScrollTo):
        return command.replace(target=namer.target(command.target), container=namer.scope(command.container))
    if isinstance(command, Assert):
        # A replay that waited for something on the screen to be absent would see an error message out.
        is_denial = any(isinstance(leaf, ScreenPredicate) for leaf in command.predicate.denials())
        timeout_ms = 0 if is_denial and not command.timeout_ms else stored_timeout(command.timeout_ms)
        return command.replace(predicate=namer.claim(command.predicate), timeout_ms=timeout_ms)
    return command
