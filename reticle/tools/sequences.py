"""Runs the steps of one call in a row, and sums up their results."""

import functools
from typing import List, Sequence

from reticle.engine import runner
from reticle.engine.commands.act import Act
from reticle.errors import ReticleError
from reticle.model.result import Effects, Result
from reticle.model.verdict import UNKNOWN, YES, Reason, Verdict
from reticle.schema import Json
from reticle.tools.registry import Call
from reticle.tools.replies import Reply, StepFailed

_LEAST_STEP_SECONDS = 4


def run(call: Call, steps: Sequence[Act]) -> Reply:
    results: List[Result] = []
    for number, step in enumerate(steps, 1):
        if call.deadline.left < _LEAST_STEP_SECONDS:
            reason = Reason(f"time ran out before step {number}", advice=f"send steps {number} to {len(steps)} again")
            return _summary(Verdict(UNKNOWN, reason), results, len(steps))
        try:
            result = call.run(step, functools.partial(runner.take, step))
        except ReticleError as error:
            raise StepFailed(error, number, len(steps)) from None
        if result.verdict and result.failed:
            verdict = result.verdict._replace(reason=Reason(f"step {number}: {result.verdict.reason}"))
            return {"since": result.since, **_summary(verdict, results, len(steps)), "step": number}
        results.append(result)
    proofs = [result.verdict.reason for step, result in zip(steps, results) if step.claim and result.verdict]
    if not proofs:
        return {"ok": True, "completed": len(results), **_remarks(results)}
    reason = Reason(f"all {len(proofs)} claims hold; the last: {proofs[-1]}") if proofs[1:] else proofs[0]
    return _summary(Verdict(YES, reason), results, len(steps))


def _summary(verdict: Verdict, completed: List[Result], total: int) -> Json:
    return {**verdict.to_json(), "completed": len(completed), "of": total, **_remarks(completed)}


def _remarks(results: List[Result]) -> Json:
    """What each step caused, if it had no claim, and its notes."""
    told = []
    for number, result in enumerate(results, 1):
        caused = (result.effects or Effects()).replace(signals=(), pending=())
        notes = result.verdict.notes if result.verdict and not result.effects else result.notes
        remark = {**caused.to_json(), **Result(notes=notes).to_json()}
        told += [{"step": number, **remark}] if remark else []
    return {**({"steps": told} if told else {}), **({"since": results[0].since} if results else {})}
