"""Takes a part of the app's text for a sentence or a listing. No cut here leaves a piece of a secret in the open.

A cut or a pair of quotes can part a secret from its key. So what the text itself gives away, by a key, a shape or a
look, is masked first. A secret that is known only by its value is kept whole or left out whole, and the exit masks it:
only the exit knows whether it is a secret of this project's.
"""

import bisect
import functools
import json
from typing import Any, List, Sequence, Tuple

from reticle.redact.data import map_leaves
from reticle.redact.escapes import layers_of
from reticle.redact.keys import MASK
from reticle.redact.known import SHORTEST_CUT_TEXT
from reticle.redact.patterns import Found
from reticle.redact.redactor import process_redactor
from reticle.redact.spans import by_key, by_look, masked, merged

_LONGEST_LINE = 2000


def excerpt(text: str, length: int = _LONGEST_LINE, mark: str = "…") -> str:
    """Return the start of a text, masked and then cut. `mark` follows it if there was more."""
    return _start_of(_masked_text(text), length, mark)


def excerpt_of_ends(text: str, length: int) -> str:
    """Return so much of each end of a text, masked and then cut."""
    text = _masked_text(text)
    if len(text) <= 2 * length:
        return text
    known = process_redactor().find_known(text)
    return f"{text[: _around(length, known)[0]]}\n…\n{text[_around(len(text) - length, known)[1] :]}"


def quote(value: Any, length: int = 80, path: Sequence[str] = ()) -> str:
    """Return the start of a text or of decoded JSON as JSON, masked and then cut. `path` has the keys above it."""
    safe = map_leaves(value, path, _masked_leaf)
    return _start_of(json.dumps(safe, ensure_ascii=False, separators=(",", ":")), length, "…")


def cut(text: str, length: int) -> str:
    """Return the start of a text unmasked, for evidence. It ends before any secret that the cut would disguise."""
    if len(text) <= length:
        return text
    still_found = set(_all_secrets(text[:length]))
    disguised = [found.start for found in _all_secrets(text) if found not in still_found]
    return text[: min([length, *disguised])]


def start_before_secrets(text: str) -> str:
    """Return as much of a text's start as has no secret in it."""
    secrets = _all_secrets(text)
    return text[: secrets[0].start] if secrets else text


def redact_url(url: str) -> str:
    """Return a whole URL without the secrets that it gives away by itself."""
    return masked(url, _evident_secrets(url))


def _masked_leaf(leaf: Any, is_secret: bool) -> Any:
    if is_secret:
        return MASK
    return _masked_text(leaf) if isinstance(leaf, str) else leaf


def _masked_text(text: str) -> str:
    """Return the text without its evident secrets, nor the known ones that the exit could no longer find.

    Those are one that overlaps an evident secret, and what the probe's own cut left of one at the text's end.
    """
    evident = _evident_secrets(text)
    may_be_cut = len(text) >= SHORTEST_CUT_TEXT
    if not evident and not may_be_cut:
        return text
    known = process_redactor().find_known(text)
    stumps = [found for found in known[-1:] if may_be_cut and found.end == len(text)]
    must_mask = merged([*evident, *stumps])
    starts = [found.start for found in must_mask]

    def overlaps_one(found: Found) -> bool:
        before = bisect.bisect_left(starts, found.end)
        return before > 0 and must_mask[before - 1].end > found.start

    return masked(text, merged([*must_mask, *filter(overlaps_one, known)]))


def _start_of(text: str, length: int, mark: str) -> str:
    if len(text) <= length:
        return text
    return text[: _around(length, process_redactor().find_known(text))[0]] + mark


def _around(place: int, secrets: Sequence[Found]) -> Tuple[int, int]:
    """Return the start and the end of the secret that a cut at this place would split, or else the place twice."""
    return next(((found.start, found.end) for found in secrets if found.start < place < found.end), (place, place))


def _all_secrets(text: str) -> List[Found]:
    return merged([*_evident_secrets(text), *process_redactor().find_known(text)])


def _find_evident(text: str) -> Sequence[Found]:
    layers = layers_of(text)
    return merged([*by_key(layers), *by_look(layers)])


# The judge quotes the same texts round after round.
_in_a_line = functools.lru_cache(maxsize=2048)(_find_evident)
_in_a_body = functools.lru_cache(maxsize=16)(_find_evident)


def _evident_secrets(text: str) -> Sequence[Found]:
    return _in_a_line(text) if len(text) <= _LONGEST_LINE else _in_a_body(text)
