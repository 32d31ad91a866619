"""Several calls in one request."""

from typing import Any, List, Sequence

from reticle.model.network.traffic import Answer


def members(value: Any) -> List[Any]:
    """Return the members of a batch. A single call is a batch of one."""
    return value if isinstance(value, list) else [value]


def joined(answers: Sequence[Answer]) -> Answer:
    """Return the answer of the call that went worst, with the places of all that failed."""
    failed = [place for place, answer in enumerate(answers) if answer.is_error]
    worst = max(answers, key=lambda answer: (answer.is_error, answer.status or 0, answer.remark), default=Answer())
    return worst._replace(failed_calls=failed) if failed else worst
