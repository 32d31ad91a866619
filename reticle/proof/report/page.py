"""One HTML page that needs nothing else: no script, no request, and its pictures inside it."""

import base64
from pathlib import Path
from typing import Any, NamedTuple, Optional, Sequence

import jinja2

from reticle.backend.coverage.app_files import REPORT_MARK
from reticle.base.terminal import printable
from reticle.files.saving import FileKind
from reticle.model.exhibit import Exhibit

FILE_KIND = FileKind("a report of reticle's", lambda path: REPORT_MARK.search(path.read_bytes()))
GOOD, BAD, DOUBTFUL, PLAIN = "good", "bad", "doubtful", "plain"


class Badge(NamedTuple):
    word: str
    tone: str


class Card(NamedTuple):
    """A claim, or a step of a flow."""

    badge: Optional[Badge]
    says: str
    where: str = ""
    because: str = ""
    source: Optional[str] = None
    rows: Sequence[str] = ()
    notes: Sequence[str] = ()
    exhibits: Sequence[Exhibit] = ()
    more: Sequence[Exhibit] = ()  # Folded away.
    picture: Optional[bytes] = None


class Section(NamedTuple):
    title: str
    cards: Sequence[Card] = ()
    remarks: Sequence[str] = ()
    badge: Optional[Badge] = None
    about: str = ""


class DiffLine(NamedTuple):
    number: Optional[int]  # None for one that was removed, and for a gap.
    text: str
    mark: str = ""  # proved, unproved, unmeasured, added (it is no code), removed or gap


class FileDiff(NamedTuple):
    file: str
    lines: Sequence[DiffLine]
    badges: Sequence[Badge]


class Report(NamedTuple):
    command: str
    badge: Badge
    headline: str
    summary: str
    facts: Sequence[str]
    sections: Sequence[Section]
    diff: Sequence[FileDiff] = ()
    proved_word: str = "proved"


def render(report: Report) -> bytes:
    environment = jinja2.Environment(autoescape=True, finalize=_printable, trim_blocks=True, lstrip_blocks=True)
    environment.filters["data_url"] = _data_url
    template = environment.from_string(Path(__file__).with_name("page.html").read_text(encoding="utf-8"))
    return template.render(report._asdict()).encode()


def _printable(value: Any) -> Any:
    if not isinstance(value, str) or hasattr(value, "__html__"):
        return value
    return "\n".join(printable(line.expandtabs(4)) for line in value.replace("\r\n", "\n").split("\n"))


def _data_url(jpeg: bytes) -> str:
    return f"data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}"
