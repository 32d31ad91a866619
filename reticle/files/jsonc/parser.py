"""Parses JSON with comments into nodes that know where they stand in the text, which no JSON library gives."""

import json
import re
from typing import Any, Dict, NamedTuple, Optional

COMMENT = r"//[^\r\n]*|/\*[\s\S]*?\*/"
STRING = r'"(?:[^"\\\r\n]|\\.)*"'
_GAP = re.compile(rf"(?:[ \t\r\n]*(?:{COMMENT}))*(?P<space>[ \t\r\n]*)")
_SCALAR = re.compile(rf"{STRING}|-?[0-9][0-9.eE+-]*|true|false|null")
LINE_END = re.compile(r"\r\n|\r|\n")
_MAX_DEPTH = 100


class Node(NamedTuple):
    value: Any
    start: int
    end: int
    members: Dict[Any, Any]  # Its Members, by key or index. Of two with one key the last counts, as in editors.
    last: Any = None  # The last Member of an object or a list.


class Member(NamedTuple):
    start: int
    node: Node


def gap_at(text: str, at: int) -> Any:
    """Match the comments and white space from a place on. The group `space` is what follows the last comment."""
    return _GAP.match(text, at)


class Parser:
    def __init__(self, text: str) -> None:
        self._text = text
        self._at = 0

    def document(self) -> Optional[Node]:
        root = self._value(0) if self._peek() else None
        if self._peek():
            raise self._expected("the end of the file")
        return root

    def _value(self, depth: int) -> Node:
        if depth > _MAX_DEPTH:
            raise self._expected(f"no more than {_MAX_DEPTH} levels of nesting")
        first = self._peek()
        if first == "{":
            return self._object(depth)
        if first == "[":
            return self._array(depth)
        return self._scalar()

    def _object(self, depth: int) -> Node:
        start, members, last = self._take("{"), {}, None
        while self._peek() != "}":
            if self._peek() != '"':
                raise self._expected('a key in double quotes, or "}"')
            key = self._scalar()
            self._take(":")
            last = members[key.value] = Member(key.start, self._value(depth + 1))
            self._separator("}")
        value = {key: member.node.value for key, member in members.items()}
        return Node(value, start, self._take("}") + 1, members, last)

    def _array(self, depth: int) -> Node:
        start = self._take("[")
        items: Dict[int, Member] = {}
        while self._peek() != "]":
            item = self._value(depth + 1)
            items[len(items)] = Member(item.start, item)
            self._separator("]")
        return Node(
            [item.node.value for item in items.values()], start, self._take("]") + 1, items, items.get(len(items) - 1)
        )

    def _scalar(self) -> Node:
        token = _SCALAR.match(self._text, self._at)
        if token is None:
            raise self._expected("a value")
        try:
            value = json.loads(token.group(), strict=False)
        except ValueError:
            is_string = token.group().startswith('"')
            raise self._expected("a string with each backslash doubled" if is_string else "a number") from None
        self._at = token.end()
        return Node(value, token.start(), token.end(), {})

    def _separator(self, closer: str) -> None:
        if self._peek() == ",":
            self._at += 1
        elif self._peek() != closer:
            raise self._expected(f'"," or "{closer}"')

    def _take(self, mark: str) -> int:
        if self._peek() != mark:
            raise self._expected(f'"{mark}"')
        self._at += 1
        return self._at - 1

    def _peek(self) -> str:
        self._at = gap_at(self._text, self._at).end()
        return self._text[self._at : self._at + 1]

    def _expected(self, what: str) -> ValueError:
        """Return the error for the current place.

        Only one character is quoted, as these files hold other servers' keys.
        """
        lines = LINE_END.split(self._text[: self._at])
        found = repr(self._text[self._at]) if self._at < len(self._text) else "the end of the file"
        return ValueError(f"expected {what} at line {len(lines)}, column {len(lines[-1]) + 1}, but found {found}")
