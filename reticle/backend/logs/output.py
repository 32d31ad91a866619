"""All the output that there is for one project, from every source. It is bounded, and says what it has dropped."""

import os
from collections import deque
from typing import Deque, Dict, Iterable, List, Optional, Set

import gevent

from reticle.backend.logs.entries import Entry, Grouper
from reticle.backend.logs.logfile import LogFile
from reticle.backend.logs.runs import Run, load_run, run_ids
from reticle.backend.logs.spool import Piece, SpoolReader
from reticle.host import processes
from reticle.model.event import cursor_at
from reticle.model.evidence import Gap
from reticle.model.server import ServerLine
from reticle.redact import Redactor

MAX_ENTRIES = 5000
MAX_ERRORS = 200
_MAX_READ_CHARACTERS = 512 * 1024  # At one reading of one source. The newest is read.
_LAST_CHARACTERS = 1500
_ADVICE = "start it with `reticle run -- COMMAND`, or give reticle --app COMMAND or --app-log FILE"
_DROPPED = "some of the server's lines were dropped, as they were too many or too long"


class _Source:
    def __init__(self, folder: str) -> None:
        self.grouper = Grouper(folder)
        self.last: Deque[Entry] = deque(maxlen=20)
        self.exit_code: Optional[int] = None
        self.ended_at = 0


class Output:
    def __init__(self, redactor: Redactor) -> None:
        self.project = ""  # Unknown while only a tab of the user's has connected.
        self._redactor = redactor
        self._known_runs: Set[str] = set()
        self._readers: Dict[str, SpoolReader] = {}
        self._logs: Dict[str, LogFile] = {}
        self._sources: Dict[str, _Source] = {}  # By a run's id or a log's path.
        self._entries: Deque[Entry] = deque()
        self._errors: Deque[Entry] = deque()  # Errors that are too old for `_entries`, and are kept for longer.
        self._dropped: Dict[str, int] = {}  # The cursor of the last loss of each level; "" is any.
        self._follower: Optional[gevent.Greenlet] = None

    def follow(self, path: str, confined: bool) -> None:
        if path not in self._logs:
            self._logs[path] = LogFile(path, self.project if confined else None)
            self._sources[path] = _Source(self.project)
            self.read_logs()
            self._follower = self._follower or gevent.spawn(self._keep_following)

    def close(self) -> None:
        if self._follower:
            self._follower.kill()
        for log in self._logs.values():
            log.close()

    def read_logs(self) -> None:
        """Read the logs' new lines. They are dated by when they are read, so this is called before each action too."""
        for path, log in self._logs.items():
            self._take(self._sources[path], log.read())

    def lines(self, since: int) -> List[ServerLine]:
        self._read()
        found = [entry for entry in (*self._errors, *self._entries) if entry.cursor > since]
        return [entry.read(self._redactor.notice) for entry in sorted(found, key=lambda entry: entry.cursor)]

    def gaps(self, since: int) -> List[Gap]:
        return [Gap(ServerLine.kind, level, at, None, _DROPPED) for level, at in self._dropped.items() if at > since]

    def why_no_lines(self, since: int) -> str:
        """Return why there has been no output to read at any time since a cursor, or "" if there has."""
        if self.live_sources() or any(source.ended_at > since for source in self._sources.values()):
            return ""
        missing = [f"the log {path} is not there, or is no plain file" for path in self._logs]
        ended = ["the server has exited"] if self._readers else []
        return f"{next(iter(missing + ended), 'there is no server output to read')}; {_ADVICE}"

    def live_sources(self) -> List[str]:
        """Return the names of the sources whose output can be read now."""
        self._read()
        runs = [reader.run for key, reader in self._readers.items() if self._sources[key].exit_code is None]
        names = [
            run.name if run.starter else f"reticle run -- {run.name}"
            for run in runs
            if processes.is_running(run.writer)
        ]
        return names + [path for path, log in self._logs.items() if log.is_open]

    def runs(self, since: int, only_measured: bool = False) -> List[Run]:
        """Return the runs that go on, and those that ended after a cursor."""
        self._read()
        runs = [reader.run for reader in self._readers.values() if not only_measured or reader.run.is_measured]
        return [
            run
            for run in runs
            if not since or self._sources[run.id].ended_at > since or processes.is_running(run.writer)
        ]

    def exit_code(self, run_id: str) -> Optional[int]:
        self._read()
        return self._sources[run_id].exit_code if run_id in self._sources else None

    def last_lines(self, run_id: str) -> str:
        entries = self._sources[run_id].last if run_id in self._sources else ()
        text = self._redactor.text("\n".join(entry.read(self._redactor.notice).text for entry in entries))
        return text if len(text) <= _LAST_CHARACTERS else text[-_LAST_CHARACTERS:].partition("\n")[2]

    def _keep_following(self) -> None:
        while True:
            gevent.sleep(0.1)
            self.read_logs()

    def _read(self) -> None:
        present = set(run_ids() if self.project else ())
        for run in filter(None, map(load_run, present - self._known_runs)):
            self._known_runs.add(run.id)
            if self._is_ours(run):
                self._readers[run.id], self._sources[run.id] = SpoolReader(run), _Source(run.folder)
        for run_id in self._known_runs - present:
            self._known_runs.remove(run_id)
            self._readers.pop(run_id, None)
            self._sources.pop(run_id, None)
        for run_id, reader in self._readers.items():
            if self._sources[run_id].exit_code is None:
                self._take(self._sources[run_id], reader.read())
        self.read_logs()

    def _is_ours(self, run: Run) -> bool:
        """Return whether a run is in the project or below it, or at the root of a repository that holds the project."""
        theirs, ours = os.path.join(run.project, ""), os.path.join(self.project, "")
        is_repository = os.path.exists(os.path.join(run.project, ".git"))
        return theirs.startswith(ours) or (ours.startswith(theirs) and is_repository)

    def _take(self, source: _Source, read: Iterable[Piece]) -> None:
        pieces = list(read)
        unread = sum(len(piece.value) for piece in pieces if piece.kind == "text")
        for piece in pieces:
            if piece.kind == "exit":
                source.exit_code, source.ended_at = piece.value, cursor_at(piece.time)
            elif piece.kind == "text" and unread <= _MAX_READ_CHARACTERS:
                begun = source.grouper.feed(piece.value, piece.time)
                source.last.extend(begun)
                self._entries.extend(begun)
            else:
                self._lose("", cursor_at(piece.time))
            unread -= len(piece.value) if piece.kind == "text" else 0
        while len(self._entries) > MAX_ENTRIES:
            self._retire(self._entries.popleft())

    def _retire(self, entry: Entry) -> None:
        if entry.level == "error":
            self._errors.append(entry)
            if len(self._errors) <= MAX_ERRORS:
                return
            entry = self._errors.popleft()
        self._lose(entry.level, entry.cursor)

    def _lose(self, level: str, cursor: int) -> None:
        self._dropped[level] = max(cursor, self._dropped.get(level, 0))
