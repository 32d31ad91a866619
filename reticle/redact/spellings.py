"""The forms of a secret that taking escapes out of a text does not undo."""

import binascii
import json
import unicodedata
from typing import Iterator, Set
from urllib.parse import quote

from reticle.redact.escapes import layers_of

_SHORTEST = 4
_SHORTEST_ENCODED = 7  # Less would be found in other data by chance.
_URL_SAFE = str.maketrans("+/", "-_")


def spellings_of(secret: str) -> Set[str]:
    data = secret.encode("utf-8", "replace")
    written = {
        secret,
        secret.strip(),
        *(unicodedata.normalize(form, secret) for form in ("NFC", "NFD", "NFKC")),
        *(secret.replace(mark, 2 * mark) for mark in "\"'"),  # In CSV and SQL.
        *(data.decode(codec, "replace") for codec in ("latin-1", "cp1252")),
    }
    escaped = (json.dumps(secret)[1:-1], json.dumps(secret, ensure_ascii=False)[1:-1], quote(data, safe="!'()*~"))
    binary = {data, secret.encode("latin-1", "replace"), *(spelling.encode("utf-8", "replace") for spelling in escaped)}
    encoded = {data.hex(), data.hex().upper(), *(form for spelling in binary for form in _in_base64(spelling))}
    # A secret may itself hold what reads as an escape.
    plain = {layer.text for spelling in written for layer in layers_of(spelling)}
    return {spelling for spelling in plain if len(spelling) >= _SHORTEST} | {
        spelling for spelling in encoded if len(spelling) >= _SHORTEST_ENCODED
    }


def _in_base64(data: bytes) -> Iterator[str]:
    """Yield the data in base64: alone, and at each of the three offsets inside longer data.

    A character that it would share with its neighbours is left out.
    """
    for offset in range(3):
        whole = binascii.b2a_base64(bytes(offset) + data).decode().strip()
        inner = whole[(8 * offset + 5) // 6 : 8 * (offset + len(data)) // 6]
        forms = [inner] if offset else [inner, whole, whole.rstrip("=")]
        for form in forms:
            yield from (form, form.translate(_URL_SAFE))
