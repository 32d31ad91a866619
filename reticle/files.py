"""Files that a tool reads or writes stay inside the project folder."""

import base64
import mimetypes
import os
import re
from pathlib import Path
from typing import List

from reticle.errors import ReticleError
from reticle.schema import Json, Key, brief, convert, refuse

MAX_UPLOAD_MB = 20


def inside(project: str, path: str) -> Path:
    """Resolve a path, links and all, or refuse it."""
    try:
        resolved = Path(os.path.realpath(os.path.join(project, path)))
    except ValueError:
        raise refuse(f"{brief(path)} is not a usable path.") from None
    if Path(project) not in resolved.parents:
        raise ReticleError(
            "outside_project", f"{brief(path, 200)} is outside the project folder {project}. Use a file inside it."
        )
    return resolved


def named_file(project: str, folder: str, name: str, suffix: str) -> Path:
    """Where something with this name is kept under .reticle/. A name is never a path."""
    if not re.fullmatch(r"\w[\w .-]{0,99}", name) or ".." in name:
        raise refuse(
            f"{brief(name)} is not a name. "
            "Use up to 100 letters, digits, spaces, dots, dashes and underscores, with no folders."
        )
    return inside(project, os.path.join(".reticle", folder, name if name.endswith(suffix) else name + suffix))


def files_to_upload(project: str, args: Json) -> List[Json]:
    if ("path" in args) == ("content" in args):
        raise refuse('upload needs either "path", or "name" and "content".')
    if "content" in args:
        return [_file(args.get("name", "file.txt"), args["content"].encode("utf-8", "replace"), args)]
    given = args["path"] if isinstance(args["path"], list) else [args["path"]]
    paths = [inside(project, path) for path in convert(given, Key("array"), '"path"')]
    for path in paths:
        if not path.is_file():
            raise ReticleError("no_file", f"there is no file {path}. Give a path from the project folder.")
    if sum(path.stat().st_size for path in paths) > MAX_UPLOAD_MB << 20:
        raise ReticleError("too_large", f"an upload may be {MAX_UPLOAD_MB} MB at most. Use a smaller file.")
    return [_file(args.get("name", path.name), path.read_bytes(), args) for path in paths]


def _file(name: str, data: bytes, args: Json) -> Json:
    return {
        "name": name,
        "type": args.get("type") or mimetypes.guess_type(name)[0] or "",
        "base64": base64.b64encode(data).decode(),
    }
