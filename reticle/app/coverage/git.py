"""Which lines of a project differ from a revision."""

import codecs
import os
import re
import shutil
import subprocess
from typing import Dict, List, Optional, Set

from reticle.errors import ReticleError
from reticle.schema import brief
from reticle.settings import Settings

_SECONDS = 20
_HUNK = re.compile(rb"^@@ -\S+ \+(\d+)(?:,(\d+))? @@", re.MULTILINE)
_DIFF = ["diff", "--no-color", "--no-ext-diff", "--no-textconv", "--no-prefix", "--relative", "--find-renames"]
_ONLY_CHANGES = ["--unified=0", "--inter-hunk-context=0", "--ignore-space-at-eol"]

# By each file's path from the project folder. None stands for all the lines of a new file.
Changes = Dict[str, Optional[Set[int]]]


def commit_of(base: str, settings: Settings) -> str:
    if _git(settings, ["rev-parse", "--is-inside-work-tree"]) is None:
        raise ReticleError(
            "no_git",
            f"{settings.project} is in no git repository that git will read, so there is no change to measure.",
        )
    is_name = base.isprintable() and not base.startswith("-")
    commit = _git(settings, ["rev-parse", "--verify", "--quiet", f"{base}^{{commit}}"]) if is_name else None
    if commit and re.fullmatch(rb"[0-9a-f]+\s*", commit):
        return commit.decode().strip()
    if _git(settings, ["rev-parse", "--verify", "--quiet", "HEAD"]) is None:
        raise ReticleError("no_commit", "the repository has no commit yet. Commit what there was before the change.")
    raise ReticleError(
        "bad_revision", f"git knows no revision {brief(base)}. Give a commit, a branch or a tag, such as main."
    )


def changes_since(base: str, settings: Settings) -> Changes:
    diff = _git(settings, [*_DIFF, *_ONLY_CHANGES, commit_of(base, settings), "--"])
    untracked = _git(settings, ["ls-files", "--others", "--exclude-standard", "-z"])
    if diff is None or untracked is None:
        raise ReticleError("no_git", f"git could not compare the project with {brief(base)}. Try `git diff` there.")
    changes: Changes = {os.fsdecode(name): None for name in untracked.split(b"\0") if name}
    for patch in re.split(rb"^diff --git ", diff, flags=re.MULTILINE):
        name = re.search(rb"^\+\+\+ (.*?)\t?$", patch, re.MULTILINE)
        spans = [range(int(first), int(first) + int(count or 1)) for first, count in _HUNK.findall(patch)]
        if name and any(spans):
            changes[_unquoted(name.group(1))] = {line for span in spans for line in span}
    return changes


def _unquoted(name: bytes) -> str:
    """git writes an odd name as a string of C's."""
    return os.fsdecode(codecs.escape_decode(name[1:-1])[0] if name.startswith(b'"') else name)


def _git(settings: Settings, words: List[str]) -> Optional[bytes]:
    program = shutil.which("git", path=settings.environment.get("PATH"))
    if program is None:
        raise ReticleError(
            "no_git", "git is not on the PATH, and it is git that says which lines have changed. Install it."
        )
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    try:
        done = subprocess.run(
            [program, *words],
            cwd=settings.project,
            env={**environment, "GIT_OPTIONAL_LOCKS": "0"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            timeout=_SECONDS,
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise ReticleError("no_git", f"git {words[0]} did not finish in {_SECONDS} s. Give a nearer base.") from None
    return None if done.returncode else done.stdout
