"""Reads back what a Node server ran of its scripts. `tracer/node/coverage/` does the counting."""

import contextlib
import json
from pathlib import Path
from typing import Dict, List, Sequence, Tuple

from reticle.backend.coverage.tail import Tail
from reticle.backend.logs.runs import Run
from reticle.base.schema import Json
from reticle.model.coverage import Script


class NodeScripts:
    """Reads the file of one process or thread as it grows."""

    def __init__(self, path: Path) -> None:
        self._tail = Tail(path)
        self.scripts: Dict[str, Script] = {}
        self._counts: Dict[Tuple[str, int], List[Json]] = {}  # Those that come again are given by their number.

    def read(self) -> List[Script]:
        """Add the new counts to the scripts, and return all of them."""
        for line in self._tail.read():
            with contextlib.suppress(ValueError, KeyError):  # A full disk leaves half a line.
                self._take(json.loads(line))
        return list(self.scripts.values())

    def _take(self, record: Json) -> None:
        if "text" in record:
            units = len(record["text"].encode("utf-16-le", "surrogatepass")) // 2
            script = self.scripts[record["script"]] = Script(record["path"], record["text"], units, record["loadedAt"])
            script.source_map = json.dumps(record["map"]).encode() if "map" in record else None
            return
        key = record["script"], record["number"]
        if "functions" in record:
            self._counts[key] = record["functions"]
        self.scripts[record["script"]].add_counts(self._counts[key], record["at"])


def files_of(run: Run) -> List[Path]:
    return sorted(run.path.glob("lines-node-*"))


def scripts_in(runs: Sequence[Run]) -> List[Script]:
    """Return the scripts of every Node process and thread."""
    return [script for run in runs for path in files_of(run) for script in NodeScripts(path).read()]
