"""Which keys hold secrets, and which values look like one."""

import enum
import functools
import re
from typing import Optional

MASK = "[REDACTED]"
SHORTEST_TOKEN = 8

# Each key below has one of these in it, so that a text need only be searched for them.
STEMS = "pass|secret|token|credential|auth|cookie|key|session|pw|pin|otp|cv[vc]|jwt|csrf|xsrf|si[dg]|code"
_ALWAYS = (
    r"pass(word|wd|phrase|code)|secret|token|credentials?|authorization|cookie|signature"
    r"|(api|access|private|secret|auth|session)_?key|session_?id|code_?verifier|(recovery|backup)_?code"
)
_SECRET = re.compile(
    rf"({_ALWAYS})(_?(\d|confirm|confirmation|again|hash|value|base))?\]?$"
    r"|(^|[_\[.])(pwd?|pass|pin|otp|cvv|cvc|jwt|csrf|xsrf|sid|sig)\]?$"
)
# Right under `auth` or `session`, these name the secret itself.
SECTIONS_OWN = ("id", "key", "value", "access", "refresh", "bearer", "basic")
_SECTION = re.compile(rf"(^|[_\[.])(auth|session)\]?(\[({'|'.join(SECTIONS_OWN)})\])?$")
_COLLECTION = re.compile(
    r"(pass(word|phrase|code)|secret|(api|access|private|secret)_?key|session_?id|(recovery|backup)_?code"
    r"|(access|refresh|auth|api|bearer|session|csrf)_?token)s\]?$"
)
_PLURAL = re.compile(rf"({_ALWAYS})s\]?$")
_TOKEN = re.compile(r"(?=\D*\d)(?=[^A-Za-z]*[A-Za-z])\S+|(?=[^a-z]*[a-z])[A-Za-z_-]{24,}")
_NOT_A_TOKEN = re.compile(
    r"\d{4}-\d\d-\d\d|[\w.+-]{1,64}@[\w-]{1,64}\.[a-z]|\w{1,10}://|\.{0,2}/|\S{1,200}\.[a-z]{2,4}:\d"
)


class Secrecy(enum.IntEnum):
    NONE = 0
    TOKENS = 1  # `tokens` may be a lexer's, and `cookies` a baker's. Only what looks like a token is secret.
    COLLECTION = 2  # `passwords` may be a count or a heading. All that is in a list or an object under it is secret.
    SECTION = 3  # `auth` and `session` hold a secret, or an object that has the user's name beside one.
    ALL = 4

    @property
    def inside(self) -> "Secrecy":
        """That of the members of an object under such a key."""
        if self is Secrecy.COLLECTION:
            return Secrecy.ALL
        return Secrecy.TOKENS if self is Secrecy.SECTION else self


def secrecy_of(key: str) -> Secrecy:
    return _secrecy_of(key[-60:])


@functools.lru_cache(maxsize=4096)
def _secrecy_of(key: str) -> Secrecy:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|[ -]", "_", key).lower()
    grades = (
        (_SECRET, Secrecy.ALL),
        (_SECTION, Secrecy.SECTION),
        (_COLLECTION, Secrecy.COLLECTION),
        (_PLURAL, Secrecy.TOKENS),
    )
    own = next((grade for pattern, grade in grades if pattern.search(words)), Secrecy.NONE)
    # A form nests its keys as `token[value]`. `password.label` may be that too, or the name of a translation.
    above = [mark.group() for mark in re.finditer(r"[.\[]", words) if _SECRET.search(words[: mark.start()])]
    if "[" in above:
        return Secrecy.ALL
    return max(own, Secrecy.TOKENS) if above else own


def is_secret_key(key: str) -> bool:
    return secrecy_of(key) >= Secrecy.SECTION


def secret_asked_for(question: str) -> Optional[str]:
    """Return the word by which a prompt asks for a secret, if it does."""
    return next(filter(is_secret_key, re.findall(r"\w+", question)), None)


def looks_like_token(value: str) -> bool:
    """Return whether it is one long word of letters and digits, and not a date, an address or a path."""
    return len(value) >= SHORTEST_TOKEN and bool(_TOKEN.fullmatch(value)) and not _NOT_A_TOKEN.match(value)
