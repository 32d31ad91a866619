"""Finds an element's line in a template, for a framework that records only the file."""

import contextlib
import os
import re
from typing import Optional, Sequence

_MAX_CHARACTERS = 1_000_000
_NOT_MARKUP = re.compile(r"<!--.*?-->|<(script|style)\b.*?</\1>", re.DOTALL)


def line_in_template(project: str, file: str, tag: str, clues: Sequence[str]) -> Optional[int]:
    """Return the line of the tag that fits the clues best, or None if no single one does.

    `clues` are the element's own words and attribute values.
    """
    with contextlib.suppress(OSError), open(os.path.join(project, file), encoding="utf-8", errors="replace") as source:
        markup = _NOT_MARKUP.sub(lambda match: "\n" * match.group().count("\n"), source.read(_MAX_CHARACTERS))
        tags = re.finditer(rf"<{re.escape(tag)}(?=[\s/>])(?:\"[^\"]*\"|[^\">])*>[^<]*", markup)
        ranked = sorted((-_fit(match.group(), clues), match.start()) for match in tags)
        if len(ranked) == 1 or (ranked and ranked[0][0] < ranked[1][0]):
            return markup.count("\n", 0, ranked[0][1]) + 1
    return None


def _fit(written: str, clues: Sequence[str]) -> int:
    literals = {" ".join(part.split()) for part in re.split(r'[">]', written)}
    return len(literals.intersection(clues))
