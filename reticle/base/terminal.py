"""Keeps what a page or a file said from steering the terminal that shows it."""

import re

# Control characters steer a terminal, and XML cannot hold them, nor half an emoji. The rest turn text around.
_UNPRINTABLE = "[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"


def printable(text: str) -> str:
    """Return the text as one line, with each such character as the escape that JSON has for it."""
    if text.isprintable():  # Most are, and the pattern is slow to compile.
        return text
    return re.sub(_UNPRINTABLE, lambda match: f"\\u{ord(match.group(0)):04x}", text)


def printable_lines(text: str) -> str:
    """Return the text as `printable` does, but with its line feeds."""
    return "\n".join(map(printable, text.split("\n")))
