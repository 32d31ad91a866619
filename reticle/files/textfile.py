"""Turns a user's file into text. `json.detect_encoding` tells UTF-8, UTF-16 and UTF-32 apart, with or without a BOM."""

import codecs
import json
import os

from reticle.base.errors import ReticleError
from reticle.base.struct import Struct

_BOM = "\ufeff"


def read_bytes(path: "str | os.PathLike[str]", max_megabytes: int) -> bytes:
    """Return a file's content, or raise a ReticleError that gives the path and the cause."""
    if os.path.lexists(path) and not os.path.isfile(path):  # Opening a pipe would block.
        raise ReticleError("bad_file", f"{path} is not a file, nor a link to one. Move it away, or give another path.")
    try:
        with open(path, "rb") as file:
            data = file.read(max_megabytes * 2**20 + 1)
    except OSError as error:
        advice = "Check the path and its permissions."
        raise ReticleError("bad_file", f"{path} cannot be read: {error.strerror}. {advice}") from None
    if len(data) > max_megabytes * 2**20:
        raise ReticleError("bad_file", f"{path} is larger than {max_megabytes} MB, the most that is read.")
    return data


def decode_leniently(data: bytes) -> str:
    """Return the text of a file that is only looked at, such as the app's source. Bad bytes are replaced."""
    return data.decode(json.detect_encoding(data), "replace")


class TextFile(Struct):
    """A file's text, and what it takes to write that back in the same encoding."""

    text: str
    codec: str = "utf-8"
    bom: str = ""

    @classmethod
    def decode(cls, data: bytes, source: object) -> "TextFile":
        """Return the text, or raise a ReticleError that names `source`."""
        codec = json.detect_encoding(data).replace("-sig", "")
        if codec in ("utf-16", "utf-32"):  # These would drop the BOM, and with it the byte order.
            codec += "-le" if data.startswith(codecs.BOM_LE) else "-be"
        try:
            text = data.decode(codec)
        except UnicodeDecodeError as error:
            line = data.count(b"\n", 0, error.start) + 1
            message = f"{source} is not UTF-8 or UTF-16 text (line {line}). Save it as UTF-8."
            raise ReticleError("bad_file", message) from None
        bom = _BOM if text.startswith(_BOM) else ""
        return cls(text=text[len(bom) :], codec=codec, bom=bom)

    def encode(self, text: str) -> bytes:
        # No encoding can hold a lone surrogate, but its escape is valid JSON.
        return (self.bom + text).encode(self.codec, "backslashreplace")
