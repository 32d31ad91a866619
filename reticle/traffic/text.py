"""Decoding and searching the text of bodies."""

import json
import re
from typing import Any, Iterator, Tuple

_LETTER = "[^\\W_\u2e80-\U0010ffff]"  # Of a script that has spaces between its words.
_NOT_IN_A_WORD = f"(?!(?<={_LETTER}){_LETTER})"


def decoded(text: str) -> Tuple[bool, Any]:
    """Return whether a text is JSON, and its value."""
    try:
        return True, json.loads(text)
    except (ValueError, RecursionError):
        return False, None


def texts_in(value: Any) -> Iterator[str]:
    """Yield every string in a JSON value, in order."""
    unread = [value]
    while unread:
        item = unread.pop()
        if isinstance(item, str):
            yield item
        elif isinstance(item, (dict, list)):
            unread.extend(reversed(list(item.values()) if isinstance(item, dict) else item))


def at(value: Any, *path: Any) -> Any:
    """Return what lies under these keys and indexes, or None."""
    for step in path:
        if isinstance(value, dict):
            value = value.get(step)
        elif isinstance(value, list) and isinstance(step, int) and step < len(value):
            value = value[step]
        else:
            return None
    return value


def holds(text: str, words: str) -> bool:
    """Return whether the words stand in the text as whole words."""
    return bool(words) and words in text and bool(re.search(as_whole_words(words), text))


def as_whole_words(words: str) -> str:
    """Return a pattern for the words that matches no part of a longer word."""
    return f"{_NOT_IN_A_WORD}{re.escape(words)}{_NOT_IN_A_WORD}"


def folded(text: str) -> str:
    """Return the text as it is compared: in lower case, with single spaces."""
    return " ".join(text.lower().split())
