"""An editor's config file. It is saved whole or not at all, with the encoding, mode and owner that it had."""

import codecs
import contextlib
import copy
import difflib
import json
import os
import shutil
from pathlib import Path
from typing import Any, Sequence

from reticle import home, system
from reticle.editors import jsonc, toml
from reticle.errors import ReticleError
from reticle.schema import Json

MAX_BYTES = 2**20
_BOM = "\ufeff"


class Config:
    """`value` is what the file says, with the changes so far. Nothing is written before `save`."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.target = Path(os.path.realpath(str(path)))
        self.exists = os.path.lexists(str(path))
        self._syntax: Any = toml if path.suffix == ".toml" else jsonc
        data = self._read() if self.exists else b""
        self._codec = _codec_of(data)
        try:
            text = data.decode(self._codec)
        except UnicodeDecodeError as error:
            line = data.count(b"\n", 0, error.start) + 1
            raise self.fault(f"is not UTF-8 or UTF-16 text (line {line}). Save it as UTF-8.") from None
        self._bom = _BOM if text.startswith(_BOM) else ""
        self._saved = self._text = text[len(self._bom) :]
        self.value = self._parse()

    @property
    def is_changed(self) -> bool:
        return self._text != self._saved

    @property
    def is_plain_utf8(self) -> bool:
        return self._codec == "utf-8" and not self._bom

    @property
    def is_strict_json(self) -> bool:
        try:
            json.loads(self._text)
        except ValueError:
            return False
        return True

    def put(self, path: Sequence[str], value: Any) -> None:
        """Set one value. The new text is read back, and refused unless that value alone has changed."""
        wanted = _with(self.value, path, value)
        if _canonical(wanted) == _canonical(self.value):
            return
        with contextlib.suppress(Exception):  # tomlkit has errors of many kinds for layouts that it cannot edit.
            text = self._syntax.put(self._text, path, value)
            if _canonical(self._syntax.read(text)) == _canonical(wanted):
                self._text, self.value = text, wanted
                return
        key = ".".join(path)
        raise self.fault(
            f"is laid out in a way that cannot be edited safely. Set {key} to {json.dumps(value)} by hand."
        )

    def diff(self) -> str:
        old, new = (text.splitlines() for text in (self._saved, self._text))
        before = str(self.path) if self.exists else os.devnull
        return "\n".join(difflib.unified_diff(old, new, before, str(self.path), n=2, lineterm=""))

    def save(self) -> None:
        data, target = (self._bom + self._text).encode(self._codec), str(self.target)
        if self.exists and not os.access(target, os.W_OK):
            raise self.fault("is read-only. Make it writable, or add what --dry-run shows by hand.")
        try:
            self.target.parent.mkdir(parents=True, exist_ok=True)
            with home.draft_of(target, data, 0o600 if self.exists else 0o666) as draft:
                if self.exists:
                    system.copy_owner(target, draft)
                    shutil.copymode(target, draft)
                os.replace(draft, target)
        except OSError as error:
            raise self.fault(f"cannot be written: {error.strerror}. Check its folder.") from None

    def fault(self, problem: str) -> ReticleError:
        return ReticleError("bad_file", f"{self.path} {problem}")

    def _read(self) -> bytes:
        if not os.path.isfile(str(self.target)):  # Opening a pipe would block.
            raise self.fault("is neither a file nor a link to one. Move it away.")
        try:
            with self.target.open("rb") as file:
                data = file.read(MAX_BYTES + 1)
        except OSError as error:
            raise self.fault(f"cannot be read: {error.strerror}. Check its permissions.") from None
        if len(data) > MAX_BYTES:
            raise self.fault("is larger than 1 MB, the most that is edited. Add the entry by hand.")
        return data

    def _parse(self) -> Json:
        try:
            value = self._syntax.read(self._text)
        except ValueError as error:
            raise self.fault(f"cannot be parsed: {error}. Correct it there.") from None
        if not isinstance(value, dict):
            raise self.fault("must hold an object, such as {}. Correct it there.")
        return value


def _codec_of(data: bytes) -> str:
    """Name a codec that leaves the BOM in the text, so that the same bytes are written back."""
    codec = json.detect_encoding(data)
    if codec in ("utf-16", "utf-32"):
        return codec + ("-le" if data.startswith(codecs.BOM_LE) else "-be")
    return codec.replace("-sig", "")


def _with(holder: Any, path: Sequence[str], value: Any) -> Any:
    if not path:
        return copy.deepcopy(value)
    members = holder if isinstance(holder, dict) else {}
    return {**members, path[0]: _with(members.get(path[0]), path[1:], value)}


def _canonical(value: Any) -> str:
    """As text, since TOML's nan is not equal to itself."""
    return json.dumps(value, sort_keys=True, default=str)
