"""Starting a daemon that outlives its starter. This module loads, and works, before gevent does."""

import contextlib
import json
import os
import sys
from typing import Dict, Mapping, Optional

from reticle.base.errors import ReticleError
from reticle.host import home, system
from reticle.settings import Settings, is_private_variable, to_wire

_STDERR_BYTES = 600
_CONNECT_SECONDS = 0.05


class Child:
    """A daemon that this process started. Its settings go through a pipe: arguments are public."""

    def __init__(self, settings: Settings) -> None:
        self.port = settings.port
        try:
            folder = home.state_dir()
            self._stderr = os.path.join(folder, f"daemon-{settings.port}.stderr")
            with open(self._stderr, "wb") as stderr:
                self._process = system.start_daemon(
                    [sys.executable, "-m", "reticle.daemon", str(settings.port)],
                    stderr=stderr,
                    cwd=folder,  # `-m` imports from here first, so it must not be a cloned repository.
                    env={**_without_secrets(os.environ), home.VARIABLE: folder},
                )
        except OSError as error:
            raise start_failure(settings.port, str(error)) from None
        self.pid = self._process.pid
        assert self._process.stdin is not None
        with contextlib.suppress(OSError), self._process.stdin as stdin:  # An early exit shows in `exit_code`.
            stdin.write(json.dumps(to_wire(settings)).encode())

    def exit_code(self) -> Optional[int]:
        return self._process.poll()

    def end_of_stderr(self) -> str:
        try:
            with open(self._stderr, "rb") as stderr:
                return stderr.read()[-_STDERR_BYTES:].decode(errors="replace").strip()
        except OSError:
            return ""


def start_if_port_is_empty(settings: Settings) -> Optional[Child]:
    try:
        system.connect(settings.port, _CONNECT_SECONDS).close()
    except ConnectionRefusedError:
        return Child(settings)
    except OSError:
        pass
    return None


def start_failure(port: int, cause: str) -> ReticleError:
    return ReticleError(
        "daemon_unavailable",
        f"reticle's daemon could not start on port {port}. Run `reticle serve --foreground` to watch it try, "
        f"or choose another port with --port or RETICLE_PORT. The cause: {cause}",
    )


def _without_secrets(environ: Mapping[str, str]) -> Dict[str, str]:
    """Return the environment less its secrets.

    Secrets travel with each connection. In the environment, one project's would reach every project's browser.
    """
    return {name: value for name, value in environ.items() if not is_private_variable(name)}
