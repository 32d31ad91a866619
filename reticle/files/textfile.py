"""A text file as someone saved it, which can be written back in the same encoding."""

import codecs
import json
from typing import NamedTuple

from reticle.base.errors import ReticleError

_BOM = "\ufeff"


class TextFile(NamedTuple):
    text: str
    codec: str = "utf-8"
    bom: str = ""

    @classmethod
    def decode(cls, data: bytes, source: object) -> "TextFile":
        """`source` names the file in an error."""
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
        return cls(text[len(bom) :], codec, bom)

    def encode(self, text: str) -> bytes:
        # Half an emoji is not valid in any of them, and its escape is valid JSON.
        return (self.bom + text).encode(self.codec, "backslashreplace")
