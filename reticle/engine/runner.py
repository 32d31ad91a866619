"""Takes steps in a row. A sequence and a replay both go through here, so the same steps get the same verdict."""

from typing import List, NamedTuple, Optional

from reticle.engine import judging
from reticle.engine.command import Command, Context
from reticle.engine.commands.act import Act
from reticle.engine.commands.assertion import Assert
from reticle.model.request import Request
from reticle.model.result import Result
from reticle.model.verdict import NO, Reason, Verdict
from reticle.page.page import Page
from reticle.verdict.writes import purposes
from reticle.verdict.writes.refusals import refusals_among, was_retried

_MAY_BE_RETRIED = ("failed_write", "refused_write")


class Failure(NamedTuple):
    number: int
    result: Result


class _Held(NamedTuple):
    failure: Failure
    page: Page
    write: Request


class Runner:
    """A write that fails in a step with no claim is held against the steps until a later one retries it."""

    def __init__(self) -> None:
        self._held: List[_Held] = []

    def take(self, number: int, command: Command, context: Context, following: Optional[Command] = None) -> Result:
        """`following` is the next step, if it is on the same page and its claim reaches back to this one."""
        is_unclaimed = isinstance(command, Act) and command.claim is None
        # A claim that follows answers for this action's own work, and may expect a failure in it.
        result = command.run(context) if is_unclaimed and isinstance(following, Assert) else command.verify(context)
        verdict = result.verdict
        if (
            is_unclaimed
            and verdict
            and verdict.verified == NO
            and verdict.rule in _MAY_BE_RETRIED
            and result.faulty_writes
        ):
            self._held += [_Held(Failure(number, result), context.page, each) for each in result.faulty_writes]
            return result.replace(verdict=None)
        if isinstance(command, Act) and command.writes and not result.failed:
            return result.replace(verdict=_worked_when_recorded(command, context) or verdict)
        return result

    @property
    def held(self) -> Optional[Failure]:
        """The first step whose write no retry has put right so far."""
        for each in self._held:
            if not was_retried(each.write, each.page.requests.since(each.write.cursor)):
                return each.failure
        return None


def _worked_when_recorded(step: Act, context: Context) -> Optional[Verdict]:
    page, site = context.page, context.page.site
    own = [each for each in page.requests.since(page.window.action) if each.action == page.window.action]
    for refusal in refusals_among(own):
        write = refusal.request
        is_excused = site.ignores(write) or (step.claim and step.claim.expects(write))
        if (step.writes or {}).get(purposes.route_of(write)) and not is_excused:
            fact = f"{refusal.describe(site)}, and it worked when the flow was recorded"
            reason = Reason(fact, advice='if that is meant, take it out of the step\'s "writes"')
            return judging.located(Verdict(NO, reason, stack=write.stack), context)
    return None
