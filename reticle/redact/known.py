"""The secrets that are known by value. Finding them costs the same however many there are."""

import re
from collections import OrderedDict, defaultdict
from typing import DefaultDict, Dict, Iterator, List, Set, Tuple

from reticle.redact.escapes import layers_of
from reticle.redact.keys import SHORTEST_TOKEN
from reticle.redact.spellings import spellings_of

Span = Tuple[int, int]

MAX_TOKENS = 20_000
_HEAD, _GRAM, _TAIL = SHORTEST_TOKEN, 4, 48
_STRIDE = _HEAD - _GRAM + 1
_MAX_LENGTHS = 16
_SHORTEST_STUMP = 6
SHORTEST_CUT_TEXT = 200
_IN_A_PATH = re.compile(r"[\w/]")


def _folded(text: str) -> str:
    """Return the text with a space for each plus, which is how a form writes a space."""
    return text.replace("+", " ")


class _Index:
    """A value is known by its head, its length and its tail. A text is sampled so that a sample falls in any head."""

    def __init__(self) -> None:
        self._grams: Set[str] = set()
        self._lengths: Dict[str, List[int]] = {}  # By head, the longest first.
        self._prints: Set[Tuple[str, int, str]] = set()

    def add(self, value: str, max_lengths: float = float("inf")) -> None:
        head = value[:_HEAD]
        lengths = self._lengths.setdefault(head, [])
        if len(value) not in lengths and len(lengths) < max_lengths:
            lengths[:] = sorted([*lengths, len(value)], reverse=True)
        self._grams.update(head[at : at + _GRAM] for at in range(_STRIDE))
        self._prints.add((head, len(value), value[-_TAIL:]))

    def spans(self, text: str) -> Iterator[Span]:
        grams, done = self._grams, 0
        hits = [at for at in range(0, len(text), _STRIDE) if text[at : at + _GRAM] in grams] if grams else []
        for hit in hits:
            for start in range(max(done, hit - _STRIDE + 1), hit + 1):
                head = text[start : start + _HEAD]
                for length in self._lengths.get(head, ()):
                    end = start + length
                    if end <= len(text) and (head, length, text[max(start, end - _TAIL) : end]) in self._prints:
                        yield start, end
                        done = end - _HEAD  # The next may overlap it.
                        break


class Passwords:
    """What was typed, or set in the environment. None is ever forgotten."""

    def __init__(self) -> None:
        self._values: Set[str] = set()
        self._short: Set[str] = set()
        self._long = _Index()
        self._by_stump: DefaultDict[str, List[str]] = defaultdict(list)

    def __contains__(self, value: str) -> bool:
        return value in self._values

    def __bool__(self) -> bool:
        return bool(self._values)

    def add(self, value: str) -> None:
        self._values.add(value)
        self._by_stump[_folded(value[:_SHORTEST_STUMP])].append(_folded(value))
        for spelling in map(_folded, spellings_of(value)):
            (self._long if len(spelling) >= _HEAD else self._short).add(spelling)

    def spans(self, text: str) -> Iterator[Span]:
        text = _folded(text)
        yield from self._long.spans(text)
        for secret in [short for short in self._short if short in text]:
            for match in re.finditer(re.escape(secret), text):
                start, end = match.span()
                # A password such as "admin" is also an ordinary word of a path.
                if not secret.isalpha() or not _IN_A_PATH.search(text[max(start - 1, 0) : start] + text[end : end + 1]):
                    yield start, end
        if len(text) >= SHORTEST_CUT_TEXT:  # The probe may have cut it, and leaves no mark.
            text += "…"
        if "…" in text:
            yield from self._stumps(text)

    def _stumps(self, text: str) -> Iterator[Span]:
        """Yield what is left of a secret where a text was cut short."""
        longest, after = max(map(len, self._values), default=0), 0
        for cut in (match.start() for match in re.finditer("…", text)):
            for start in range(max(after, cut - longest), cut - _SHORTEST_STUMP + 1):
                secrets = self._by_stump.get(text[start : start + _SHORTEST_STUMP], ())
                if any(secret.startswith(text[start:cut]) for secret in secrets):
                    yield start, cut
                    break
            after = cut + 1


class Tokens:
    """What a page was seen to hold. When there are too many, the half that was met longest ago is forgotten."""

    def __init__(self) -> None:
        self._values: OrderedDict[str, None] = OrderedDict()
        self._index = _Index()

    def __bool__(self) -> bool:
        return bool(self._values)

    def add(self, value: str) -> None:
        for spelling in [_folded(layer.text) for layer in layers_of(value) if len(layer.text) >= _HEAD]:
            if spelling not in self._values:
                self._index.add(spelling, _MAX_LENGTHS)
            self._values[spelling] = None
            self._values.move_to_end(spelling)
        if len(self._values) > MAX_TOKENS:
            self._values, self._index = OrderedDict.fromkeys(list(self._values)[MAX_TOKENS // 2 :]), _Index()
            for kept in self._values:
                self._index.add(kept, _MAX_LENGTHS)

    def spans(self, text: str) -> Iterator[Span]:
        return self._index.spans(_folded(text))
