"""Adds, replaces and removes one member of a JSON text, and leaves the rest as it was written."""

import json
import re
from typing import Any, Optional

from reticle.files.jsonc.parser import COMMENT, LINE_END, STRING, Member, Node, gap_at


def line_end_of(text: str) -> str:
    found = LINE_END.search(text)
    return found.group() if found else "\n"


class Layout:
    """Writes new text in the manner of the old: its line ends, its indentation and its trailing commas."""

    def __init__(self, text: str, root: Node) -> None:
        self._text = text
        self._line_end = line_end_of(text)
        self._is_one_line = bool(root.members) and not LINE_END.search(text, root.start, root.end)
        self._step = (self._margin(root.last.start)[len(self._margin(root.start)) :] if root.last else "") or "  "

    def add(self, parent: Node, key: str, value: Any) -> str:
        text = self._text
        content_end = parent.last.node.end if parent.last else parent.start + 1
        gap = gap_at(text, content_end)
        has_trailing_comma = text[gap.end()] == ","
        if has_trailing_comma:
            gap = gap_at(text, gap.end() + 1)
        at, closes_on_own_line = gap.start("space"), bool(LINE_END.search(gap.group("space")))
        margin = self._margin_inside(parent, closes_on_own_line)
        member = self._member(key, value, margin) + ("," if has_trailing_comma else "")
        if margin is None:
            added = f" {member}" if parent.last else member
        else:
            closing = "" if parent.last or closes_on_own_line else self._line_end + self._margin(parent.start)
            added = self._line_end + margin + member + closing
        comma = "," if parent.last and not has_trailing_comma else ""
        return text[:content_end] + comma + text[content_end:at] + added + text[at:]

    def replace(self, member: Member, value: Any) -> str:
        """Return the text with a member's value replaced. Comments inside the old value move to just before its key."""
        text, node, margin = self._text, member.node, self._margin(member.start)
        kept = self._comments(node.start, node.end, margin)
        written = self._write(value, margin if self._starts_line(member.start) else None)
        return text[: member.start] + kept + text[member.start : node.start] + written + text[node.end :]

    def remove(self, parent: Node, member: Member) -> str:
        """Return the text without a member, and without the comma after it or else the one before.

        Its comments stay.
        """
        text, start, end = self._text, member.start, member.node.end
        before, after, comma = text[:start], text[end:], gap_at(text, end).end()
        earlier = [sibling.node.end for sibling in parent.members.values() if sibling.start < start]
        if text[comma] == ",":
            after = text[end:comma] + text[comma + 1 :]
        elif earlier:
            comma = gap_at(text, max(earlier)).end()
            before = text[:comma] + text[comma + 1 : start]
        kept = self._comments(start, end, self._margin(start))
        if self._starts_line(start) and not kept and LINE_END.match(after.lstrip(" \t")):
            return before.rstrip(" \t") + LINE_END.sub("", after.lstrip(" \t"), count=1)
        is_inline_tail = earlier and not self._starts_line(start)
        return before.rstrip(" ") + kept + after if is_inline_tail else before + kept + after.lstrip(" ")

    def _comments(self, start: int, end: int, margin: str) -> str:
        comments = filter(None, re.findall(f"{STRING}|({COMMENT})", self._text[start:end]))
        return "".join(comment + self._line_end + margin for comment in comments)

    def _margin_inside(self, parent: Node, closes_on_own_line: bool) -> Optional[str]:
        """Return the indentation of a new member, or None if it goes on the same line."""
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
        members = ",".join(self._line_end + inner + self._member(key, item, inner) for key, item in value.items())
        return f"{{{members}{self._line_end}{margin}}}"

    def _before_on_line(self, at: int) -> str:
        return self._text[max(self._text.rfind("\n", 0, at), self._text.rfind("\r", 0, at)) + 1 : at]

    def _starts_line(self, at: int) -> bool:
        return not self._before_on_line(at).strip()

    def _margin(self, at: int) -> str:
        before = self._before_on_line(at)
        return before[: len(before) - len(before.lstrip(" \t"))]
