"""The error for harm that the app did where no claim was there to say no."""

from typing import Sequence

from reticle.base.errors import ReticleError
from reticle.base.schema import Json
from reticle.base.terminal import printable


class AppFault(ReticleError, AssertionError):
    """A step with no claim had a fault of its own, or an action had one later. To a test runner it is a failure."""


def late_fault(faults: Sequence[Json]) -> AppFault:
    """Return the error for a reply's `late`."""
    lines = [
        f"after {fault['after']}, {fault['because']}" + (f", at {fault['source']}" if fault.get("source") else "")
        for fault in faults
    ]
    return AppFault("late_fault", "\n".join(map(printable, lines)))
