"""What the benchmarks of the two tracers share."""

import subprocess
import sys
from pathlib import Path


class Drain(subprocess.Popen):
    """A listener that reads records and keeps none."""

    SOURCE = """
import socket, sys
listener = socket.socket(socket.AF_UNIX)
listener.bind(sys.argv[1]); listener.listen(); print(flush=True)
while True:
    connection = listener.accept()[0]
    while connection.recv(2**20): pass
"""

    def __init__(self, folder):
        super().__init__([sys.executable, "-c", self.SOURCE, str(folder / "drain.sock")], stdout=subprocess.PIPE)
        self.stdout.readline()

    def __exit__(self, *_):
        self.kill()
        self.wait()

    def close(self):
        """It ends with its block."""


def cpu_ms(processes):
    """Return the time that processes have been on a core, from Linux's counter in nanoseconds."""
    total = 0
    for process in processes:
        for thread in Path(f"/proc/{process.pid}/task").iterdir():
            total += int((thread / "schedstat").read_text().split()[0])
    return total / 1e6


def compare(plain, traced):
    return f"{plain:.2f} ms, traced {traced:.2f} ms ({(traced / plain - 1) * 100:+.1f}%)"
