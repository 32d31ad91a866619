"""The test's end of planted/sitecustomize.py, for tests of the link that need no browser."""

import json
import os
from pathlib import Path

from tests.support.waiting import until


class Rig:
    def __init__(self, sandbox):
        self._folder = sandbox.root / "rig"
        self._folder.mkdir()
        self._env = sandbox.env
        paths = [str(Path(__file__).with_name("planted")), sandbox.env.get("PYTHONPATH")]
        sandbox.env.update(RIG_FOLDER=str(self._folder), PYTHONPATH=os.pathsep.join(filter(None, paths)))

    def shorten(self, module, **seconds):
        """Set a module's constants in the processes that start from now on, so that a test need not sit a wait out."""
        self._env["RIG_CONSTANTS"] = json.dumps({f"reticle.{module}": seconds})

    def starts(self, name="call"):
        """Count how often a call has begun to run."""
        return len(self._lines(f"{name}.started"))

    def wait_for_start(self, name="call", times=1):
        until(lambda: self.starts(name) >= times, f"start {times} of {name}")

    def release(self, name="call"):
        (self._folder / f"{name}.go").touch()

    def wait_for_kill(self, name="call"):
        until((self._folder / f"{name}.killed").exists, f"the end of {name}")

    def forget_calls(self):
        """Let the next test on the same daemon use the same names."""
        for path in self._folder.glob("*.*"):
            path.unlink()

    def joins(self):
        """Return the settings of each connection so far, with `resumed`."""
        return [json.loads(line) for line in self._lines("joins")]

    def _lines(self, name):
        path = self._folder / name
        return path.read_text().splitlines() if path.exists() else []
