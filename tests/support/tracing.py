"""A listener that collects a tracer's records, in the daemon's place."""

import contextlib
import json
import os
import re
import socket
import socketserver
import threading

from tests.support.waiting import until


def unit_ids(server_timing):
    """Return the ids of the units that a Server-Timing header names."""
    return re.findall(r'reticle;desc="([0-9a-f]+)"', server_timing or "")


def of_kind(records, *kinds):
    return [record for record in records if record["t"] in kinds]


class Listener:
    """Listens in `folder`, which is the tracer's RETICLE_TRACE_DIR. In a sandbox that is `state / "tracing"`."""

    def __init__(self, folder, name="test"):
        self.records = []
        self._connections = []
        self._path = os.path.join(str(folder), f"{name}.sock")
        os.makedirs(str(folder), mode=0o700, exist_ok=True)
        self._server = socketserver.ThreadingUnixStreamServer(self._path, self._read)
        self._server.daemon_threads = True
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def close(self):
        self._server.shutdown()
        for connection in self._connections:
            with contextlib.suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)
        self._server.server_close()
        os.unlink(self._path)

    def of(self, unit_id):
        """Return the records that have come so far for a unit, or with None for work outside any."""
        return [record for record in list(self.records) if record.get("id", "") == unit_id]

    def ended(self, unit_id):
        """Wait for a unit's end, and return its records."""
        until(lambda: of_kind(self.of(unit_id), "end"), f"the end of unit {unit_id}")
        return self.of(unit_id)

    def first(self, kind, **keys):
        """Wait for a record of a kind that has these keys, and return it."""

        def matching():
            records = of_kind(list(self.records), kind)
            return [record for record in records if all(record.get(key) == keys[key] for key in keys)]

        return until(matching, f"a {kind} record with {keys}")[0]

    def _read(self, connection, _address, _server):
        self._connections.append(connection)
        with connection.makefile("rb") as lines:
            for line in lines:
                if line.endswith(b"\n"):  # A process that is killed may leave half a line.
                    self.records.append(json.loads(line.decode("utf-8")))
