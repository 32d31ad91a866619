"""Has a Python server note the lines that it runs, and reads them back. `tracer/python/coverage.py` does the noting."""

import contextlib
import os
from typing import Dict, List, Sequence, Tuple

from reticle.app.output.spool import Run
from reticle.model.coverage import Version


def recorder_variables(run: Run) -> Dict[str, str]:
    """Return the environment variables that turn the recorder on, and make the file that it writes to."""
    with contextlib.suppress(OSError):
        (run.path / "lines").touch(0o600)
    return {"RETICLE_LINES_FILE": str(run.path / "lines"), "RETICLE_LINES_OF": run.project}


def versions_in(runs: Sequence[Run]) -> Dict[str, List[Version]]:
    """By the real path of each file."""
    texts: Dict[str, Tuple[str, str]] = {}
    ran: Dict[str, List[int]] = {}
    runnable: Dict[str, List[int]] = {}
    for run in runs:
        with contextlib.suppress(OSError):
            for record in os.fsdecode((run.path / "lines").read_bytes()).split("\n")[:-1]:
                version, *rest = record.split(" ", 2)
                if len(rest) == 2:
                    texts[version] = rest[0], rest[1]
                elif rest and rest[0].isdecimal():
                    ran.setdefault(version, []).append(int(rest[0]))
                elif rest and rest[0].startswith("="):
                    runnable[version] = _numbers_in(rest[0][1:])
    found: Dict[str, List[Version]] = {}
    for version, (sums, path) in texts.items():
        hit = ran.get(version, [])
        missed = sorted(set(runnable.get(version, ())).difference(hit))
        found.setdefault(path, []).append(Version(_numbers_in(sums), hit, missed))
    return found


def _numbers_in(text: str) -> List[int]:
    return [int(each) for each in text.split(",") if each.isdecimal()]
