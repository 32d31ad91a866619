"""Reads back what a Node server ran of its scripts. `tracer/node/coverage/` does the counting."""

import contextlib
import json
from pathlib import Path
from typing import Dict, Iterable, List, Sequence

from reticle.app.output.spool import Run
from reticle.model.coverage import Script


def scripts_in(runs: Sequence[Run]) -> List[Script]:
    """Return the scripts of every Node process and thread. Each has a file of its own."""
    return [script for run in runs for path in sorted(run.path.glob("lines-node-*")) for script in _scripts_in(path)]


def _scripts_in(path: Path) -> Iterable[Script]:
    scripts: Dict[str, Script] = {}
    # The last line may be half written.
    with contextlib.suppress(OSError, ValueError), path.open(encoding="utf-8") as lines:
        for record in map(json.loads, lines):
            if "functions" in record:
                scripts[record["script"]].add_counts(record["functions"])
                continue
            units = len(record["text"].encode("utf-16-le", "surrogatepass")) // 2
            script = scripts[record["script"]] = Script(record["path"], record["text"], units, record["loadedAt"])
            script.source_map = json.dumps(record["map"]).encode() if "map" in record else None
    return scripts.values()
