"""Files that a tool reads or writes stay inside the project folder."""

import os
import re
from pathlib import Path

from reticle.base.errors import ReticleError
from reticle.base.schema import brief, refuse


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
    """Return where something with this name is kept under .reticle/. A name is never a path."""
    if not re.fullmatch(r"\w[\w .-]{0,99}", name) or ".." in name:
        raise refuse(
            f"{brief(name)} is not a name. "
            "Use up to 100 letters, digits, spaces, dots, dashes and underscores, with no folders."
        )
    return inside(project, os.path.join(".reticle", folder, name if name.endswith(suffix) else name + suffix))
