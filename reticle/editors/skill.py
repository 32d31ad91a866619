"""The agent skill that teaches `reticle call`. It has nothing of this machine in it, so a team can commit it."""

from pathlib import Path
from typing import List, Sequence

from reticle.editors.known import Editor
from reticle.files import saving
from reticle.files.confinement import inside

_MARK = b"Written by `reticle init --skill`"
_KIND = saving.FileKind("a skill that reticle wrote", lambda path: _MARK in path.read_bytes())
_CLAUDE_FOLDER, _COMMON_FOLDER = ".claude/skills", ".agents/skills"


def places(editors: Sequence[Editor]) -> List[str]:
    """Return the paths to write the skill to.

    Claude Code has a folder of its own, and other agents share one. With no editor known, both.
    """
    folders = {_CLAUDE_FOLDER if editor.name == "claude-code" else _COMMON_FOLDER for editor in editors}
    return [f"{folder}/reticle/SKILL.md" for folder in sorted(folders or (_CLAUDE_FOLDER, _COMMON_FOLDER))]


def write(project: str, place: str, dry_run: bool) -> bool:
    """Write the skill, and return whether the file was not yet as it should be."""
    path, text = inside(project, place), Path(__file__).with_name("SKILL.md").read_bytes()
    saving.check_replaceable(path, _KIND)
    if path.exists() and path.read_bytes().splitlines() == text.splitlines():
        return False
    if not dry_run:
        saving.replace(path, text, project=project)
    return True
