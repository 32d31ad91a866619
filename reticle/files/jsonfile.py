"""The one reader of JSON files as people save them: any Unicode encoding, comments, trailing commas."""

import json
import os
from pathlib import Path
from typing import Any, Dict, List, Tuple, Union

from reticle.base.errors import ReticleError
from reticle.files.textfile import TextFile

MAX_BYTES = 16 * 2**20
# json5 reads some 40 KB a second, and blocks the process while it does.
MAX_RELAXED_CHARACTERS = 64 * 2**10


def read_json(path: Union[str, Path], unique_keys: bool = False) -> Any:
    """Return a file's value, or raise a ReticleError that gives the path, the place and the cause."""
    return parse_json(_read(path), str(path), unique_keys)


def parse_json(data: bytes, source: str, unique_keys: bool = False) -> Any:
    """Parse JSON that a person wrote. `source` names it in an error."""
    text = TextFile.decode(data, source).text
    if not text.strip():
        raise _bad(source, "is empty. Put JSON in it, such as {}.")
    try:
        return _parse(text, _unique if unique_keys else None)
    except _RepeatedKey as key:
        raise _bad(source, f"has the key {key} twice in one object, so one would be lost. Keep one.") from None
    except RecursionError:
        raise _bad(source, "is nested too deeply to read. Flatten it.") from None
    except ValueError as error:
        cause = str(error).replace("<string>:", "line ", 1)
        raise _bad(source, f"is not valid JSON: {cause}. Correct it there.") from None


class _RepeatedKey(Exception):
    pass


def _unique(pairs: List[Tuple[str, Any]]) -> Dict[str, Any]:
    found: Dict[str, Any] = {}
    for key, value in pairs:
        if key in found:
            raise _RepeatedKey(json.dumps(key[:80]))
        found[key] = value
    return found


def _parse(text: str, make_object: Any) -> Any:
    try:
        return json.loads(text, object_pairs_hook=make_object)
    except ValueError:
        from reticle.files import jsonc  # Not on the start-up path of a plain file.

        try:
            return json.loads(jsonc.as_json(text), object_pairs_hook=make_object)
        except ValueError as error:
            if len(text) > MAX_RELAXED_CHARACTERS:
                raise ValueError(f"{error} (single quotes and the like are read only up to 64 KB)") from None

    import json5

    return json5.loads(text, object_pairs_hook=make_object)


def _read(path: Union[str, Path]) -> bytes:
    if os.path.exists(str(path)) and not os.path.isfile(str(path)):  # Opening a pipe would block.
        raise _bad(path, "is not a file. Give the path of a JSON file.")
    try:
        with open(str(path), "rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise _bad(path, f"cannot be read: {error.strerror}. Check the path and its permissions.") from None
    if len(data) > MAX_BYTES:
        raise _bad(path, "is larger than 16 MB, the most that is read.")
    return data


def _bad(source: Union[str, Path], problem: str) -> ReticleError:
    return ReticleError("bad_file", f"{source} {problem}")
