"""The one reader of JSON files as people save them: any Unicode encoding, comments, trailing commas."""

import contextlib
import json
import os
from typing import Any, Dict, List, Tuple

from reticle.base.errors import ReticleError
from reticle.files.textfile import TextFile, read_bytes

MAX_MEGABYTES = 16


def read_json(path: "str | os.PathLike[str]", unique_keys: bool = False) -> Any:
    """Return a file's value, or raise a ReticleError that gives the path, the place and the cause."""
    return parse_json(read_bytes(path, MAX_MEGABYTES), str(path), unique_keys)


def parse_json(data: bytes, source: str, unique_keys: bool = False) -> Any:
    """Parse JSON that a person wrote. `source` names it in an error."""
    text = TextFile.decode(data, source).text
    if not text.strip():
        raise _bad(source, "is empty. Put JSON in it, such as {}.")
    try:
        return _loads(text, unique_keys)
    except _RepeatedKey as key:
        raise _bad(source, f"has the key {key} twice in one object, so one would be lost. Keep one.") from None
    except RecursionError:
        raise _bad(source, "is nested too deeply to read. Flatten it.") from None
    except ValueError as error:
        raise _bad(source, f"is not valid JSON: {error}. Correct it there.") from None


def _loads(text: str, unique_keys: bool) -> Any:
    make_object = _unique if unique_keys else None
    with contextlib.suppress(ValueError):  # Most files are strict already, and rewriting takes 0.1 s a megabyte.
        return json.loads(text, object_pairs_hook=make_object)

    from reticle.files.relaxed_json import to_strict

    return json.loads(to_strict(text), object_pairs_hook=make_object)


class _RepeatedKey(Exception):
    pass


def _unique(pairs: List[Tuple[str, Any]]) -> Dict[str, Any]:
    found: Dict[str, Any] = {}
    for key, value in pairs:
        if key in found:
            raise _RepeatedKey(json.dumps(key[:80]))
        found[key] = value
    return found


def _bad(source: str, problem: str) -> ReticleError:
    return ReticleError("bad_file", f"{source} {problem}")
