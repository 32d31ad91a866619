"""A pytest plugin: real database servers on loopback, each in a temporary folder.

The fixtures `postgres`, `mariadb` and `mongodb` give a `Database`. Each starts its server on first use, once for each
process of a test run, and skips the test if the server is not installed, unless CI is true.
"""

import contextlib
import glob
import os
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

import pytest

from tests.support.ports import free_port
from tests.support.waiting import until

_NOBODY = 65534
_FOLDERS = ["/usr/lib/postgresql/*/bin", "/usr/sbin", str(Path(__file__).resolve().parents[2] / ".cache/conda/*/bin")]


class Database(NamedTuple):
    """It is at 127.0.0.1, and takes the user with no password."""

    scheme: str
    port: int
    user: str
    name: str

    @property
    def url(self):
        return f"{self.scheme}://{self.user + '@' if self.user else ''}127.0.0.1:{self.port}/{self.name}"


def _program(name):
    folders = [folder for pattern in _FOLDERS for folder in sorted(glob.glob(pattern), reverse=True)]
    path = shutil.which(name, path=os.pathsep.join([os.environ["PATH"], *folders]))
    if not path:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"{name} is not installed")
    return path


@contextlib.contextmanager
def _folder():
    with tempfile.TemporaryDirectory(prefix="db") as path:
        yield Path(path)


def _prepare(*command):
    done = subprocess.run(command, cwd="/", stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False)
    assert done.returncode == 0, done.stdout.decode()


@contextlib.contextmanager
def _serving(command, folder, ready, stop=signal.SIGKILL):
    """Run a server until the block ends. It has started once its output holds `ready`."""
    log = folder / "output"
    with log.open("wb") as output:
        server = subprocess.Popen(command, cwd="/", stdin=subprocess.DEVNULL, stdout=output, stderr=output)
    try:
        until(lambda: ready in log.read_bytes() or server.poll() is not None, command[0], seconds=90)
        assert server.poll() is None, log.read_text()
        yield
    finally:
        server.send_signal(stop)
        server.wait()


@contextlib.contextmanager
def run_postgres():
    initdb, server, port = _program("initdb"), _program("postgres"), free_port()
    with _folder() as folder:
        as_user = []
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root.
            os.chown(str(folder), _NOBODY, _NOBODY)
            as_user = ["setpriv", f"--reuid={_NOBODY}", f"--regid={_NOBODY}", "--clear-groups"]
        data = str(folder / "data")
        _prepare(*as_user, initdb, "--no-sync", "--auth=trust", "--username=app", "--encoding=UTF8", "--locale=C", data)
        command = [*as_user, server, "-D", data, "-h", "127.0.0.1", "-p", str(port), "-k", "", "-F"]
        with _serving(command, folder, b"ready to accept connections", signal.SIGQUIT):
            yield Database("postgresql", port, "app", "postgres")


@contextlib.contextmanager
def run_mariadb():
    install, server, port = _program("mariadb-install-db"), _program("mariadbd"), free_port()
    with _folder() as folder:
        options = [
            "--no-defaults",
            f"--datadir={folder}/data",
            "--innodb-log-file-size=4M",
            "--innodb-flush-method=nosync",
        ]
        options += ["--user=root"] if os.geteuid() == 0 else []
        _prepare(install, *options, "--auth-root-authentication-method=normal")
        address = ["--bind-address=127.0.0.1", f"--port={port}", f"--socket={folder}/socket"]
        with _serving([server, *options, *address, "--character-set-server=utf8mb4"], folder, b"ready for connections"):
            yield Database("mysql", port, "root", "test")


@contextlib.contextmanager
def run_mongodb():
    """It is a replica set of one, for transactions. The first client must send it `replSetInitiate`."""
    server, port = _program("mongod"), free_port()
    with _folder() as folder:
        address = ["--bind_ip=127.0.0.1", f"--port={port}", "--nounixsocket"]
        with _serving([server, f"--dbpath={folder}", "--replSet=tests", *address], folder, b"Waiting for connections"):
            yield Database("mongodb", port, "", "test")


@pytest.fixture(scope="session")
def postgres(process):
    with run_postgres() as database:
        yield database


@pytest.fixture(scope="session")
def mariadb(process):
    with run_mariadb() as database:
        yield database


@pytest.fixture(scope="session")
def mongodb(process):
    with run_mongodb() as database:
        yield database
