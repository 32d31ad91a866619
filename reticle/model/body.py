"""The text of a request, a response or a file."""

from typing import NamedTuple


class Body(NamedTuple):
    text: str
    cut: bool = False
