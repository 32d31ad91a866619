"""Which lines of a file are still there after it was edited. It takes time in step with the file's length."""

import bisect
from collections import Counter
from typing import Dict, Iterator, List, Sequence, Tuple

_MAX_COMPARED = 40_000  # Pairs of lines. difflib takes time in step with their number, or worse.
_MAX_SKIPPED = 60
_RESUMES_AFTER = 8  # Equal lines.

_Pairs = Iterator[Tuple[int, int]]


def kept_lines(then: Sequence[int], now: Sequence[int]) -> Dict[int, int]:
    """Return the number that each unedited line has now, by the one that it had. Both are lists of checksums."""
    return {old + 1: new + 1 for old, new in _matches(list(then), list(now), use_anchors=True)}


def _matches(then: List[int], now: List[int], use_anchors: bool) -> _Pairs:
    import difflib

    head = _common_length(then, now)
    tail = _common_length(then[head:][::-1], now[head:][::-1])
    yield from ((index, index) for index in range(head))
    old, new = then[head : len(then) - tail], now[head : len(now) - tail]
    if len(old) * len(new) <= _MAX_COMPARED:
        blocks = difflib.SequenceMatcher(None, old, new).get_matching_blocks() if old and new else []
        middle: _Pairs = ((block.a + at, block.b + at) for block in blocks for at in range(block.size))
    else:
        middle = _between_anchors(old, new) if use_anchors else _in_step(old, new)
    yield from ((head + old_index, head + new_index) for old_index, new_index in middle)
    yield from ((len(then) - back, len(now) - back) for back in range(tail, 0, -1))


def _common_length(first: List[int], second: List[int]) -> int:
    return next((at for at, (a, b) in enumerate(zip(first, second)) if a != b), min(len(first), len(second)))


def _between_anchors(old: List[int], new: List[int]) -> _Pairs:
    old_start = new_start = 0
    for old_end, new_end in [*_anchors(old, new), (len(old), len(new))]:
        gap = _matches(old[old_start:old_end], new[new_start:new_end], use_anchors=False)
        yield from ((old_start + old_index, new_start + new_index) for old_index, new_index in gap)
        if old_end < len(old):
            yield old_end, new_end
        old_start, new_start = old_end + 1, new_end + 1


def _anchors(old: List[int], new: List[int]) -> List[Tuple[int, int]]:
    """Return the longest run, in the order of both, of the lines that each has once."""
    in_old, in_new = Counter(old), Counter(new)
    places = {line: index for index, line in enumerate(new) if in_new[line] == in_old[line] == 1}
    pairs = [(index, places[line]) for index, line in enumerate(old) if line in places]
    ends: List[int] = []
    depths = []
    for _, new_index in pairs:
        depth = bisect.bisect(ends, new_index)
        ends[depth : depth + 1] = [new_index]
        depths.append(depth)
    run: List[Tuple[int, int]] = []
    for pair, depth in zip(reversed(pairs), reversed(depths)):
        if depth == len(ends) - len(run) - 1:
            run.append(pair)
    return run[::-1]


def _in_step(old: List[int], new: List[int]) -> _Pairs:
    """Walk down both, and after an edit go on at the nearest place where they agree. What is past reach is edited."""
    old_index = new_index = 0
    while old_index < len(old) and new_index < len(new):
        if old[old_index] == new[new_index]:
            yield old_index, new_index
            old_index, new_index = old_index + 1, new_index + 1
            continue
        skips = (
            (old_index + gone, new_index + both - gone) for both in range(1, _MAX_SKIPPED) for gone in range(both + 1)
        )
        resumed = next(((a, b) for a, b in skips if old[a : a + _RESUMES_AFTER] == new[b : b + _RESUMES_AFTER]), None)
        if resumed is None:
            return
        old_index, new_index = resumed
