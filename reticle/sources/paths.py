"""Finds the project's file that a URL, a source map or a traceback names."""

import itertools
import os
import re
from pathlib import Path
from typing import Iterator, List, Sequence, Tuple
from urllib.parse import unquote

from reticle.sources.ownership import is_library

_MAX_FOLDERS = 3000
# What Turbopack and Next's webpack put before a path. Other bracketed names, such as [projectId], are routes.
_BUNDLERS_ROOT = re.compile(r"\[project\]|\((app-pages-browser|pages-dir-(browser|node|edge)|action-browser)\)")


def repository_of(folder: str) -> str:
    """Return the root of the git repository that a folder is in, or the folder itself if it is in none."""
    start = Path(folder)
    return str(next((root for root in (start, *start.parents) if (root / ".git").exists()), start))


def in_repository(project: str, source: str) -> str:
    """Return the file as `in_project` does, unless one in a sibling package fits more of the path."""
    root, parts = repository_of(project), _steps_of(source)
    for start in range(len(parts) - 1 if root != project else 0):
        if os.path.isfile(os.path.join(project, *parts[start:])):
            break
        if os.path.isfile(os.path.join(root, *parts[start:])):
            return os.path.relpath(os.path.join(root, *parts[start:]), project).replace(os.sep, "/")
    return in_project(project, source)


def in_project(project: str, source: str) -> str:
    """Find the file that a served or mapped path stands for: the one whose path ends most like it."""
    parts = _steps_of(source)
    for start in range(max(1, len(parts) - 1)):
        if os.path.isfile(os.path.join(project, *parts[start:])):
            return "/".join(parts[start:])
    scored = sorted((-shared_ending(parts, found), len(found), found) for found in files_named(project, parts[-1]))
    is_clear = len(scored) == 1 or (scored and scored[0][0] < scored[1][0])
    return "/".join(scored[0][2] if is_clear else parts)


def _steps_of(source: str) -> List[str]:
    path = unquote(re.sub(r"^[\w-]+://[^/]*|[?#].*", "", source)).replace("\\", "/")
    parts = [part for part in path.split("/") if part not in ("", ".", "..", "@fs")]
    if parts and _BUNDLERS_ROOT.fullmatch(parts[0]):
        del parts[0]
    return parts or ["index.html"]


def files_named(project: str, name: str) -> Iterator[List[str]]:
    """Yield the path of each of the project's own files that has this name, as a list of its parts."""
    for folder, files in _own_folders(project):
        if name in files:
            yield os.path.relpath(os.path.join(folder, name), project).split(os.sep)


def own_files(project: str) -> Iterator[str]:
    """Yield the path of each of the project's own files, from the project folder."""
    for folder, files in _own_folders(project):
        steps = [step for step in os.path.relpath(folder, project).split(os.sep) if step != "."]
        yield from ("/".join([*steps, name]) for name in files)


def _own_folders(project: str) -> Iterator[Tuple[str, List[str]]]:
    for folder, inner, files in itertools.islice(os.walk(project), _MAX_FOLDERS):
        inner[:] = [name for name in inner if _is_worth_searching(name)]
        yield folder, files


def _is_worth_searching(folder: str) -> bool:
    return not (folder.startswith(".") or folder in ("venv", "__pycache__") or is_library(f"{folder}/"))


def shared_ending(ours: Sequence[str], theirs: Sequence[str]) -> int:
    """Return how many parts at the end of two paths are the same."""
    return next(
        (count for count, (a, b) in enumerate(zip(reversed(ours), reversed(theirs))) if a != b),
        min(len(ours), len(theirs)),
    )
