"""Finds the values that look like a credential by themselves: long, and made of characters that spell nothing."""

import hashlib
import operator
import re
from typing import Iterator, List, Tuple

from reticle.redact.keys import MASK

SHORTEST = 20
_SAMPLE = 128
_FEWEST_PAIRS = 12
_FEWEST_DISTINCT = 8

# After each letter, those that often follow it in a word.
_FOLLOWERS = (
    "abcdfgiklmnprstuvy baeiloruy cacehiklortu dadeiorsu eacdefgilmnprstvwx faefiloru gaehilnoru haeiot "
    "iabcdefglmnoprstvz jaeosu kaeio ladeilostuy mabeimopu nacdefginostu obcdfgklmnoprstuvw paehiloprtu qu "
    "racdegimnorstuvy sacehiopstuy taehiorstuy uabcdegilmnprst vaeio waehio xpt ylmnops zaei"
)
_LETTER_PAIRS = {row[0] + follower for row in _FOLLOWERS.split() for follower in row[1:]}
_NATURAL_PAIRS = {
    *(spelling for pair in _LETTER_PAIRS for spelling in (pair, pair.capitalize(), pair.upper())),
    *(f"{number:02}" for number in range(100)),
}

# Turns each character that a value may have into "a", and all others into a space.
_OUTLINE = bytes(ord("a" if re.match(r"[\w+/-]", chr(code), re.ASCII) else " ") for code in range(256))
_PADDING = re.compile(r"={0,2}")
_IN_A_HOST = re.compile(r"://(?:[^/\s@]*@)?[\w.:-]*\Z")
_LONGEST_HOST = 300
_WORD = re.compile(rf"[\w-]{{{SHORTEST},}}={{0,2}}", re.ASCII)
_BASE64 = re.compile(r"[A-Za-z0-9+/]+={0,2}")
_IN_A_PATH_OR_A_FORM = re.compile(r"^/[^+=]*$|(?:^|[/+])[a-z]{3,}[/+]")
_SEPARATORS = re.compile(r"[-_+/=]+")
# Letters that only lead a number, as in an IBAN, do not make it hex.
_HEX = re.compile(r"(?=.*\d[a-f])[\da-f]+|(?=.*\d[A-F])[\dA-F]+")
_SLUG = re.compile(r"(?:[a-z\d]{0,12}[-_])+[a-z\d]{0,12}")
# A UUID, a MongoDB ObjectId, a ULID and a CUID.
_ID = re.compile(
    r"(?<![A-Za-z\d])(?:[\da-fA-F]{8}(?:-[\da-fA-F]{4}){3}-[\da-fA-F]{12}|[\da-f]{24}|01[\dA-HJKMNP-TV-Z]{24}"
    r"|c[j-p][\da-z]{23})(?![A-Za-z\d])"
)
_ASSET = re.compile(
    r"(?:\.[\w-]{1,30}){0,2}\.(?:[cm]?js|css|map|hot-update|wasm|woff2?|[ot]tf|png|jpe?g|gif|svg|webp|avif|ico"
    r"|[jt]sx?|vue|svelte|py|rb|php|go|java)\b"
)
_PREFIX = re.compile(r"(?:[a-z]{2,12}[_-]){0,3}")
_FRAGMENT = re.compile(r"[A-Za-z\d]{6,}")
FINGERPRINT = re.compile(re.escape(MASK) + r"~[\da-f]{8}")


def random_spans(text: str) -> Iterator[Tuple[int, int]]:
    """Yield where each such value is, but for ids of a known form, hosts and the names of assets and source files."""
    for start, end in _long_runs(text):
        if _is_whole_value(text[start:end]) and not _is_in_a_host(text, start):
            yield start, end
            continue
        for word in _WORD.finditer(text, start, end):
            if (
                _is_random(word.group())
                and not _ASSET.match(text, word.end())
                and not _is_in_a_host(text, word.start())
            ):
                yield word.span()


def fingerprint(value: str) -> str:
    """Return a mask by which a random value can be known again, after any prefix such as `sk_live_`.

    The value is too long to be guessed from it.
    """
    if FINGERPRINT.fullmatch(value):
        return value
    digest = hashlib.sha256(value.encode("utf-8", "replace")).hexdigest()
    return f"{_PREFIX.findall(value)[0]}{MASK}~{digest[:8]}"


def may_hide(text: str, words: str) -> bool:
    """Return whether `words` could be a part of a value that has left only its fingerprint in the text."""
    return bool(_FRAGMENT.fullmatch(words) and FINGERPRINT.search(text)) and _are_unnatural([words])


def _long_runs(text: str) -> Iterator[Tuple[int, int]]:
    """Yield the runs that are long enough to hold such a value. Most text has none, and `find` is quick to say so."""
    outline = (text + " ").encode("ascii", "replace").translate(_OUTLINE)
    start = outline.find(b"a" * SHORTEST)
    while start >= 0:
        end = outline.find(b" ", start)
        yield start, end + len(_PADDING.findall(text[end : end + 2])[0])
        start = outline.find(b"a" * SHORTEST, end)


def _is_in_a_host(text: str, at: int) -> bool:
    end = at + 2 if text.startswith("//", at) else at  # A run may begin with the slashes before the host.
    return bool(_IN_A_HOST.search(text, max(at - _LONGEST_HOST, 0), end))


def _is_whole_value(run: str) -> bool:
    """Return whether its slashes and pluses are base64's own, and do not part a path or a form's words."""
    is_base64 = ("/" in run or "+" in run) and _BASE64.fullmatch(run)
    return bool(is_base64) and not _IN_A_PATH_OR_A_FORM.search(run[:_SAMPLE]) and _is_random(run)


def _is_random(word: str) -> bool:
    """Return whether it spells nothing as a whole, or has a long part that does not, as a key with a prefix has."""
    if _SLUG.fullmatch(word[:_SAMPLE]):
        return False
    parts = _SEPARATORS.split(_ID.sub("-", word[:_SAMPLE]))
    long_parts = [part for part in parts if len(part) >= SHORTEST]
    return _are_long_and_unnatural(parts) or any(_are_long_and_unnatural([part]) for part in long_parts)


def _are_long_and_unnatural(parts: List[str]) -> bool:
    is_long = sum(len(part) - 1 for part in parts if part) >= _FEWEST_PAIRS
    return is_long and len(set("".join(parts))) >= _FEWEST_DISTINCT and _are_unnatural(parts)


def _are_unnatural(parts: List[str]) -> bool:
    """Return whether they are hex, or most of their pairs of characters are rare in words and numbers."""
    if len(parts) == 1 and _HEX.fullmatch(parts[0]):
        return True
    pairs = [pair for part in parts for pair in map(operator.add, part, part[1:])]
    return 2 * sum(map(_NATURAL_PAIRS.__contains__, pairs)) < len(pairs)
