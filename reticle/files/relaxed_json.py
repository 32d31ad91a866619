"""Rewrites JSON as people write it, which is JSON5, into what `json.loads` reads. A fault keeps its line."""

import re
from typing import Match

_COMMENT = r"//[^\r\n]*(?![^\r\n])|/\*(?:[^*]|\*(?!/))*\*/"
_GAP = rf"(?:\s|{_COMMENT})*"
# A string or a comment that is never closed is a token too, so that no part of the text is scanned twice.
_TOKEN = re.compile(
    r"""(?P<string>"[^"\\]*(?:\\[\s\S][^"\\]*)*"?|'[^'\\]*(?:\\[\s\S][^'\\]*)*'?)"""
    rf"|(?P<blank>{_COMMENT}|,(?={_GAP}[\]}}])|[^\S \t\r\n])"
    rf"|(?P<word>[\w$+.-]+)(?P<key>(?={_GAP}:))?"
    r"|/\*[\s\S]*"
)
_ESCAPE_OR_QUOTE = re.compile(r"""\\(x[0-9a-fA-F]{2}|\r\n|[\s\S])|\"""")
_DECIMAL = re.compile(r"(?:\+|(-))?(?=\.?[0-9])([0-9]*)(\.[0-9]*)?([eE][+-]?[0-9]+)?")
_ESCAPES = {"v": r"\u000b", "0": r"\u0000", **dict.fromkeys(("\r\n", "\r", "\n", "\u2028", "\u2029"), "")}


def to_strict(text: str) -> str:
    return _TOKEN.sub(_rewrite_token, text)


def _rewrite_token(token: Match[str]) -> str:
    text = token.group()
    if token.lastgroup == "string":
        return _rewrite_string(text)
    if token.lastgroup == "blank":
        return re.sub(r"[^\r\n]", " ", text)
    if token.lastgroup == "key" and text.replace("$", "_").isidentifier():
        return f'"{text}"'
    if token.lastgroup == "word":
        return _rewrite_number(text)
    return text


def _rewrite_string(text: str) -> str:
    is_strict = text[0] == '"' and "\\" not in text
    is_closed = len(text) > 1 and text[-1] == text[0]
    if is_strict or not is_closed:
        return text
    return f'"{_ESCAPE_OR_QUOTE.sub(_rewrite_escape, text[1:-1])}"'


def _rewrite_escape(match: Match[str]) -> str:
    escaped = match.group(1) or '"'
    if escaped in '"\\/bfnrtu':
        return f"\\{escaped}"
    if len(escaped) == len("x00"):
        return f"\\u00{escaped[1:]}"
    return _ESCAPES.get(escaped, escaped)


def _rewrite_number(word: str) -> str:
    """Return JSON's spelling of +1, 0x1F, .5 and 5., and any other word as it is."""
    if word.isalnum() and not word.startswith("0"):
        return word
    if word in ("+Infinity", "+NaN", "-NaN"):
        return word[1:]
    if re.fullmatch(r"[+-]?0[xX][0-9a-fA-F]+", word):
        return str(int(word, 16))
    decimal = _DECIMAL.fullmatch(word)
    if not decimal:
        return word
    minus, whole, fraction, exponent = decimal.groups("")
    return minus + (whole or "0") + (".0" if fraction == "." else fraction) + exponent
