"""A workspace's recordings. Tools run commands through here, which costs nothing while none is running."""

from collections import OrderedDict
from typing import Callable, List, Optional, TypeVar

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
from reticle.verdict.bases import ScreenPredicate

MAX_RECORDINGS = 32
_R = TypeVar("_R", bound=Result)


class Recorder:
    def __init__(self) -> None:
        self._recordings: OrderedDict[str, Recording] = OrderedDict()

    def start(self, name: str, session_id: Optional[str]) -> bool:
        """Say whether a running recording of that name was begun anew."""
        replaced = self._recordings.pop(name, None)
        if len(self._recordings) >= MAX_RECORDINGS:
            stopped = [key for key, each in self._recordings.items() if not each.is_running]
            if not stopped:
                raise ReticleError("too_many_recordings", f"{MAX_RECORDINGS} recordings are running. Stop one.")
            del self._recordings[stopped[0]]
        self._recordings[name] = Recording(session_id)
        return replaced is not None and replaced.is_running

    def __contains__(self, name: str) -> bool:
        return name in self._recordings

    def stop(self, name: Optional[str]) -> Recording:
        """With no name, the one that was started last."""
        found = self._recordings.get(name or next(reversed(self._recordings), ""))
        if found is None:
            there = (
                f"There are: {', '.join(self._recordings)}." if self._recordings else "Start one with reticle_record."
            )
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

    def _following(self, page: Page) -> List[Recording]:
        return [each for each in self._recordings.values() if each.is_running and each.follows(page)]


def _without_refs(command: Command, namer: Namer) -> Command:
    if isinstance(command, ScrollTo):
        return command.replace(target=namer.target(command.target), container=namer.selector(command.container))
    if isinstance(command, Assert):
        # A replay that waited for something on the screen to be absent would see an error message out.
        is_denial = any(isinstance(leaf, ScreenPredicate) for leaf in command.predicate.denials())
        timeout_ms = 0 if is_denial and not command.timeout_ms else stored_timeout(command.timeout_ms)
        return command.replace(predicate=namer.claim(command.predicate), timeout_ms=timeout_ms)
    return command
