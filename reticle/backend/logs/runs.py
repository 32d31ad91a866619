"""The runs of servers whose output is on disk. Each has a folder in the state folder, with its `run.json`."""

import contextlib
import json
import os
from pathlib import Path
from typing import Dict, List, NamedTuple, Optional

from reticle.base.errors import ReticleError
from reticle.host import home, processes


class Run(NamedTuple):
    id: str
    project: str
    folder: str
    name: str
    writer: processes.Identity
    starter: Optional[processes.Identity]  # Of a run for --app.

    @property
    def path(self) -> Path:
        return runs_folder() / self.id

    @property
    def is_cleared(self) -> bool:
        return (self.path / "cleared").exists()

    @property
    def is_measured(self) -> bool:
        return (self.path / "lines").exists()

    def mark_cleared(self) -> None:
        with contextlib.suppress(OSError):
            (self.path / "cleared").touch(0o600)


def run_ids() -> List[str]:
    try:
        return os.listdir(str(runs_folder()))
    except (OSError, ReticleError):
        return []


def load_run(run_id: str) -> Optional[Run]:
    try:
        return Run(**json.loads((runs_folder() / run_id / "run.json").read_bytes()))
    except (OSError, ValueError, TypeError):
        return None


def runs() -> List[Run]:
    return list(filter(None, map(load_run, run_ids())))


_roots: Dict[Optional[str], Path] = {}


def runs_folder() -> Path:
    chosen = os.environ.get(home.VARIABLE)
    if chosen not in _roots:
        _roots[chosen] = Path(home.state_dir(), "servers")
    return _roots[chosen]
