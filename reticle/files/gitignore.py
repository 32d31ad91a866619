"""Keeps a file that holds a login out of git, by a rule in the `.gitignore` of its own folder.

That rule outranks those above it, and holds in a worktree, in a submodule and in a folder that is no repository yet.
"""

import os
import re
import subprocess
from pathlib import Path
from typing import Optional

from reticle.base.errors import ReticleError

_GIT_SECONDS = 10


def rules_that_ignore(path: Path) -> Optional[bytes]:
    """Return what the `.gitignore` beside a file must hold to ignore it, or None if the file is ignored already."""
    if _git_confirms(path, "--literal-pathspecs", "ls-files", "--error-unmatch"):
        advice = "Take it out with git rm --cached, or give another name."
        raise ReticleError("file_tracked", f"{path} is tracked by git, so the login would be committed. {advice}")
    if _git_confirms(path, "check-ignore", "--quiet"):
        return None
    file = path.with_name(".gitignore")
    if file.is_symlink() or file == path:
        advice = "Save it in another folder, or under another name."
        raise ReticleError("file_error", f"{file} cannot hold the rule that keeps {path.name} out of git. {advice}")
    rules = file.read_bytes() if file.exists() else b""
    rule, lines = _rule_for(path.name), rules.splitlines()
    if rule in lines and not any(line.startswith(b"!") for line in lines[lines.index(rule) :]):
        return None
    line_end = b"\r\n" if b"\r\n" in rules else b"\n"
    if rules and not rules.endswith(b"\n"):
        rules += line_end
    return rules + rule + line_end


def _rule_for(name: str) -> bytes:
    escaped = re.sub(r"[\\*?\[ ]", r"\\\g<0>", name)
    return b"/" + os.fsencode(re.sub(r"[\r\n]", "?", escaped))


def _git_confirms(path: Path, *words: str) -> bool:
    """Return whether a git command about a file succeeds. With no git or no repository, it does not."""
    folder = next(parent for parent in path.parents if parent.is_dir())
    try:
        done = subprocess.run(
            ["git", "-C", str(folder), *words, "--", f"./{path.relative_to(folder)}"],
            env={name: value for name, value in os.environ.items() if not name.startswith("GIT_")},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            timeout=_GIT_SECONDS,
            check=False,
        )
    except (OSError, subprocess.TimeoutExpired):
        return False
    return done.returncode == 0
