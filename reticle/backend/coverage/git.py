"""Which lines of a project's repository differ from a revision."""

import codecs
import os
import re
import shutil
import subprocess
from typing import Dict, List, NamedTuple, Optional, Set

from reticle.base.errors import ReticleError
from reticle.base.schema import brief
from reticle.settings import Settings
from reticle.sources.paths import repository_of

_SECONDS = 20
_HUNK = re.compile(rb"^@@ -\S+ \+(\d+)(?:,(\d+))? @@.*\n((?:-.*\n)*)", re.MULTILINE)
_DIFF = ["diff", "--no-color", "--no-ext-diff", "--no-textconv", "--no-prefix", "--find-renames"]
_ONLY_CHANGES = ["--unified=0", "--inter-hunk-context=0", "--ignore-space-at-eol", "--ignore-submodules"]

# By each file's path from the project folder. None stands for all the lines of a new file.
Changes = Dict[str, Optional[Set[int]]]


class Commit(NamedTuple):
    id: str
    time: float


class Diff(NamedTuple):
    changes: Changes
    removed: Dict[str, Dict[int, List[str]]]  # By file, then by the line that they stood before.


class _Failed(Exception):
    """Its text is git's own reason."""


def commit_of(revision: str, settings: Settings) -> Commit:
    try:
        if not revision.isprintable() or revision.startswith("-"):
            raise _Failed()
        words = ["rev-list", "--timestamp", "--max-count=1", f"{revision}^{{commit}}", "--"]
        time, commit = _git(settings, settings.project, words).decode().split()
    except (_Failed, ValueError):
        raise _why_no_commit(revision, settings) from None
    return Commit(commit, float(time))


def base_of(revision: str, settings: Settings) -> Commit:
    """Return the commit that the change starts from. What a branch has gained since it was left is no part of that."""
    commit = commit_of(revision, settings)
    if revision == "HEAD":
        return commit
    try:
        shared = _git(settings, settings.project, ["merge-base", commit.id, "HEAD"]).decode().strip()
    except _Failed as reason:
        fact = f"git finds no commit that {brief(revision)} and HEAD share" + (f": {reason}" if str(reason) else "")
        raise ReticleError("bad_revision", f"{fact}.{_advice_if_shallow(settings)}") from None
    return commit if shared == commit.id else commit_of(shared, settings)


def diff_since(base: Commit, settings: Settings) -> Diff:
    """Return the change in the whole repository, which may hold the project's sibling packages."""
    diff = Diff({}, {})
    try:
        _add_changes(diff, repository_of(settings.project), base.id, settings)
    except _Failed as reason:
        raise ReticleError("no_git", f"git could not compare the project with {base.id[:7]}: {reason}") from None
    return diff


def _add_changes(diff: Diff, root: str, commit: Optional[str], settings: Settings) -> None:
    """Add those of a repository and of its submodules. With no commit, all of it is new."""

    def path_of(name: str) -> str:
        return os.path.relpath(os.path.join(root, name), settings.project).replace(os.sep, "/")

    listing = ["ls-files", "--others", "--exclude-standard", "-z", *([] if commit else ["--cached"])]
    for name in filter(None, _git(settings, root, listing).split(b"\0")):
        diff.changes[path_of(os.fsdecode(name))] = None
    patches = _git(settings, root, [*_DIFF, *_ONLY_CHANGES, commit, "--"]) if commit else b""
    for patch in re.split(rb"^diff --git ", patches, flags=re.MULTILINE):
        names = re.search(rb"^--- (.*?)\t?\n\+\+\+ (.*?)\t?$", patch, re.MULTILINE)
        if names:
            _add_patch(diff, path_of(_unquoted(names.group(1 if names.group(2) == b"/dev/null" else 2))), patch)
    for folder in _submodules(root, settings):
        try:
            pinned = _git(settings, root, ["rev-parse", f"{commit}:{folder}"]).decode().strip() if commit else None
        except _Failed:
            pinned = None
        _add_changes(diff, os.path.join(root, folder), pinned, settings)


def _add_patch(diff: Diff, file: str, patch: bytes) -> None:
    added: Set[int] = set()
    for first, count, gone in _HUNK.findall(patch):
        added.update(range(int(first), int(first) + int(count or 1)))
        if gone:
            texts = [line[1:].decode("utf-8", "replace") for line in gone.splitlines()]
            before = int(first) + 1 if count == b"0" else int(first)  # With nothing added, git names the line above.
            diff.removed.setdefault(file, {})[before] = texts
    if added:
        diff.changes[file] = added


def _submodules(root: str, settings: Settings) -> List[str]:
    """Return the folders of those that are checked out."""
    if not os.path.isfile(os.path.join(root, ".gitmodules")):
        return []
    entries = [entry.partition(b"\t") for entry in _git(settings, root, ["ls-files", "--stage", "-z"]).split(b"\0")]
    folders = [os.fsdecode(name) for mode, _, name in entries if mode.startswith(b"160000")]
    return [folder for folder in folders if os.path.exists(os.path.join(root, folder, ".git"))]


def _why_no_commit(revision: str, settings: Settings) -> ReticleError:
    try:
        _git(settings, settings.project, ["rev-parse", "--show-toplevel"])
    except _Failed as reason:
        return ReticleError("no_git", f"git will not read {settings.project}, so no change can be measured: {reason}")
    try:
        _git(settings, settings.project, ["rev-parse", "--verify", "HEAD"])
    except _Failed:
        return ReticleError("no_commit", "the repository has no commit yet. Commit what there was before the change.")
    advice = _advice_if_shallow(settings) or " Give a commit, a branch or a tag, such as main."
    return ReticleError("bad_revision", f"git knows no revision {brief(revision)}.{advice}")


def _advice_if_shallow(settings: Settings) -> str:
    is_shallow = _git(settings, settings.project, ["rev-parse", "--is-shallow-repository"]).strip() == b"true"
    return " This is a shallow clone; `git fetch --unshallow` gets the rest." if is_shallow else ""


def _unquoted(name: bytes) -> str:
    """Return a file's name. git writes one with odd characters as a C string."""
    return os.fsdecode(codecs.escape_decode(name[1:-1])[0] if name.startswith(b'"') else name)


def _git(settings: Settings, folder: str, words: List[str]) -> bytes:
    program = shutil.which("git", path=settings.environment.get("PATH"))
    if program is None:
        raise ReticleError(
            "no_git", "git is not on the PATH, and it is git that says which lines have changed. Install it."
        )
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    try:
        done = subprocess.run(
            [program, *words],
            cwd=folder,
            env={**environment, "GIT_OPTIONAL_LOCKS": "0"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            timeout=_SECONDS,
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise ReticleError("no_git", f"git {words[0]} did not finish in {_SECONDS} s. Give a nearer base.") from None
    if done.returncode:
        raise _Failed(" ".join(done.stderr.decode("utf-8", "replace").split())[:400])
    return done.stdout
