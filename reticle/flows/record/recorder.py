"""A workspace's recordings. Tools run commands through here, which costs nothing while none is running."""

from collections import OrderedDict
from typing import Callable, List, NamedTuple, Optional, TypeVar

from reticle.engine.command import Command, Context
from reticle.engine.commands.act import Act
from reticle.engine.commands.assertion import Assert
from reticle.engine.commands.navigate import Loaded, Navigate
from reticle.engine.commands.scroll import ScrollTo
from reticle.errors import ReticleError
from reticle.flows.record.actions import RecordedAction, stored_timeout
from reticle.flows.record.anchors import Namer
from reticle.flows.record.recording import Recording
from reticle.model.result import Result
from reticle.page.page import Page
from reticle.schema import brief
from reticle.verdict.sight import ScreenPredicate

MAX_RECORDINGS = 32
_R = TypeVar("_R", bound=Result)


class _Slot(NamedTuple):
    owner: Optional["Recorder"]  # None once the connection that started it has ended.
    name: str


class Recordings:
    """A workspace's recordings. The one that was started last is last."""

    def __init__(self) -> None:
        self.by_slot: OrderedDict[_Slot, Recording] = OrderedDict()

    def make_room(self) -> None:
        if len(self.by_slot) >= MAX_RECORDINGS:
            stopped = [slot for slot, each in self.by_slot.items() if not each.is_running]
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
        """Say whether a running recording of that name was begun anew."""
        replaced = self._all.by_slot.pop(_Slot(self, name), None) or self._all.by_slot.pop(_Slot(None, name), None)
        self._all.make_room()
        self._all.by_slot[_Slot(self, name)] = Recording(session_id)
        return replaced is not None and replaced.is_running

    def leave(self) -> None:
        """Its recordings outlive the connection, for `reticle call` or an editor that connects again."""
        slots = [
            (slot._replace(owner=None) if slot.owner is self else slot, it) for slot, it in self._all.by_slot.items()
        ]
        self._all.by_slot = OrderedDict(slots)

    def __contains__(self, name: str) -> bool:
        return name in self._named()

    def stop(self, name: Optional[str]) -> Recording:
        """With no name, the one that was started last."""
        named = self._named()
        found = named.get(name or next(reversed(named), ""))
        if found is None:
            there = f"There are: {', '.join(named)}." if named else "Start one with reticle_record."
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
            for recording in self._following(page):
                recording.add(page, command.replace(status=status), result)
            return result
        following = self._following(page)
        if not following:
            return how(context)
        namer = Namer(page, following[0].met, context.deadline)
        if isinstance(command, Act):
            return RecordedAction(command, namer, following, context).run(how)
        stored = _without_refs(command, namer)
        result = how(context)
        for recording in following:
            recording.add(page, stored, result)
        return result

    def leave_out(self, page: Page, tool: str, held: str) -> None:
        for recording in self._following(page):
            recording.warn(f"{tool} is left out: a flow holds no {held}")

    def note_late_fault(self, page: Page, action: int, because: str) -> None:
        for slot in self._slots():
            self._all.by_slot[slot].note_late_fault(page, action, because)

    def _following(self, page: Page) -> List[Recording]:
        recordings = [self._all.by_slot[slot] for slot in self._slots()]
        return [recording for recording in recordings if recording.is_running and recording.follows(page)]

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
