"""The text of a request, a response or a file."""

import unicodedata
from typing import Mapping, NamedTuple


class Body(NamedTuple):
    text: str
    cut: bool = False


class FileSearch(NamedTuple):
    """What is kept of a file that was searched, in place of its text."""

    found: Mapping[str, bool]  # For each text that was looked for.
    start: str  # An excerpt.
    cut: bool
    is_binary: bool


def comparable(text: str) -> str:
    """Return a file's name or text with its accents composed, and with LF for each CRLF."""
    return unicodedata.normalize("NFC", text).replace("\r\n", "\n")
