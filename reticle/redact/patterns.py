"""Finds the secrets in a text that are known by the key before them, or by their own shape. It reads each part once."""

import re
from typing import Dict, Iterator, List, NamedTuple, Optional, Tuple

from reticle.redact.keys import MASK, SECTIONS_OWN, STEMS, Secrecy, looks_like_token, secrecy_of


class Found(NamedTuple):
    start: int
    end: int
    key: str = ""  # The one that it stands under. It has none if it was known by its value.
    is_in_prose: bool = False  # Only a colon or a space ties it to its key.
    is_nested: bool = False
    is_number: bool = False  # Of JSON, so its mask needs quotes.
    is_random: bool = False  # Only its look speaks against it.


_STRING = r""""((?:[^"\\\n]|\\.)*)"?|'((?:[^'\\\n]|\\.)*)'?"""
_KEY_END = re.compile(rf"(?:{STEMS})[\w.\[\]-]{{0,24}}(?=[\"' \t:=<>])")
_KEY_BACKWARDS = re.compile(r"[\w.\[\]-]{1,60}(?: (?:ipa|ssecca|etavirp|terces)\b)?", re.IGNORECASE)
_JOINT = re.compile(r"""(["']?)([ \t]{0,40}(?:[=-]>|:=?|=(?!=))\s{0,200}|[ \t](?:(?:is|was):? )?)(?:b(?=["']))?""")
_QUOTED = re.compile(rf'"""((?:[^"]|"(?!""))*)|{_STRING}')
_PART = re.compile(rf"(?:{_STRING})(\s*(?::|=>))?|([\[{{])|([\]}}])|(-?\d[\d.]*)(?![\w-])|([\w.+/~-]+)")
_DATA = re.compile(r"""[\[{]\s{0,80}(?:["'\[{]|\w{1,60}\s?[:=]|[\w.+/~-]{8,200}[,\]])""")
_OWN_KEY = re.compile(rf"""\b(?:{"|".join(SECTIONS_OWN)})["']?\s?(?::|=>?)\s?$""", re.IGNORECASE)
_MAX_LINE = 2000
_INDENT = re.compile(r"[ \t]*")
_NUMBER = re.compile(r"\d{3,}\b")
_FORM_VALUE = re.compile(r"[^&\s\"#;,<>]*[^&\s\"'#;,<>\\]")
_WORD = re.compile(r"[^\s\"',;<>(){}\[\]\\\0]+")
_MAX_REREAD = 200
_LINE = re.compile(r"[^\r\n\"\0]+")
_HEADER = re.compile(r"(authorization|cookie)$", re.IGNORECASE)
_SENTENCE = re.compile(r"[^\W\d]{1,15}[.:]? +[^\W\d]+(?![\w-]*[:=])")
_STATE = re.compile(
    r"\$.*|\W*|(null|nil|none|undefined|true|false|yes|no|ok|(un)?set|(in)?valid|expired|missing|required|empty|present"
    r"|incorrect|wrong|weak|strong|changed|updated|saved|refreshed|revoked|string|str|int|id|include|omit|same-origin)\W?",
    re.IGNORECASE,
)
# The key is itself a value, and the secret follows it: in a list of fields, a tag or a multipart body.
_BESIDE = re.compile(
    r"""["'](?:\s{0,80},\s{0,80}["']?value["']?\s?:\s?|[^<>\n]{0,200}?\s(?:value|content)=)(?=["'])"""
    r"""|(?:"\r?\n\r?\n|["']>|</\w{1,20}>\s{0,80}<(?:value|string)>)(?P<part>(?<=\n).+(?<!\r)|[^<\s]+(?=</))"""
    r"""|(?P<pair>["'], ?)(?=["'])"""
)
_NAMING = re.compile(r"""(?:\b(?:name|key|id|type|field)["']?\s?[:=]\s?|[\[(])["']$|<(?:name|key)>$""", re.IGNORECASE)
_VALUE_FIRST = re.compile(
    r"""\b(?:value|content(?==))"?\s?[:=]\s?"([^"\\]+)",?(?:\s[\w-]{1,30}="[^"<>]{0,80}"){0,4}\s{0,40}"?name"?\s?[:=]\s?"$"""
)
_LAST_WORD = re.compile(r"[^<\s]+\Z")
_OPENING = re.compile(r"<(?:[\w.-]{1,30}:)?$")
_TAG_END = re.compile(r"(?:\s[^<>]{0,500})?>")
_CLOSING = re.compile(r"</(?:[\w.-]{1,30}:)?([\w.-]{1,60})\s?>")
_XML_TEXT = re.compile(r"""<!\[CDATA\[(.*?)(?:\]\]>|\Z)|<[^<>]*>|([^<\s](?:[^<]*[^<\s])?)""", re.DOTALL)
_VALUE_ATTRIBUTE = re.compile(r"""\svalue=(?=["'])""")
_OWN_SHAPES = (
    ("Bearer ", re.compile(r"Bearer ([\w.~+/=-]{8,})")),
    ("Basic ", re.compile(r"Basic ([A-Za-z0-9+/]{8,}={1,2}|(?=[A-Za-z]{0,40}\d)(?:[A-Za-z0-9+/]{4}){3,}(?![\w+/]))")),
    ("eyJ", re.compile(r"(eyJ(?<![\w-]eyJ)[\w-]{8,}\.[\w-]{4,}\.[\w-]*)")),
    ("@", re.compile(r"://([^/\s?#\"<>]{1,500})@")),
    ("PRIVATE KEY", re.compile(r"-BEGIN [A-Z ]{0,20}PRIVATE KEY-----\s?([\w+/=\s\\]+)")),
)
_SHORTEST_CODE = 16
_SHORTEST_IN_PROSE = 4

# What was found under a key, and where reading goes on.
_Read = Tuple[List[Found], int]


def secrets_in(text: str) -> Iterator[Found]:
    for hint, shape in _OWN_SHAPES:
        if hint in text:
            yield from (Found(*match.span(1), key="token", is_nested=True) for match in shape.finditer(text))
    yield from _Reader(text).under_keys()


def is_state(value: str) -> bool:
    """Return whether it is a word about a secret, such as "expired", or a variable that stands for one."""
    return bool(_STATE.fullmatch(value))


def _end_of_block(text: str, at: int) -> int:
    """Return where this line ends, with those after it that are indented further."""
    indent = _INDENT.match(text, text.rfind("\n", max(at - _MAX_LINE, 0), at) + 1, at)
    depth = len(indent.group()) if indent else 0
    block = re.compile(rf".{{0,{_MAX_LINE}}}(?:\n[ \t]{{{depth + 1}}}.*)*").match(text, at)
    return block.end() if block else at


class _Reader:
    def __init__(self, text: str) -> None:
        self._text = text
        self._last_closing: Optional[Dict[str, int]] = None
        self._has_open_end = False

    def under_keys(self) -> Iterator[Found]:
        text, at = self._text, 0
        lower = text.encode("ascii", "replace").lower().decode()  # `str.lower` may change its length.
        while True:
            match = _KEY_END.search(lower, at)
            if match is None:
                return
            end = match.end()
            backwards = _KEY_BACKWARDS.match(text[max(end - 70, 0) : end][::-1])
            key = backwards.group()[::-1].lstrip("[") if backwards else ""
            found, at = self._after(key, end)
            yield from (
                secret for secret in found if secret.end > secret.start and not text.startswith(MASK, secret.start)
            )

    def _after(self, key: str, end: int) -> _Read:
        text, secrecy = self._text, secrecy_of(key)
        if not secrecy:
            code = key in ("code", "key", "oobCode") and text[end] == "=" and _FORM_VALUE.match(text, end + 1)
            if code and len(code.group()) >= _SHORTEST_CODE:
                return [Found(*code.span(), key=key)], code.end()
            return [], end
        before = text[max(end - len(key) - 32, 0) : end - len(key)]
        if "<" in before and _OPENING.search(before):
            return self._element(key, end)
        is_named = _NAMING.search(before[-12:])
        earlier = is_named and _VALUE_FIRST.search(text, max(end - len(key) - 300, 0), end - len(key))
        if earlier:
            return self._scalar(Found(*earlier.span(1), key=key), secrecy)[0], end
        beside = _BESIDE.match(text, end) if is_named else None
        if beside and beside.group("part"):
            is_markup = text[beside.start("part") - 1] == ">"  # It may be a label.
            return self._scalar(Found(*beside.span("part"), key=key), Secrecy.TOKENS if is_markup else secrecy)
        if beside:
            return self._string(key, beside.end(), Secrecy.TOKENS if beside.group("pair") else secrecy)
        joint = _JOINT.match(text, end)
        return self._value(key, secrecy, joint.group(1), joint.group(2), joint.end()) if joint else ([], end)

    def _value(self, key: str, secrecy: Secrecy, quote: str, joint: str, at: int) -> _Read:
        text, sign = self._text, joint.strip()
        first, is_loose = text[at : at + 1], sign not in (":", ":=", "=", "=>")
        if text.startswith(MASK, at) or (is_loose and quote):
            return [], at
        if "\n" in joint and not quote:  # YAML, or a line that asks for a password.
            return self._in_prose(key, Secrecy.TOKENS, at) if joint[-1] == " " else ([], at)
        if first in ("{", "[") and (quote or _DATA.match(text, at)):
            return self._nested(key, at, secrecy, may_be_cut=bool(quote))
        if first in ('"', "'"):
            closes_a_string = not quote and text[at + 1 : at + 2] in ",:)}] "  # As in {"url": "/in?token="}.
            return ([], at) if closes_a_string else self._string(key, at, Secrecy.TOKENS if is_loose else secrecy)
        return self._unquoted_value(key, secrecy, quote, joint, at)

    def _unquoted_value(self, key: str, secrecy: Secrecy, quote: str, joint: str, at: int) -> _Read:
        """Read a number of JSON, a form's value or a word. `quote` is the one that closes the key, if any."""
        text, sign = self._text, joint.strip()
        number = _NUMBER.match(text, at) if quote else None
        if number:
            is_secret = len(number.group()) > 3 or "cv" in key.lower()
            return self._scalar(Found(*number.span(), key=key, is_number=True), secrecy) if is_secret else ([], at)
        if joint == "=" and not quote:
            value = _FORM_VALUE.match(text, at)
            return self._scalar(Found(*value.span(), key=key), secrecy) if value else ([], at)
        return self._in_prose(key, secrecy if sign in (":", "=>") and not quote else Secrecy.TOKENS, at)

    def _in_prose(self, key: str, secrecy: Secrecy, at: int) -> _Read:
        """Read the value in a header line or a console call. A sentence about a password has none."""
        text = self._text
        is_header = secrecy is Secrecy.ALL and _HEADER.search(key)
        word = _WORD.match(text, at)
        # A word that is no secret may be the next key, so a short one is read again.
        nothing: _Read = ([], word.end() if word and word.end() - at > _MAX_REREAD else at)
        if not word or is_state(word.group()):
            return nothing
        line = _LINE.match(text, at) if is_header else None
        if line:
            return [Found(*line.span(), key=key, is_in_prose=True, is_nested=True)], line.end()
        is_code = text[word.end() : word.end() + 1] in ("(", "[")
        is_plain = is_code or len(word.group()) < _SHORTEST_IN_PROSE or _SENTENCE.match(text, at)
        if is_plain or not (secrecy is Secrecy.ALL or looks_like_token(word.group())):
            return nothing
        return [Found(*word.span(), key=key, is_in_prose=True, is_nested=True)], word.end()

    def _scalar(self, found: Found, secrecy: Secrecy) -> _Read:
        is_secret = secrecy >= Secrecy.SECTION or looks_like_token(self._text[found.start : found.end])
        return [found] if is_secret else [], found.end

    def _string(self, key: str, at: int, secrecy: Secrecy) -> _Read:
        match = _QUOTED.match(self._text, at)
        if not match:
            return [], at
        found, end = self._scalar(Found(*match.span(match.lastindex or 0), key=key), secrecy)
        return found, end if found else at

    def _nested(self, key: str, at: int, secrecy: Secrecy, may_be_cut: bool) -> _Read:
        """Read each value in an object or a list. Its keys stay.

        JSON with no end was cut short, and all the rest is in it. In a log, one with no end is a line of source, or is
        still being printed.
        """
        text = self._text
        found, end = self._values(key, at, len(text)) if may_be_cut or not self._has_open_end else ([], None)
        if end is None and not may_be_cut:
            self._has_open_end = True
            limit = _end_of_block(text, at)
            found, end = self._values(key, at, limit)
            end = end or limit
        found, end = self._of_section(found, secrecy, at, end or len(text))
        return [*found, *(self._sections_own(key, at, end) if secrecy is Secrecy.SECTION else ())], end

    def _sections_own(self, key: str, at: int, end: int) -> Iterator[Found]:
        """Yield the strings right under `auth` or `session` that are the secret itself: a list's items, or an `id`."""
        text, depth = self._text, 0
        for part in _PART.finditer(text, at, end):
            depth += bool(part.group(4)) - bool(part.group(5))
            is_own_string = depth == 1 and part.lastindex in (1, 2)
            if is_own_string and (text[at] == "[" or _OWN_KEY.search(text, max(part.start() - 16, at), part.start())):
                yield Found(*part.span(part.lastindex or 0), key=key, is_nested=True)

    def _values(self, key: str, at: int, limit: int) -> Tuple[List[Found], Optional[int]]:
        found, depth = [], 0
        for part in _PART.finditer(self._text, at, limit):
            depth += bool(part.group(4)) - bool(part.group(5))
            kind = part.lastindex or 0  # A string, a number, or a bare word.
            if kind in (1, 2, 6) or (kind == 7 and looks_like_token(part.group())):
                found.append(Found(*part.span(kind), key=key, is_nested=True, is_number=kind == 6))
            if not depth:
                return found, part.end()
        return found, None

    def _of_section(self, found: List[Found], secrecy: Secrecy, at: int, end: int) -> _Read:
        """Return those of a section's values that are secret: all, or else its tokens and what has a key of its own."""
        if secrecy.inside is Secrecy.ALL:
            return found, end
        tokens = [value for value in found if looks_like_token(self._text[value.start : value.end])]
        inner = _InnerReader(self._text[at:end]).under_keys()
        return tokens + [secret._replace(start=secret.start + at, end=secret.end + at) for secret in inner], end

    def _element(self, key: str, end: int) -> _Read:
        text, tag = self._text, _TAG_END.match(self._text, end)
        if not tag:
            return [], end
        attribute = _VALUE_ATTRIBUTE.search(text, end, tag.end())
        if attribute:
            return self._string(key, attribute.end(), secrecy_of(key))
        if self._last_closing is None:
            self._last_closing = {match.group(1): match.start() for match in _CLOSING.finditer(text)}
        if tag.group().endswith("/>") or self._last_closing.get(key, -1) < tag.end():
            cut = _LAST_WORD.match(text, tag.end())
            return self._scalar(Found(*cut.span(), key=key), Secrecy.TOKENS) if cut else ([], end)
        close = next(match.start() for match in _CLOSING.finditer(text, tag.end()) if match.group(1) == key)
        parts = [part for part in _XML_TEXT.finditer(text, tag.end(), close) if part.lastindex]
        found = [Found(*part.span(part.lastindex or 0), key=key, is_nested=len(parts) > 1) for part in parts]
        return self._of_section(found, secrecy_of(key), tag.end(), close)


class _InnerReader(_Reader):
    """Reads a section whose tokens have been found, and so passes over the sections in it."""

    def _after(self, key: str, end: int) -> _Read:
        return ([], end) if secrecy_of(key).inside is Secrecy.TOKENS else super()._after(key, end)
