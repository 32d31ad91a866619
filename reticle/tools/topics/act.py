"""Tools that act on the page."""

from typing import Any, List, Sequence

from reticle.base.errors import ReticleError
from reticle.base.record import Record, key
from reticle.base.schema import non_empty, refuse
from reticle.engine import late
from reticle.engine.command import Context
from reticle.engine.commands.act import Act
from reticle.engine.commands.request import SendRequest
from reticle.tools import sequences
from reticle.tools.registry import Call, NoArgs, tool
from reticle.tools.replies import Reply, of_result

MAX_STEPS = 100


@tool(omit=("until", "timeout_ms"))
def act(call: Call, args: Act) -> Reply:
    """Act on a ref or target with real input, and see what that caused.

    No verdict. args: fill, select {value}; type, press, paste {text}; click {button, modifiers, x, y};
    upload {path}; drag {toRef} or, as wheel, {dx, dy}; any {dialog: "accept", stay}.
    """
    return of_result(call.run(args, args.run))


@tool()
def act_and_wait(call: Call, args: Act) -> Reply:
    """Act as reticle_act does, wait for the work that it set off, and judge the claim in `until`.

    Gives verified yes, no or unknown, with the reason and the file:line to fix.
    A failed or ignored write, or an uncaught error, makes it no. Name a refusal that you expect: net with its status.
    """
    return of_result(call.run(args, args.prove))


@tool(listed=False)
def step(call: Call, args: Act) -> Reply:
    """Act as reticle_act_and_wait does, for a test. With no claim, it is no just where a step of a sequence fails."""
    return of_result(call.run(args, args.prove_as_step))


@tool(listed=False)
def request(call: Call, args: SendRequest) -> Reply:
    """Send a request from the page, with its cookies and CSRF token, and judge the claim in `until`.

    It proves what the server refuses to a user who has no button for it. It goes only to the app's own site.
    """
    return of_result(call.run(args, args.prove))


@tool(listed=False)
def drain(call: Call, args: NoArgs) -> Reply:
    """Run the timers that actions left behind, as the end of a replay does, and give their faults under `late`."""
    context = Context(call.page(), call.deadline)
    faults = late.drain(context).faults
    if context.page.frozen_at is None:  # Running a timer early stops the clock, and the page may be used again.
        context.page.frames.survey("resetClock", {}, call.deadline)
    return {"ok": True, **non_empty(late=[fault.to_json() for fault in faults])}


def _parse_steps(given: List[Any], _where: str) -> List[Act]:
    if not 0 < len(given) <= MAX_STEPS:
        raise refuse(f'"steps" must have from 1 to {MAX_STEPS} steps, not {len(given)}.')
    steps = []
    for number, fields in enumerate(given, 1):
        try:
            steps.append(Act.parse(fields, "the step", Act.flow_only))
        except ReticleError as error:
            raise ReticleError(error.code, f"step {number}: {error.message} No step was taken.") from None
    return steps


class SequenceArgs(Record):
    steps: Sequence[Act] = key(
        doc="Each has the arguments of reticle_act_and_wait; until is optional.", parse=_parse_steps
    )


@tool()
def act_sequence(call: Call, args: SequenceArgs) -> Reply:
    """Take several steps in one call, such as filling and sending a form.

    Stops at the first failure, and says which.
    """
    return sequences.run(call, args.steps)
