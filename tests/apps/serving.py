"""Serves a copy of these apps with Vite, so that a test may edit them."""

import contextlib
import hashlib
import shutil
import socket
import subprocess
from pathlib import Path

from filelock import FileLock

from tests.support.npm import install_packages
from tests.support.ports import free_port
from tests.support.waiting import until

_HERE = Path(__file__).parent
_PACKAGES = _HERE / "node_modules"


def copy_into(project):
    install_packages(_HERE)
    for entry in ("src", "react18"):
        shutil.copytree(str(_HERE / entry), str(project / entry))
    for file in [*_HERE.glob("*.html"), _HERE / "package.json", _HERE / "vite.config.js"]:
        shutil.copy(str(file), str(project))
    (project / "node_modules").symlink_to(_PACKAGES)


def built_widgets(sandbox):
    """Serve the app of real widgets, and give its URL. It is built once for each state of its sources."""
    install_packages(_HERE)
    sources = sorted([_HERE / "package-lock.json", *(_HERE / "widgets").rglob("*.*")])
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()[:12]
    built = _PACKAGES / ".cache" / f"widgets-{digest}"
    built.parent.mkdir(exist_ok=True)
    with FileLock(str(built.with_name("widgets.lock"))):  # Vite refuses two builds of one project at once.
        if not (built / "index.html").exists():
            places = [str(_HERE / "widgets"), f"--outDir={built}", "--configLoader=native"]
            subprocess.run(["node", str(_PACKAGES / "vite/bin/vite.js"), "build", *places], env=sandbox.env, check=True)
    return _served(sandbox, "preview", f"--outDir={built}")


def vite(sandbox, root="."):
    """Serve a folder of the sandbox's project, and give its URL."""
    return _served(sandbox, root, "--config=vite.config.js")


@contextlib.contextmanager
def _served(sandbox, *arguments):
    port = free_port()
    command = ["node", str(_PACKAGES / "vite/bin/vite.js"), *arguments, f"--port={port}"]
    quiet = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL}
    with subprocess.Popen(command, cwd=str(sandbox.project), env=sandbox.env, **quiet) as server:
        try:
            until(lambda: _is_listening(port), "Vite")
            yield f"http://127.0.0.1:{port}"
        finally:
            server.kill()


def _is_listening(port):
    with socket.socket() as caller:
        return caller.connect_ex(("127.0.0.1", port)) == 0
