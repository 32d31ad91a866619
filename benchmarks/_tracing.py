"""What the benchmarks of the two tracers share."""

import statistics
import subprocess
import sys
from pathlib import Path

from benchmarks._measure import report, timed

STARTS, ROUNDS, REQUESTS = 31, 11, 100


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


def is_asked_for(row, words):
    return all(word in row for word in words)


def report_start(source, command, environments, **options):
    """Report what the tracer adds to a command that prints its peak memory in kilobytes."""
    runs = [
        [timed(subprocess.check_output, command, env=env, **options) for env in environments] for _ in range(STARTS)
    ]
    milliseconds = statistics.median(traced[0] - plain[0] for plain, traced in runs)
    megabytes = statistics.median(int(traced[1]) - int(plain[1]) for plain, traced in runs) / 1024
    report(f"Start-up of `{source}`", f"{milliseconds:+.1f} ms, {megabytes:+.2f} MB")


def report_requests(name, send, servers, workers):
    """Report on requests that go in turn to a plain server and a traced one. `workers` has the processes of each."""
    rounds = []
    for _ in range(ROUNDS):
        started = [cpu_ms(processes) for processes in workers]
        times = [[timed(send, server)[0] for server in servers] for _ in range(REQUESTS)]
        cpu = [(cpu_ms(processes) - start) / REQUESTS for processes, start in zip(workers, started)]
        rounds.append([*map(statistics.median, zip(*times)), *cpu])
    figures = [statistics.median(column) for column in zip(*rounds)]
    report(f"{name}: the response", compare(*figures[:2]))
    report(f"{name}: the server's CPU time", compare(*figures[2:]))


def compare(plain, traced):
    return f"{plain:.2f} ms, traced {traced:.2f} ms ({(traced / plain - 1) * 100:+.1f}%)"
