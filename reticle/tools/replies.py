"""What a tool may return or raise."""

from typing import NamedTuple, Union

from reticle.base.errors import ReticleError
from reticle.base.record import Record
from reticle.base.schema import Json
from reticle.model.result import Result


class Picture(NamedTuple):
    """A result with an image beside it."""

    result: Json
    data: bytes
    mime_type: str


Reply = Union[Json, Record, Picture]


class StepFailed(ReticleError):
    """An error in one step of several."""

    def __init__(self, error: ReticleError, step: int, total: int) -> None:
        super().__init__(error.code, f"step {step} of {total}: {error.message}")
        self.step = step


def of_result(result: Result) -> Json:
    """Return the reply for an action or a claim."""
    if result.verdict:
        return {**result.verdict.to_json(), "since": result.since}
    return {"ok": True, **(result.effects.to_json() if result.effects else {}), **result.to_json()}
