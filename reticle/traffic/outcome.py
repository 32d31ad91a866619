"""How a write ended, by its status and its body."""

from enum import Enum

from reticle.model.event import Outgoing
from reticle.model.network.request import Request

_SERVER_ERROR = 500


class Outcome(Enum):
    WORKED = "worked"
    REFUSED = "refused"  # The server turned it down.
    FAILED = "failed"  # The server or the network broke.
    UNKNOWN = "unknown"  # It has not been answered, was called off, or ended unseen.


def outcome_of(write: Outgoing) -> Outcome:
    if isinstance(write, Request) and write.went_wrong:
        if write.error is not None or (write.status or 0) >= _SERVER_ERROR:
            return Outcome.FAILED
        # After "see other", it is the page that follows the write that was not found.
        is_own_status = all(hop.keeps_method or hop.status is None for hop in write.redirects[:1])
        return Outcome.REFUSED if is_own_status else Outcome.UNKNOWN
    if write.answer.is_error:
        return Outcome.FAILED if (write.answer.status or 0) >= _SERVER_ERROR else Outcome.REFUSED
    is_answered = write.status is not None if isinstance(write, Request) else write.ended is not None
    return Outcome.WORKED if is_answered else Outcome.UNKNOWN
