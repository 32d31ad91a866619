"""Takes the escapes out of a text, one layer at a time, and remembers where each character came from.

Encoders differ in which characters they escape and how, so a secret is looked for in the decoded text.
"""

import bisect
import functools
import itertools
import re
from typing import List, Optional, Tuple

from reticle.base.markup import unescaped

MAX_LAYERS = 5  # Four of the app's, and the quotes that a sentence of ours puts around them.

_HEX = "[0-9A-Fa-f]"
_MORE = f"%[89ABab]{_HEX}"
_ESCAPE = re.compile(
    rf"(%(?:[CDcd]{_HEX}{_MORE}|[Ee]{_HEX}{_MORE}{_MORE}|[Ff][0-4]{_MORE}{_MORE}{_MORE}|{_HEX}{{2}}"
    rf"|u[Dd][89ABab]{_HEX}{{2}}%u{_HEX}{{4}}|u{_HEX}{{4}})"
    rf"|\\(?:u[Dd][89ABab]{_HEX}{{2}}\\u{_HEX}{{4}}|u{_HEX}{{4}}|u\{{{_HEX}{{1,6}}\}}|U{_HEX}{{8}}|x{_HEX}{{2}}"
    r"|[nrt]|[ -/:-@\[-`{-~])"
    rf"|&(?:#[0-9]{{1,7}}|#[Xx]{_HEX}{{1,6}}|[A-Za-z][A-Za-z0-9]{{1,8}});)"
)
_CONTROLS = {"n": "\n", "r": "\r", "t": "\t"}


class Layer:
    """A text, as it was given or with escapes taken out."""

    def __init__(self, parts: List[str], outer: Optional["Layer"] = None) -> None:
        """Every second one of `parts` is an escape."""
        self._outer, self._parts, self._decoded = outer, parts, list(parts)
        self._decoded[1::2] = map(_meaning, parts[1::2])
        self._starts: Optional[Tuple[List[int], List[int]]] = None
        self.text = "".join(self._decoded)

    def origin(self, at: int) -> int:
        """Return where a place in this text is in the one that was given."""
        if self._outer is None:
            return at
        self._starts = self._starts or (_starts(self._decoded), _starts(self._parts))
        here, there = self._starts
        part = bisect.bisect_right(here, at) - 1
        return self._outer.origin(there[part] + at - here[part])


def layers_of(text: str) -> List[Layer]:
    layers = [Layer([text])]
    while len(layers) <= MAX_LAYERS:
        parts = _ESCAPE.split(layers[-1].text)
        inner = Layer(parts, layers[-1]) if len(parts) > 1 else layers[-1]
        if len(inner.text) == len(layers[-1].text):
            break
        layers.append(inner)
    return layers


def _starts(parts: List[str]) -> List[int]:
    return [0, *itertools.accumulate(map(len, parts))]


@functools.lru_cache(maxsize=4096)
def _meaning(escape: str) -> str:
    if escape[0] == "&":
        return unescaped(escape) or escape
    if escape[0] == "\\" and len(escape) == 2:
        return _CONTROLS.get(escape[1], escape[1])
    if escape[1] not in "uUx":
        data = bytes.fromhex(escape.replace("%", ""))
        # A lone byte comes from a form on a page that names no charset.
        return data.decode("utf-8" if len(data) > 1 else "cp1252", "replace")
    first, *second = (int(digits, 16) for digits in re.findall(f"{_HEX}+", escape))
    code = 0x10000 + ((first & 0x3FF) << 10) + (second[0] & 0x3FF) if second else first
    return chr(code) if code <= 0x10FFFF else escape
