"""Finds the project's file that a URL, a source map or a traceback names."""

import os
import re
from pathlib import Path
from typing import Iterator, List, Sequence, Tuple
from urllib.parse import unquote

_MAX_FOLDERS = 3000
# What Turbopack and Next's webpack put before a path. Other bracketed names, such as [projectId], are routes.
_BUNDLERS_ROOT = re.compile(r"\[project\]|\((app-pages-browser|pages-dir-(browser|node|edge)|action-browser)\)")
_SKIPPED = {"node_modules", "venv", "__pycache__", "site-packages"}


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
    """The steps of each path to such a file among the project's own."""
    for folder, files in _own_folders(project):
        if name in files:
            yield os.path.relpath(os.path.join(folder, name), project).split(os.sep)


def own_files(project: str) -> Iterator[str]:
    """The path of each from the project folder."""
    for folder, files in _own_folders(project):
        steps = [each for each in os.path.relpath(folder, project).split(os.sep) if each != "."]
        yield from ("/".join([*steps, name]) for name in files)


def _own_folders(project: str) -> Iterator[Tuple[str, List[str]]]:
    for _, (folder, inner, files) in zip(range(_MAX_FOLDERS), os.walk(project)):
        inner[:] = [each for each in inner if each not in _SKIPPED and not each.startswith(".")]
        yield folder, files


def shared_ending(ours: Sequence[str], theirs: Sequence[str]) -> int:
    return next(
        (count for count, (a, b) in enumerate(zip(reversed(ours), reversed(theirs))) if a != b),
        min(len(ours), len(theirs)),
    )
