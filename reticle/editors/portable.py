"""The form of an entry that a team can commit: the bare command, and no path or variable of this machine."""

import os
import shutil
from pathlib import Path
from typing import Optional

from reticle.editors.known import Editor
from reticle.editors.launch import Launch, Options

COMMAND = "reticle"
_ACTIVATED = ("VIRTUAL_ENV", "CONDA_PREFIX")
_PATH_FLAGS = ("--storage-state", "--profile", "--capabilities", "--app-log")


def obstacle(editor: Editor, launch: Launch) -> str:
    """Return why the entry must have this machine's paths, or nothing if it need not."""
    if not editor.has_project_scope:
        return "this file is not the project's"
    if not (editor.project_variable or editor.tells_project):
        return f"{editor.name} cannot name the project folder"
    if not is_on_path(launch):
        return "this reticle is not on the PATH outside an activated environment (pipx or uv puts it there)"
    outside = [flag for flag, value in _relative(launch).items() if flag in _PATH_FLAGS and os.path.isabs(value or "")]
    return f"{outside[0]} is outside the project" if outside else ""


def form_of(launch: Launch) -> Launch:
    return launch._replace(program=COMMAND, options=_relative(launch), environment={})


def is_on_path(launch: Launch) -> bool:
    """Return whether an editor would find this very program by its name. It will not have an activated environment."""
    temporary = [os.path.realpath(root) for root in (launch.project, *map(os.environ.get, _ACTIVATED)) if root]
    lasting = [
        folder
        for folder in os.get_exec_path()
        if os.path.isabs(folder) and not any(_within(os.path.realpath(folder), root) for root in temporary)
    ]
    found = shutil.which(COMMAND, path=os.pathsep.join(lasting))
    if not found:
        return False
    is_shim = Path(found).parent.name == "shims"  # pyenv, asdf and mise put a script in the program's place.
    return is_shim or Path(found).resolve() == Path(launch.program).resolve()


def _relative(launch: Launch) -> Options:
    """Return the options, with each path inside the project made relative to it."""
    return {
        flag: (_within(value, launch.project) or value) if flag in _PATH_FLAGS and value else value
        for flag, value in launch.options.items()
    }


def _within(path: str, folder: str) -> Optional[str]:
    try:
        return Path(path).relative_to(folder).as_posix()
    except ValueError:
        return None
