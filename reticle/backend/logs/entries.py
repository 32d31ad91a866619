"""Groups a server's lines into entries, so that a traceback is one, with the line that announces it.

The same lines give the same entries however they are cut into pieces.
"""

import re
from typing import Callable, Dict, List, Optional

from reticle.backend.logs.lines import Line, read_line
from reticle.backend.tracebacks import formats
from reticle.model.event import cursor_at
from reticle.model.server import ServerLine
from reticle.redact import fingerprinted

_BURST_SECONDS = 0.3
_FIRST_LINES, _LAST_LINES = 150, 250  # Node's innermost frame is at the top, and Python's at the bottom.
_LINE_CHARACTERS = 2000
_MAX_SERVICES = 50
_TIME_STAMP = re.compile(r"\[?(?:[A-Z], \[)?(?:\d{4}[-/]\d\d[-/]\d\d|\d\d/\w{3}/\d{4}|\d\d?:\d\d:\d\d)")
_END_OF_NODE_STACK = re.compile(r" +at .*:\d+:\d+\)?|\}")  # Its last frame, or the end of the error's own fields.
_CLOSING = ("}", "]", ")", '"}')


class Entry:
    """One message of a server, in one line or many. It can be read while it still grows."""

    def __init__(self, line: Line, time: float, folder: str) -> None:
        self.cursor = cursor_at(time)
        self.last_time = time
        self.is_closed = line.is_record or line.status is not None
        self.looks_like_error = line.level == "error"
        self.has_frames = False
        self.awaits_exception = False  # Python names it after its frames.
        self.awaits_chained = False
        self._head = line
        self._folder = folder
        self._lines: List[Line] = []
        self._is_cut = False
        self._read: Optional[ServerLine] = None
        self.add(line, time)

    @property
    def level(self) -> str:
        """Return the entry's level. A traceback is an error, unless it was logged as something less."""
        named = self._head.level
        if named and named != "info":
            return named
        return "error" if self.has_frames or self.looks_like_error else "info"

    def add(self, line: Line, time: float) -> None:
        body = line.body
        if formats.PYTHON_HEADER.search(body):
            self.looks_like_error, self.awaits_exception, self.awaits_chained = True, True, False
        elif formats.CHAIN.match(body):
            self.awaits_chained = True
        elif formats.MARGIN.sub("", body)[:1].isalpha():
            self.awaits_exception = False
        self.has_frames = self.has_frames or formats.has_frame(body)
        self.looks_like_error = self.looks_like_error or self.has_frames or formats.names_an_exception(body)
        self.last_time, self._read = time, None
        limit = _LINE_CHARACTERS * (_FIRST_LINES if line.is_record else 1)
        self._is_cut = self._is_cut or len(line.whole) > limit
        self._lines.append(line._replace(whole=line.whole[:limit], body=body[:limit]))
        if len(self._lines) > _FIRST_LINES + _LAST_LINES:
            del self._lines[_FIRST_LINES]
            self._is_cut = True

    def takes(self, line: Line, time: float) -> bool:
        """Return whether a line continues this entry."""
        body = line.body
        if self.is_closed or line.is_record:
            return False
        is_soon = time - self.last_time < _BURST_SECONDS
        if formats.PYTHON_HEADER.search(body):
            is_announced = self._head.level is not None and not (self.has_frames or self.awaits_exception)
            is_in_a_group = self.has_frames and body.lstrip().startswith("|")
            return self.awaits_chained or is_in_a_group or (is_soon and is_announced and not body[:1].isdigit())
        if formats.has_frame(body) and (self.looks_like_error or is_soon) and not _starts_a_record(line):
            return True
        if not self.looks_like_error or (
            _starts_a_record(line) and not (self.awaits_exception and formats.names_an_exception(body))
        ):
            return False
        if self.awaits_exception or formats.CHAIN.match(body):
            return True
        is_another = bool(body[:1].strip()) and formats.names_an_exception(body)
        follows_last_frame = body[:1].isalpha() and _END_OF_NODE_STACK.fullmatch(self._lines[-1].body)
        return is_soon and not (self.has_frames and (is_another or follows_last_frame))

    def read(self, notice: Callable[[str], None]) -> ServerLine:
        """Return it as it stands. `notice` is given its text whenever that has grown."""
        if self._read is None:
            bodies = "\n".join(line.body for line in self._lines)
            bodies = bodies.replace(fingerprinted(self._folder), self._folder)  # Its name may look random.
            found = formats.parse(bodies) if self.has_frames and not self.awaits_exception else None
            self._read = ServerLine(
                cursor=self.cursor,
                level=self.level,
                text="\n".join(line.whole for line in self._lines).rstrip(),
                cut=self._is_cut,
                may_be_error=self.level == "info" and self._head.may_be_error,
                folder=self._folder,
                path=self._head.path,
                status=self._head.status,
                traceback=found,
            )
            notice(self._read.text)
        return self._read


class Grouper:
    """Groups one source's lines. Each service behind it, as under Docker Compose, has an open entry of its own."""

    def __init__(self, folder: str) -> None:
        self._folder = folder
        self._open: Dict[str, Entry] = {}
        self._last: Optional[Entry] = None

    def feed(self, text: str, time: float) -> List[Entry]:
        """Return the entries that these whole lines begin."""
        begun = []
        for line in map(read_line, text.split("\n")[:-1]):
            # A tag such as "[nuxt]" stands on an entry's first line only.
            entry = self._open.get(line.service) if line.service else self._last
            if entry and entry.takes(line, time):
                entry.add(line, time)
            elif line.body.strip():
                begun.append(Entry(line, time, self._folder))
                # Another thread's line may fall in the middle of a traceback.
                if not (entry and entry.awaits_exception and _starts_a_record(line) and line.level != "error"):
                    if len(self._open) >= _MAX_SERVICES:
                        self._open.clear()
                    self._open[line.service] = self._last = begun[-1]
        return begun


def _starts_a_record(line: Line) -> bool:
    is_indented = line.body[:2] in ("  ", "\t") or line.body.startswith(("\t", *_CLOSING))
    return line.status is not None or (not is_indented and bool(line.level or _TIME_STAMP.match(line.body)))
