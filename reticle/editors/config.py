"""An editor's config file. It is saved whole or not at all, with the encoding, mode and owner that it had."""

import contextlib
import copy
import difflib
import json
import os
from pathlib import Path
from typing import Any, Sequence

from reticle.base.errors import ReticleError
from reticle.base.schema import Json
from reticle.editors import toml
from reticle.files import jsonc, saving
from reticle.files.textfile import TextFile, read_bytes

MAX_MEGABYTES = 1


class Config:
    """`value` is what the file says, with the changes so far. Nothing is written before `save`."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.target = Path(os.path.realpath(str(path)))
        self.exists = os.path.lexists(str(path))
        self._syntax: Any = toml if path.suffix == ".toml" else jsonc
        self._file = TextFile.decode(read_bytes(path, MAX_MEGABYTES) if self.exists else b"", path)
        self._saved = self._text = self._file.text
        self.value = self._parse()

    @property
    def is_changed(self) -> bool:
        return self._text != self._saved

    @property
    def is_plain_utf8(self) -> bool:
        return self._file.codec == "utf-8" and not self._file.bom

    @property
    def is_strict_json(self) -> bool:
        try:
            json.loads(self._text)
        except ValueError:
            return False
        return True

    def put(self, path: Sequence[Any], value: Any) -> None:
        """Set one value. The new text is read back, and refused unless that value alone has changed."""
        wanted = _with(self.value, path, value)
        if _canonical(wanted) == _canonical(self.value):
            return
        with contextlib.suppress(Exception):  # tomlkit has errors of many kinds for layouts that it cannot edit.
            text = self._syntax.put(self._text, path, value)
            if _canonical(self._syntax.read(text)) == _canonical(wanted):
                self._text, self.value = text, wanted
                return
        key = ".".join(map(str, path))
        raise self.fault(
            f"is laid out in a way that cannot be edited safely. Set {key} to {json.dumps(value)} by hand."
        )

    def diff(self) -> str:
        old, new = (text.splitlines() for text in (self._saved, self._text))
        before = str(self.path) if self.exists else os.devnull
        return "\n".join(difflib.unified_diff(old, new, before, str(self.path), n=2, lineterm=""))

    def save(self) -> None:
        saving.replace(self.target, self._file.encode(self._text))

    def fault(self, problem: str) -> ReticleError:
        return ReticleError("bad_file", f"{self.path} {problem}")

    def _parse(self) -> Json:
        try:
            value = self._syntax.read(self._text)
        except ValueError as error:
            raise self.fault(f"cannot be parsed: {error}. Correct it there.") from None
        if not isinstance(value, dict):
            raise self.fault("must hold an object, such as {}. Correct it there.")
        return value


def _with(holder: Any, path: Sequence[Any], value: Any) -> Any:
    if not path:
        return copy.deepcopy(value)
    if isinstance(path[0], int):
        return [*holder[: path[0]], _with([*holder, None][path[0]], path[1:], value), *holder[path[0] + 1 :]]
    members = holder if isinstance(holder, dict) else {}
    return {**members, path[0]: _with(members.get(path[0]), path[1:], value)}


def _canonical(value: Any) -> str:
    """Return a value as text to compare, since TOML's nan is not equal to itself."""
    return json.dumps(value, sort_keys=True, default=str)
