"""A project's verdicts, and the lines that ran before each. SQLite keeps it whole among writers, and after a kill."""

import contextlib
import json
import sqlite3
import time
from pathlib import Path
from typing import Any, Callable, Dict, Iterable, Iterator, List, NamedTuple, Optional, Sequence

from reticle.base.errors import ReticleError
from reticle.base.record import Record, internal
from reticle.base.schema import Json
from reticle.host import home
from reticle.model.coverage import Source
from reticle.model.exhibit import Exhibit
from reticle.model.verdict import NO

FORMAT = 1
MAX_VERDICTS = 1000
MAX_PICTURES = 60
MAX_SOURCES = 5000
_PRUNE_EVERY = 100
_BUSY_SECONDS = 0.5
_MEASURING_SECONDS = 3  # How long a reader waits for the daemon to add a fresh verdict's lines.
_TABLES = f"""
PRAGMA synchronous = OFF;
PRAGMA journal_mode = WAL;
CREATE TABLE IF NOT EXISTS verdicts (id INTEGER PRIMARY KEY AUTOINCREMENT, at REAL, window TEXT, entry TEXT, ran TEXT);
CREATE TABLE IF NOT EXISTS sources (id TEXT PRIMARY KEY, file TEXT, lines TEXT, runnable TEXT, at REAL);
CREATE TABLE IF NOT EXISTS pictures (verdict INTEGER PRIMARY KEY, jpeg BLOB);
CREATE TABLE IF NOT EXISTS facts (name TEXT PRIMARY KEY, value TEXT);
PRAGMA user_version = {FORMAT};
"""


class Ran(NamedTuple):
    """The lines of one source that ran between a verdict and the one before."""

    lines: List[int]
    unseen: List[int]  # They may have run.
    at_startup: List[int]


class Entry(Record):
    """One verdict. It is masked before it is added."""

    action: str  # The same for each time that the action is made.
    claim: str  # And this, for each time that the claim is.
    says: str
    page: str
    verified: str
    because: str = ""
    source: Optional[str] = None
    wrote: Optional[Json] = None
    caveats: Sequence[str] = ()  # Such as that mocks were on.
    exhibits: Sequence[Exhibit] = ()
    templates: Sequence[str] = ()
    id: int = internal(default=0)
    at: float = internal(default=0)
    is_measured: bool = False
    ran: Dict[str, Ran] = internal(default={})  # By the id of each source.

    def masked(self, mask: Callable[[str], str]) -> "Entry":
        exhibits = [exhibit.masked(mask) for exhibit in self.exhibits]
        return self.replace(says=mask(self.says), page=mask(self.page), because=mask(self.because), exhibits=exhibits)


class Measuring(Record):
    """What was being measured at the last verdict."""

    python: bool = False
    scripts: bool = False
    imported_lazily: Sequence[str] = ()


def path_of(project: str) -> Path:
    return Path(home.state_dir(), "history", f"{home.project_id(project)}.sqlite")


class History:
    def __init__(self, project: str) -> None:
        self._path = path_of(project)
        self._connection: Optional[sqlite3.Connection] = None

    def close(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection = None

    def add(self, entry: Entry, window: str) -> int:
        """Return its id. `window` names the action itself. If it `is_measured`, `add_lines` must follow."""
        values = entry.at, window, json.dumps(entry.to_json()), None if entry.is_measured else "{}"
        with self._writing() as db:
            number = db.execute("INSERT INTO verdicts (at, window, entry, ran) VALUES (?, ?, ?, ?)", values).lastrowid
            if number and number % _PRUNE_EVERY == 0:
                db.execute("DELETE FROM verdicts WHERE id <= ?", [number - MAX_VERDICTS + _PRUNE_EVERY])
                _keep_newest(db, "sources", "at", MAX_SOURCES)
        return number or 0

    def add_lines(self, verdict: int, ran: Dict[str, Ran], sources: Iterable[Source]) -> None:
        with self._writing() as db:
            for source in sources:
                if not db.execute("UPDATE sources SET at = ? WHERE id = ?", [time.time(), source.id]).rowcount:
                    texts = json.dumps(source.file), json.dumps(source.lines), json.dumps(source.runnable)
                    db.execute("INSERT INTO sources VALUES (?, ?, ?, ?, ?)", [source.id, *texts, time.time()])
            db.execute("UPDATE verdicts SET ran = ? WHERE id = ?", [json.dumps(ran, separators=(",", ":")), verdict])

    def add_picture(self, verdict: int, jpeg: bytes) -> None:
        with self._writing() as db:
            db.execute("INSERT OR REPLACE INTO pictures VALUES (?, ?)", [verdict, jpeg])
            _keep_newest(db, "pictures", "verdict", MAX_PICTURES)

    def take_back(self, window: str, because: str, source: Optional[str]) -> None:
        """Make the verdicts on an action no, as its work went wrong after they were given."""
        with self._writing() as db:
            for number, text in db.execute("SELECT id, entry FROM verdicts WHERE window = ?", [window]).fetchall():
                entry = Entry.load(json.loads(text)).replace(verified=NO, because=f"later, {because}", source=source)
                db.execute("UPDATE verdicts SET entry = ? WHERE id = ?", [json.dumps(entry.to_json()), number])

    def set_fact(self, name: str, value: Any) -> None:
        with self._writing() as db:
            db.execute("INSERT OR REPLACE INTO facts VALUES (?, ?)", [name, json.dumps(value)])

    def fact(self, name: str) -> Any:
        return next(
            (json.loads(value) for (value,) in self._read("SELECT value FROM facts WHERE name = ?", name)), None
        )

    def time_before(self, verdict: int) -> float:
        """Return when the verdict before this one was given, by any agent."""
        rows = self._read("SELECT at FROM verdicts WHERE id < ? ORDER BY id DESC LIMIT 1", verdict)
        return float(rows[0][0]) if rows else 0.0

    def entries(self) -> List[Entry]:
        """Return them oldest first."""
        unfinished, now = "SELECT 1 FROM verdicts WHERE ran IS NULL AND at BETWEEN ? AND ?", time.time()
        while self._read(unfinished, time.time() - _MEASURING_SECONDS, now):
            time.sleep(0.01)
        parsed: Dict[str, Dict[str, Ran]] = {}
        entries = []
        for number, at, text, ran in self._read("SELECT id, at, entry, ran FROM verdicts ORDER BY id"):
            if ran not in parsed:
                parsed[ran] = {source: Ran(*lines) for source, lines in json.loads(ran or "{}").items()}
            entry = Entry.load(json.loads(text))
            entry.id, entry.at, entry.ran = number, at, parsed[ran]
            entries.append(entry)
        return entries

    def files(self) -> Dict[str, str]:
        """Return the file of each source, by its id, oldest first."""
        return {source: json.loads(file) for source, file in self._read("SELECT id, file FROM sources ORDER BY at")}

    def source(self, source_id: str) -> Source:
        ((file, lines, runnable),) = self._read("SELECT file, lines, runnable FROM sources WHERE id = ?", source_id)
        return Source(json.loads(file), json.loads(lines), json.loads(runnable))

    def picture(self, verdict: int) -> Optional[bytes]:
        return next((jpeg for (jpeg,) in self._read("SELECT jpeg FROM pictures WHERE verdict = ?", verdict)), None)

    def _read(self, sql: str, *values: Any) -> List[Any]:
        if not self._connection and not self._path.exists():
            return []
        with self._explained():
            return self._open().execute(sql, values).fetchall()

    @contextlib.contextmanager
    def _writing(self) -> Iterator[sqlite3.Connection]:
        if not self._path.exists():  # The user has cleared it.
            self.close()
        with self._explained(), self._open() as db:
            yield db

    def _open(self) -> sqlite3.Connection:
        if self._connection is None:
            self._path.parent.mkdir(mode=0o700, exist_ok=True)
            if not self._path.exists():
                self._create()
            db = sqlite3.connect(str(self._path), timeout=_BUSY_SECONDS)
            (version,) = db.execute("PRAGMA user_version").fetchone()
            if version > FORMAT:
                raise ReticleError("bad_file", f"{self._path} was written by a newer reticle. Upgrade this one.")
            db.execute("PRAGMA synchronous = NORMAL")
            self._connection = db
        return self._connection

    def _create(self) -> None:
        """Put a whole, empty history in place. SQLite would not wait for another process that is setting one up."""
        with home.draft_of(self._path, b"", 0o600) as draft:
            with contextlib.closing(sqlite3.connect(draft)) as db:
                db.executescript(_TABLES)
            home.publish_if_new(draft, self._path)

    @contextlib.contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            advice = "If it is damaged, delete it, and prove the change again."
            raise ReticleError("bad_file", f"the history {self._path} cannot be used: {error}. {advice}") from None


def _keep_newest(db: sqlite3.Connection, table: str, order: str, most: int) -> None:
    db.execute(
        f"DELETE FROM {table} WHERE rowid NOT IN (SELECT rowid FROM {table} ORDER BY {order} DESC LIMIT ?)", [most]
    )
