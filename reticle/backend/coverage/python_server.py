"""Has a Python server note the lines that it runs, and reads them back. `tracer/python/coverage.py` does the noting."""

import contextlib
import os
from typing import Dict, Iterator, List, Sequence, Tuple

from reticle.backend.coverage.tail import Tail
from reticle.backend.logs.runs import Run
from reticle.model.coverage import Source, Tick, Version
from reticle.sources.paths import repository_of


def recorder_variables(run: Run) -> Dict[str, str]:
    """Return the environment variables that turn the recorder on, and make the file that it writes to."""
    with contextlib.suppress(OSError):
        (run.path / "lines").touch(0o600)
    return {"RETICLE_LINES_FILE": str(run.path / "lines"), "RETICLE_LINES_OF": repository_of(run.project)}


class PythonLines:
    """Reads one run's files as they grow. A source's `file` is its real path."""

    def __init__(self, run: Run) -> None:
        self._first, self._again = Tail(run.path / "lines"), Tail(run.path / "lines-again")
        self.sources: Dict[str, Source] = {}

    def read(self, again_too: bool = True) -> Iterator[Tick]:
        again = self._again.read() if again_too else []  # First, so that each of its sources is in the other.
        for record in map(os.fsdecode, [*self._first.read(), *again]):
            with contextlib.suppress(ValueError, KeyError):  # A full disk leaves half a line.
                kind, version, first, rest = record.split(" ", 3)
                if kind == "source":
                    runnable, path = rest.split(" ", 1)
                    self.sources[version] = Source(path, _numbers_in(first), _numbers_in(runnable))
                else:
                    lines = _numbers_in(rest)
                    yield Tick(
                        float(first), self.sources[version], lines, at_startup=lines if kind == "startup" else ()
                    )


def versions_in(runs: Sequence[Run]) -> Dict[str, List[Version]]:
    """Return all that has run, by the real path of each file."""
    ran: Dict[str, Tuple[Source, List[int]]] = {}
    for run in runs:
        for tick in PythonLines(run).read(again_too=False):
            ran.setdefault(tick.source.id, (tick.source, []))[1].extend(tick.ran)
    found: Dict[str, List[Version]] = {}
    for source, lines in ran.values():
        found.setdefault(source.file, []).append(source.version(lines))
    return found


def _numbers_in(text: str) -> List[int]:
    return [int(number) for number in text.split(",") if number]
