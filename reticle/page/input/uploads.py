"""The files that an upload sends."""

import base64
import mimetypes
from typing import List

from reticle.base.errors import ReticleError
from reticle.base.record import Record
from reticle.base.schema import Key, convert, refuse
from reticle.files.confinement import inside
from reticle.model.steps.action import Upload

MAX_UPLOAD_MB = 20


class File(Record):
    name: str
    type: str
    base64: str


def files_of(upload: Upload, project: str) -> List[File]:
    if (upload.path is None) == (upload.content is None):
        raise refuse('upload needs either "path", or "name" and "content".')
    if upload.content is not None:
        return [_file(upload, "file.txt", upload.content.encode("utf-8", "replace"))]
    given = upload.path if isinstance(upload.path, list) else [upload.path]
    paths = [inside(project, path) for path in convert(given, Key("array"), '"path"')]
    for path in paths:
        if not path.is_file():
            raise ReticleError("no_file", f"there is no file {path}. Give a path from the project folder.")
    if sum(path.stat().st_size for path in paths) > MAX_UPLOAD_MB << 20:
        raise ReticleError("too_large", f"an upload may be {MAX_UPLOAD_MB} MB at most. Use a smaller file.")
    return [_file(upload, path.name, path.read_bytes()) for path in paths]


def _file(upload: Upload, default_name: str, data: bytes) -> File:
    name = default_name if upload.name is None else upload.name
    return File(
        name=name, type=upload.type or mimetypes.guess_type(name)[0] or "", base64=base64.b64encode(data).decode()
    )
