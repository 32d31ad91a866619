"""Runs the user's command that puts the app's data back."""

import contextlib
import os
import subprocess
import tempfile

import psutil

from reticle.base.errors import ReticleError
from reticle.redact import Redactor
from reticle.settings import Settings, is_private_variable

SECONDS = 120
_LAST_LINES = 10
_LAST_BYTES = 64 * 1024


def run(command: str, url: str, settings: Settings, seconds: float = SECONDS) -> None:
    """Raise if it fails or hangs. It is told which app is next in RETICLE_URL, and gets none of reticle's secrets."""
    environment = {name: value for name, value in os.environ.items() if not is_private_variable(name)}
    # A file, as a server that it starts would hold a pipe open.
    with tempfile.TemporaryFile() as output:
        child = subprocess.Popen(
            command,
            shell=True,
            cwd=settings.project,
            env={**environment, "RETICLE_URL": url},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
        )
        try:
            trouble = f"exited with {child.returncode}" if child.wait(seconds) else ""
        except subprocess.TimeoutExpired:
            trouble = f"did not end in {seconds:.0f} s"
        finally:
            _end(child)
        output.seek(max(0, output.seek(0, os.SEEK_END) - _LAST_BYTES))
        printed = output.read().decode("utf-8", "replace")
    if trouble:
        redactor = Redactor()
        for secret in settings.secrets.values():
            redactor.learn(secret)
        lines = "\n".join(redactor.text(printed).splitlines()[-_LAST_LINES:])
        raise ReticleError(
            "reset_failed", f"the reset command {trouble}." + (f" Its last lines:\n{lines}" if lines else "")
        )


def _end(child: "subprocess.Popen[bytes]") -> None:
    """End a command that is still running, and all that it has started."""
    if child.poll() is None:
        with contextlib.suppress(psutil.Error):
            for process in psutil.Process(child.pid).children(recursive=True):
                with contextlib.suppress(psutil.Error):
                    process.kill()
        child.kill()
        child.wait()
