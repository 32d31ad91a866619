"""Whether a file is the project's own. tests/sources/test_ownership.py holds `is_library` to the daemon's answers.

The recorder of lines loads this in every Python that the app starts, so it imports neither `re` nor `typing`.
"""

import os
import sys

STANDARD_LIBRARY = os.path.join(os.path.dirname(os.__file__), "")
TRACER = os.path.join(os.path.dirname(__file__), "")
_NEVER_OWN = tuple(
    os.path.join(os.path.realpath(folder), "") for folder in (STANDARD_LIBRARY, TRACER, os.path.join(sys.prefix, "bin"))
)
_INSTALLED = (
    *("node_modules", "/site-packages/", "/dist-packages/", "/__pypackages__/"),
    *(f"/{venv}/{folder}/" for venv in ("venv", ".venv") for folder in ("bin", "lib", "lib64", "Lib", "Scripts")),
)


def is_library(path: str) -> bool:
    """Return whether a package manager put the file there."""
    rooted = "/" + path.replace(os.sep, "/")
    return any(mark in rooted for mark in _INSTALLED)


def own_path(name: str, project: str) -> str:
    """Return the real path of a code's file if it is the project's own, else "". `project` ends with a separator."""
    if name.startswith("<") or "site-packages" in name:  # It spares most files the look at the disk.
        return ""
    path = os.path.realpath(name)
    is_own = (
        path.startswith(project)
        and not path.startswith(_NEVER_OWN)
        and not is_library(path[len(project) :])
        and os.path.isfile(path)  # Cython gives its frames relative names.
    )
    return path if is_own else ""
