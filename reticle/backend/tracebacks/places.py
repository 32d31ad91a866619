"""Finds the innermost frame that is in the project's own files. A wrong line is worse than none."""

import contextlib
import itertools
import os
import re
from typing import List, Optional, Sequence
from urllib.parse import unquote

from reticle.model.server import Frame, Place
from reticle.redact import MASK
from reticle.sources import source_maps
from reticle.sources.ownership import may_be_generated, may_be_library
from reticle.sources.paths import files_named, shared_ending

_SCRIPTS = (".js", ".mjs", ".cjs")
# The lines of webpack's modules are those of code that it generated in memory.
_IN_MEMORY = re.compile(r"webpack-internal:///(?:\([\w-]+\)/)?")
_SCHEME = re.compile(
    r"^(?:(?:rsc|about)://React/\w+/)?(?:file://|(?:webpack|turbopack)://[^/]*/(?:\[project\]/)?)?|\?.*$"
)
_MAX_FRAMES = 400
_MAX_SEARCHES = 12


class _Unclear(Exception):
    """The frame is the project's, but which file it is cannot be told."""


def own_place(frames: Sequence[Frame], project: str, folder: str) -> Optional[Place]:
    """Return the place of the first frame that is the project's own.

    `folder` is where the server runs. This reads files, and may take a while.
    """
    finder = _Finder(project, folder or project)
    with contextlib.suppress(_Unclear):
        return next(filter(None, map(finder.place_of, frames[:_MAX_FRAMES])), None)
    return None


class _Finder:
    def __init__(self, project: str, folder: str) -> None:
        self._project = project
        self._folder = folder
        self._searches = 0

    def place_of(self, frame: Frame, may_be_built: bool = True) -> Optional[Place]:
        in_memory = _IN_MEMORY.match(frame.file)
        path = _SCHEME.sub("", frame.file[in_memory.end() :] if in_memory else frame.file).replace("\\", "/")
        file = self._file_of(unquote(path) if "://" in frame.file else path, frame)
        if not file:
            return None
        if in_memory:
            return Place(file)
        real = os.path.join(self._project, file)
        if may_be_built and file.endswith(_SCRIPTS):
            original = source_maps.original_of(real, frame.line - 1, frame.column - 1, self._project)
            if original:
                return self.place_of(Frame(original.file, original.line + 1), may_be_built=False)
        if may_be_generated(file) and file.endswith((*_SCRIPTS, ".php")):
            raise _Unclear
        # A file that was edited since the server read it has other lines.
        return Place(file, frame.line if _has_line(real, frame) else None)

    def _file_of(self, path: str, frame: Frame) -> Optional[str]:
        """Return the project's own file that a path stands for, from the project folder."""
        here = os.path.realpath(os.path.join(self._folder, path)) if "\0" not in path else ""
        if here.startswith(os.path.join(self._project, "")) and os.path.isfile(here):
            file = os.path.relpath(here, self._project).replace(os.sep, "/")
            return None if may_be_library(file) else file
        if not here or may_be_library(path) or (os.path.isfile(here) and not frame.code):
            return None
        return self._local_copy_of(path, frame)

    def _local_copy_of(self, path: str, frame: Frame) -> Optional[str]:
        """Return the project's file that a path in a container, or from a source root such as Java's, stands for."""
        self._searches += 1
        if self._searches > _MAX_SEARCHES and path.endswith((".java", ".kt")):
            return self._in_source_root(path)
        parts = [part for part in path.split("/") if part not in ("", ".", "..")] or [""]
        found = list(files_named(self._project, parts[-1])) if self._searches <= _MAX_SEARCHES else []
        found = [ours for ours in found if _has_line(os.path.join(self._project, *ours), frame)]
        scored = sorted(
            (shared_ending(parts, ours), ours) for ours in found if _may_stand_for(parts, ours, path, frame)
        )
        if len(scored) > 1 and scored[-1][0] == scored[-2][0]:
            raise _Unclear
        return "/".join(scored[-1][1]) if scored else None

    def _in_source_root(self, path: str) -> Optional[str]:
        files = [f"src/main/{language}/{path}" for language in ("java", "kotlin")]
        return next((file for file in files if os.path.isfile(os.path.join(self._project, file))), None)


def _may_stand_for(parts: List[str], ours: List[str], path: str, frame: Frame) -> bool:
    """Return whether a frame's path may stand for this file of the project.

    A container mounts one of the project's folders, so only the first steps of the two paths may differ.
    """
    shared = shared_ending(parts, ours)
    if not re.match(r"/|\w:/", path):
        return shared == len(parts)
    return bool(frame.code) or (len(parts) - shared <= 3 and len(ours) - shared <= 2)


def _has_line(path: str, frame: Frame) -> bool:
    try:
        with open(path, encoding="utf-8", errors="replace") as file:
            line = next(itertools.islice(file, max(frame.line - 1, 0), None), None)
    except OSError:
        return False
    # In the traceback's copy, a secret may have been masked, and a debug page may have changed the punctuation.
    return line is not None and re.sub(r"\W", "", frame.code.partition(MASK)[0]) in re.sub(r"\W", "", line)
