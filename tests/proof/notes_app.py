"""The demo's app in a repository of its own, behind a real editor's connection, with its lines measured."""

import json
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from tests.backend.test_coverage import git
from tests.support.driving import Driver, text
from tests.support.ports import free_port
from tests.support.sandbox import RETICLE
from tests.support.waiting import until

DEMO = Path(__file__).parents[2] / "demo" / "app"
SAVE = {"role": "button", "name": "Save"}
FIX = "        else:\n            db.commit()", "        db.commit()"


class NotesApp(Driver):
    def __init__(self):
        super().__init__("--coverage")
        self.project, self.url, self._server = self.sandbox.project, "", None
        for name in ("server.py", "index.html"):
            shutil.copy(str(DEMO / name), str(self.project))
        for words in ("init -q", "add .", "commit -qm base"):
            git(self.sandbox, *shlex.split(words))

    def __exit__(self, *failure):
        self._stop_server()
        super().__exit__(*failure)

    def _stop_server(self):
        if self._server:
            self._server.terminate()
            self._server.wait()

    def start(self):
        """Start the server afresh, and open its page."""
        self._stop_server()
        self.sessions()
        port = free_port()
        command = [*RETICLE, "run", "--coverage", "--", sys.executable, "server.py", str(port)]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        self._server = subprocess.Popen(command, cwd=str(self.project), env=self.sandbox.env, **quiet)
        self.url = f"http://127.0.0.1:{port}"
        until(lambda: not self.client.call("reticle_navigate", {"url": self.url})["result"].get("isError"), "the app")

    def edit(self, old, new, file="server.py"):
        path = self.project / file
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new))

    def line_of(self, words, file="server.py"):
        lines = (self.project / file).read_text().splitlines()
        return next(f"{file}:{number}" for number, line in enumerate(lines, 1) if words in line)

    def save(self, note, claim=None, timeout_ms=10_000):
        self.do({"label": "Note"}, "fill", value=note)
        return self.prove(claim or text("Saved"), SAVE, timeout_ms=timeout_ms)

    def standing(self, *flags):
        done = self.sandbox.run("proof", "--json", *flags)
        proof = json.loads(done.stdout)
        assert done.returncode == {"proved": 0, "failing": 1, "unproved": 3}[proof["status"]]
        return proof

    def states(self):
        return [claim["state"] for claim in self.standing()["claims"]]
