"""Tools that act on the page."""

from typing import Any, List

from reticle.errors import ReticleError
from reticle.page.steps import CLAIM_KEYS, STEP_KEYS, Step, parse_step
from reticle.schema import Json, Key, check, refuse
from reticle.tools.registry import Call, tool
from reticle.tools.results import StepFailed

_MAX_STEPS = 100
_LEAST_STEP_SECONDS = 4


@tool(STEP_KEYS)
def act(call: Call) -> Json:
    """Act on a ref or target with real input, and see what that caused. No verdict.

    args: fill, select {value}; type, press {text}; click {button, modifiers}; upload {path};
    drag {toRef}; any {dialog: "accept"}.
    """
    return _take(call, parse_step(call.args), judged=False)


@tool({**STEP_KEYS, **CLAIM_KEYS})
def act_and_wait(call: Call) -> Json:
    """Act as reticle_act does, wait for the work that it set off, and judge the claim in `until`.

    Gives verified yes, no or unknown, with the reason and the file:line to fix.
    A failed write or an uncaught error makes it no.
    """
    return _take(call, parse_step(call.args), judged=True)


@tool(
    {
        "steps": Key(
            "array", "Each has the arguments of reticle_act_and_wait; until is optional.", required=True, items="any"
        )
    }
)
def act_sequence(call: Call) -> Json:
    """Take several steps in one call, such as filling and sending a form.

    Stops at the first failure, and says which.
    """
    steps = _parse_steps(call.args["steps"])
    results: List[Json] = []
    for number, step in enumerate(steps, 1):
        if call.deadline.left < _LEAST_STEP_SECONDS:
            return _summary(
                results,
                len(steps),
                "unknown",
                f"time ran out before step {number}; send steps {number} to {len(steps)} again",
            )
        try:
            results.append(_take(call, step, judged=step.claim is not None))
        except ReticleError as error:
            raise StepFailed(
                error.code,
                f"step {number} of {len(steps)}: {error.message}",
                {"step": number, "completed": len(results)},
            ) from None
        if results[-1].get("verified", "yes") != "yes":
            return {
                **results[-1],
                **_summary(
                    results[:-1], len(steps), results[-1]["verified"], f"step {number}: {results[-1]['because']}"
                ),
                "step": number,
            }
    return _conclusion(results)


def _parse_steps(given: List[Any]) -> List[Step]:
    if not 0 < len(given) <= _MAX_STEPS:
        raise refuse(f'"steps" must have from 1 to {_MAX_STEPS} steps, not {len(given)}.')
    steps = []
    for number, fields in enumerate(given, 1):
        try:
            steps.append(parse_step(check(fields, {**STEP_KEYS, **CLAIM_KEYS}, "the step")))
        except ReticleError as error:
            raise ReticleError(error.code, f"step {number}: {error.message} No step was taken.") from None
    return steps


def _conclusion(results: List[Json]) -> Json:
    """Every step was taken. Steps with no claim prove nothing, but what went wrong in them is told."""
    proofs = [result["because"] for result in results if "verified" in result]
    if not proofs:
        return {"ok": True, "completed": len(results), **_remarks(results), "since": results[0]["since"]}
    return _summary(
        results,
        len(results),
        "yes",
        proofs[-1] if len(proofs) == 1 else f"all {len(proofs)} claims hold; the last: {proofs[-1]}",
    )


def _summary(results: List[Json], total: int, verified: str, because: str) -> Json:
    since = {"since": results[0]["since"]} if results else {}
    return {
        "verified": verified,
        "pass": verified == "yes",
        "because": because,
        "completed": len(results),
        "of": total,
        **_remarks(results),
        **since,
    }


def _remarks(results: List[Json]) -> Json:
    told = [
        {
            "step": number,
            **{key: value for key, value in result.items() if key in ("url", "requests", "errors", "notes")},
        }
        for number, result in enumerate(results, 1)
    ]
    return {"steps": [each for each in told if len(each) > 1]} if any(len(each) > 1 for each in told) else {}


def _take(call: Call, step: Step, judged: bool) -> Json:
    from reticle.page import proving

    result = call.caller.workspace.recorder.act(
        call.page(), step, call.deadline, proving.prove if judged else proving.act
    )
    call.caller.lost = ""
    return result
