"""`reticle doctor`: a line for each step of a real call, up to the first that fails, and then the last crash."""

import contextlib

from reticle.base.errors import ReticleError
from reticle.cli import usage
from reticle.cli.invocation import Invocation
from reticle.doctor import crashes
from reticle.doctor.checkup import Checkup

# Most errors end with their own fix. These do not, or theirs is meant for an agent.
_FIXES = {
    "bad_driver": "Install the driver again, or name another in RETICLE_DRIVER_PATH.",
    "file_error": "Check that file's permissions, and that its disk has room.",
    "internal": "Run `reticle restart`. If it happens again, report the trace below.",
    "starting": "Run `reticle doctor` again when the machine or the Grid is less busy.",
}


def run(invocation: Invocation) -> int:
    with contextlib.closing(Checkup(invocation.settings)) as checkup:
        healthy = _take_steps(checkup)
    with contextlib.suppress(ReticleError):  # With no port or no state folder there are no logs, and a step said so.
        for line in crashes.describe_last(invocation.port()):
            print(line)
    return usage.EXIT_YES if healthy else usage.EXIT_NO


def _take_steps(checkup: Checkup) -> bool:
    for name, step in checkup.steps():
        try:
            print(f"ok    {name:<9} {step()}")
        except (ReticleError, OSError) as error:
            _report(name, error if isinstance(error, ReticleError) else ReticleError("file_error", str(error)))
            return False
    print("Everything works.")
    return True


def _report(step: str, error: ReticleError) -> None:
    print(f"FAIL  {step:<9} {error.message}")
    if error.code in _FIXES:
        print(f"{'':<15} {_FIXES[error.code]}")
