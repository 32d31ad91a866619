"""Edits JSON with comments and trailing commas in place: no character outside the value that is set is lost.

JSON libraries give values but not where they stand, so this module has a parser of its own.
A text that cannot be read raises a ValueError that gives the place.
"""

import json
import re
from typing import Any, Dict, NamedTuple, Optional, Sequence

_COMMENT = r"//[^\r\n]*|/\*[\s\S]*?\*/"
_STRING = r'"(?:[^"\\\r\n]|\\.)*"'
_GAP = re.compile(rf"(?:[ \t\r\n]*(?:{_COMMENT}))*(?P<space>[ \t\r\n]*)")
_SCALAR = re.compile(rf"{_STRING}|-?[0-9][0-9.eE+-]*|true|false|null")
_LINE_END = re.compile(r"\r\n|\r|\n")
_MAX_DEPTH = 100


class _Node(NamedTuple):
    value: Any
    start: int
    end: int
    members: Dict[Any, Any]  # Its _Members, by key or index. Of two with one key the last counts, as in editors.
    last: Any = None  # The last _Member of an object or a list.


class _Member(NamedTuple):
    start: int
    node: _Node


def read(text: str) -> Any:
    """A text of nothing but comments and white space counts as an empty object."""
    root = _Parser(text).document()
    return root.value if root else {}


def put(text: str, path: Sequence[Any], value: Any) -> str:
    """Set the value at a path of keys and indexes, making the objects that lead to it. An index may be one more."""
    root = _Parser(text).document()
    if root is None:
        line_end = _line_end(text)
        return put(f"{text}{line_end if text[-1:] not in line_end else ''}{{}}{line_end}", path, value)
    layout, node = _Layout(text, root), root
    for depth, key in enumerate(path, 1):
        if key not in node.members:
            return layout.add(node, key, _nested(path[depth:], value))
        member = node.members[key]
        node = member.node
        if depth == len(path) or not isinstance(node.value, list if isinstance(path[depth], int) else dict):
            return layout.replace(member, _nested(path[depth:], value))
    raise KeyError("The path is empty.")


def rewrite(text: str, wanted: Any) -> str:
    """Make a text say this value, with as few changes as that takes."""

    def changed(text: str, path: Sequence[Any], old: Any, new: Any) -> str:
        if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
            old, new = dict(enumerate(old)), dict(enumerate(new))
        if not isinstance(old, dict) or not isinstance(new, dict):
            return text if (type(old), old) == (type(new), new) else put(text, path, new)
        for key in new:
            text = changed(text, [*path, key], old[key], new[key]) if key in old else put(text, [*path, key], new[key])
        for key in [key for key in old if key not in new]:
            text = _without(text, path, key)
        return text

    edited = changed(text, [], read(text), wanted)
    if read(edited) != wanted:
        raise ValueError("it is laid out in a way that cannot be edited safely")
    return edited


def _without(text: str, path: Sequence[Any], key: str) -> str:
    root = parent = _Parser(text).document()
    assert root and parent
    for step in path:
        parent = parent.members[step].node
    return _Layout(text, root).remove(parent, parent.members[key])


def _nested(keys: Sequence[str], value: Any) -> Any:
    return {keys[0]: _nested(keys[1:], value)} if keys else value


def _line_end(text: str) -> str:
    found = _LINE_END.search(text)
    return found.group() if found else "\n"


def _gap(text: str, at: int) -> Any:
    """Match the comments and white space from a place on. The group `space` is what follows the last comment."""
    return _GAP.match(text, at)


class _Layout:
    """Writes new text in the manner of the old: its line ends, its indentation and its trailing commas."""

    def __init__(self, text: str, root: _Node) -> None:
        self._text = text
        self._line_end = _line_end(text)
        self._is_one_line = bool(root.members) and not _LINE_END.search(text, root.start, root.end)
        self._step = (self._margin(root.last.start)[len(self._margin(root.start)) :] if root.last else "") or "  "

    def add(self, parent: _Node, key: str, value: Any) -> str:
        text = self._text
        content_end = parent.last.node.end if parent.last else parent.start + 1
        gap = _gap(text, content_end)
        has_trailing_comma = text[gap.end()] == ","
        if has_trailing_comma:
            gap = _gap(text, gap.end() + 1)
        at, closes_on_own_line = gap.start("space"), bool(_LINE_END.search(gap.group("space")))
        margin = self._margin_inside(parent, closes_on_own_line)
        member = self._member(key, value, margin) + "," * has_trailing_comma
        if margin is None:
            added = " " * bool(parent.last) + member
        else:
            closing = "" if parent.last or closes_on_own_line else self._line_end + self._margin(parent.start)
            added = self._line_end + margin + member + closing
        comma = "," if parent.last and not has_trailing_comma else ""
        return text[:content_end] + comma + text[content_end:at] + added + text[at:]

    def replace(self, member: _Member, value: Any) -> str:
        """Comments inside the old value move to just before its key."""
        text, node, margin = self._text, member.node, self._margin(member.start)
        kept = self._comments(node.start, node.end, margin)
        written = self._write(value, margin if self._starts_line(member.start) else None)
        return text[: member.start] + kept + text[member.start : node.start] + written + text[node.end :]

    def remove(self, parent: _Node, member: _Member) -> str:
        """Its comments stay. It takes the comma after it along, or else the one before."""
        text, start, end = self._text, member.start, member.node.end
        before, after, comma = text[:start], text[end:], _gap(text, end).end()
        earlier = [each.node.end for each in parent.members.values() if each.start < start]
        if text[comma] == ",":
            after = text[end:comma] + text[comma + 1 :]
        elif earlier:
            comma = _gap(text, max(earlier)).end()
            before = text[:comma] + text[comma + 1 : start]
        kept = self._comments(start, end, self._margin(start))
        if self._starts_line(start) and not kept and _LINE_END.match(after.lstrip(" \t")):
            return before.rstrip(" \t") + _LINE_END.sub("", after.lstrip(" \t"), count=1)
        is_inline_tail = earlier and not self._starts_line(start)
        return before.rstrip(" ") + kept + after if is_inline_tail else before + kept + after.lstrip(" ")

    def _comments(self, start: int, end: int, margin: str) -> str:
        comments = filter(None, re.findall(f"{_STRING}|({_COMMENT})", self._text[start:end]))
        return "".join(comment + self._line_end + margin for comment in comments)

    def _margin_inside(self, parent: _Node, closes_on_own_line: bool) -> Optional[str]:
        """The indentation of a new member, or None if it goes on the same line."""
        if parent.last and self._starts_line(parent.last.start):
            return self._margin(parent.last.start)
        if closes_on_own_line or not (parent.last or self._is_one_line):
            return self._margin(parent.start) + self._step
        return None

    def _member(self, key: Any, value: Any, margin: Optional[str]) -> str:
        return ("" if isinstance(key, int) else f"{self._write(key, None)}: ") + self._write(value, margin)

    def _write(self, value: Any, margin: Optional[str]) -> str:
        if margin is None or not isinstance(value, dict) or not value:
            return json.dumps(value, ensure_ascii=False)
        inner = margin + self._step
        members = ",".join(self._line_end + inner + self._member(key, each, inner) for key, each in value.items())
        return f"{{{members}{self._line_end}{margin}}}"

    def _before_on_line(self, at: int) -> str:
        return self._text[max(self._text.rfind("\n", 0, at), self._text.rfind("\r", 0, at)) + 1 : at]

    def _starts_line(self, at: int) -> bool:
        return not self._before_on_line(at).strip()

    def _margin(self, at: int) -> str:
        before = self._before_on_line(at)
        return before[: len(before) - len(before.lstrip(" \t"))]


class _Parser:
    def __init__(self, text: str) -> None:
        self._text = text
        self._at = 0

    def document(self) -> Optional[_Node]:
        root = self._value(0) if self._peek() else None
        if self._peek():
            raise self._expected("the end of the file")
        return root

    def _value(self, depth: int) -> _Node:
        if depth > _MAX_DEPTH:
            raise self._expected(f"no more than {_MAX_DEPTH} levels of nesting")
        first = self._peek()
        return self._object(depth) if first == "{" else self._array(depth) if first == "[" else self._scalar()

    def _object(self, depth: int) -> _Node:
        start, members, last = self._take("{"), {}, None
        while self._peek() != "}":
            if self._peek() != '"':
                raise self._expected('a key in double quotes, or "}"')
            key = self._scalar()
            self._take(":")
            last = members[key.value] = _Member(key.start, self._value(depth + 1))
            self._separator("}")
        value = {key: member.node.value for key, member in members.items()}
        return _Node(value, start, self._take("}") + 1, members, last)

    def _array(self, depth: int) -> _Node:
        start = self._take("[")
        items: Dict[int, _Member] = {}
        while self._peek() != "]":
            item = self._value(depth + 1)
            items[len(items)] = _Member(item.start, item)
            self._separator("]")
        return _Node(
            [item.node.value for item in items.values()], start, self._take("]") + 1, items, items.get(len(items) - 1)
        )

    def _scalar(self) -> _Node:
        token = _SCALAR.match(self._text, self._at)
        if token is None:
            raise self._expected("a value")
        try:
            value = json.loads(token.group(), strict=False)
        except ValueError:
            is_string = token.group().startswith('"')
            raise self._expected("a string with each backslash doubled" if is_string else "a number") from None
        self._at = token.end()
        return _Node(value, token.start(), token.end(), {})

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
        self._at = _gap(self._text, self._at).end()
        return self._text[self._at : self._at + 1]

    def _expected(self, what: str) -> ValueError:
        """Only one character is quoted, as these files hold other servers' keys."""
        lines = _LINE_END.split(self._text[: self._at])
        found = repr(self._text[self._at]) if self._at < len(self._text) else "the end of the file"
        return ValueError(f"expected {what} at line {len(lines)}, column {len(lines[-1]) + 1}, but found {found}")
