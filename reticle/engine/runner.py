"""Takes steps in a row. A sequence and a replay both go through here, so the same steps get the same verdict."""

from typing import List, NamedTuple, Optional

from reticle.engine.command import Command, Context
from reticle.engine.commands.act import Act
from reticle.engine.commands.assertion import Assert
from reticle.model.event import Message, Outgoing
from reticle.model.result import Result
from reticle.page.page import Page
from reticle.verdict.facts.writes import was_retried


class Failure(NamedTuple):
    number: int
    result: Result


class _Held(NamedTuple):
    failure: Failure
    page: Page
    write: Outgoing


class Runner:
    """Remembers a write that fails in a step with no claim. That step fails unless a later one retries the write."""

    def __init__(self) -> None:
        self._held: List[_Held] = []

    def take(self, number: int, command: Command, context: Context, following: Optional[Command] = None) -> Result:
        """Take one step, and return its result.

        `following` is the next step, if it is on the same page and its claim reaches back to this one.
        """
        is_unclaimed = isinstance(command, Act) and command.claim is None
        # A claim that follows answers for this action's own work, and may expect a failure in it.
        result = command.run(context) if is_unclaimed and isinstance(following, Assert) else command.verify(context)
        if is_unclaimed and result.failed and result.faulty_writes:
            self._held += [_Held(Failure(number, result), context.page, write) for write in result.faulty_writes]
            return result.replace(verdict=None)
        return result

    @property
    def held(self) -> Optional[Failure]:
        """The first step whose write no retry has put right so far."""
        for failure, page, write in self._held:
            later = [*page.requests.since(write.cursor), *page.journal.events_of(Message, write.cursor)]
            if not was_retried(write, later):
                return failure
        return None
