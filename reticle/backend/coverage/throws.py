"""The code that exceptions skipped in a browser. V8 counts a block as it is entered, so it takes that to have run."""

import re
from typing import Dict, List, NamedTuple, Optional, Sequence

from reticle.backend.coverage.scripts import in_units, line_starts
from reticle.base.schema import Json
from reticle.model.coverage import Script

_BRACE_OR_STRING = re.compile(
    r"""[{}](?:\s*(catch|finally)\b)?|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|`(?:\\.|[^`\\])*`|//[^\n]*"""
)


class Place(NamedTuple):
    """Where one of the project's frames was as an exception was thrown. Both count from the script's start."""

    script: str  # Its id.
    line: int
    column: int


def add_skipped(stacks: Sequence[Sequence[Place]], scripts: Dict[str, Script], counts: Dict[str, List[Json]]) -> None:
    """Add what was skipped each time that its block was entered to `counts`, as functions with no counted blocks."""
    skips: Dict[str, List[range]] = {}
    for stack in stacks:
        for place in (place for place in stack if place.script in scripts):
            text = in_units(scripts[place.script].text)
            start = line_starts(text)[place.line] + place.column + 1 if text else 0
            function = _innermost([counted["ranges"][0] for counted in counts.get(place.script, ())], start)
            end = function["endOffset"] if function else start
            handler = _handler_after(text, start, end)
            skips.setdefault(place.script, []).append(range(start, handler.start() if handler else end))
            if handler and handler.group(1) == "catch":
                break
    for script, spans in skips.items():
        blocks = [block for counted in counts.get(script, ()) for block in counted["ranges"]]
        for span in set(spans):
            block = _innermost(blocks, span.start)
            exits = [
                other for other in spans if block and block["startOffset"] < other.start <= span.start < other.stop
            ]
            if block and len(exits) >= block["count"]:
                skipped = {"startOffset": span.start, "endOffset": min(span.stop, block["endOffset"]), "count": 1}
                counts[script].append({"isBlockCoverage": False, "ranges": [skipped]})


def _innermost(blocks: Sequence[Json], offset: int) -> Optional[Json]:
    around = [block for block in blocks if block["startOffset"] < offset <= block["endOffset"]]
    return min(around, key=lambda block: block["endOffset"] - block["startOffset"], default=None)


def _handler_after(text: str, start: int, end: int) -> "Optional[re.Match[str]]":
    """Return the end of the `try` block that an offset is in, if there is one before `end`."""
    depth = 0
    for token in _BRACE_OR_STRING.finditer(text, start, end):
        if token.group().startswith("{"):
            depth += 1
        elif token.group().startswith("}") and depth:
            depth -= 1
        elif token.group(1):
            return token
    return None
