"""The one way in which a user's files are written: whole or not at all, and never over a file of another kind."""

import contextlib
import errno
import os
import stat
from pathlib import Path
from typing import Callable, Iterator, NamedTuple, Optional

from reticle.base.errors import ReticleError
from reticle.host import home, system


class FileKind(NamedTuple):
    noun: str
    parse: Callable[[Path], object]  # Gives something true for a file of this kind. It may raise a ReticleError.
    mode: Optional[int] = None  # By default a file keeps the one that it had.
    is_kept_out_of_git: bool = False


def save(path: Path, data: bytes, kind: FileKind, project: Optional[str] = None) -> None:
    """Make a file, or replace one of the same kind. `project` is a folder above it that must not be made."""
    check_replaceable(path, kind)
    if kind.is_kept_out_of_git:
        _keep_out_of_git(path, project)
    replace(path, data, kind.mode, project)


def check_replaceable(path: Path, kind: FileKind) -> None:
    with _explained(path):
        if not path.exists() or (path.is_file() and not path.stat().st_size):
            return
        with contextlib.suppress(ReticleError):
            if path.is_file() and kind.parse(path):
                return
    raise ReticleError("file_exists", f"{path} is not {kind.noun}, and would be lost. Move it, or give another name.")


def replace(path: Path, data: bytes, mode: Optional[int] = None, project: Optional[str] = None) -> None:
    """Replace a file that the caller has parsed. It keeps its owner and, unless one is given, its mode."""
    with _explained(path):
        exists = path.exists()
        if exists and not os.access(str(path), os.W_OK):
            raise ReticleError("file_error", f"{path} is read-only. Make it writable.")
        with _draft(path, data, mode or (0o600 if exists else 0o666), project) as draft:
            if exists:
                system.copy_owner(str(path), draft)
            if exists and mode is None:
                os.chmod(draft, stat.S_IMODE(path.stat().st_mode))
            os.replace(draft, str(path))


def create(path: Path, data: bytes, project: str) -> bool:
    """Make a file, and return whether it was new. One that exists is left as it is."""
    with _explained(path), _draft(path, data, 0o666, project) as draft:
        return home.publish_if_new(draft, path)


def is_disk_full(error: OSError) -> bool:
    return error.errno in (errno.ENOSPC, errno.EDQUOT)


def failure(error: OSError, path: object = None) -> ReticleError:
    file = path or error.filename or "a file"
    if is_disk_full(error):
        return ReticleError("disk_full", f"{file} cannot be written: the disk is full. Free some space, and try again.")
    if path:
        return ReticleError("file_error", f"{file} cannot be written: {error.strerror}. Check its folder.")
    return ReticleError("file_error", f"{file} cannot be used: {error.strerror}.")


def _keep_out_of_git(path: Path, project: Optional[str]) -> None:
    from reticle.files import gitignore  # It loads subprocess, which the proxy's start-up does without.

    file = path.with_name(".gitignore")
    with _explained(file):
        rules = gitignore.rules_that_ignore(path)
    if rules is not None:
        replace(file, rules, project=project)


@contextlib.contextmanager
def _draft(path: Path, data: bytes, mode: int, project: Optional[str]) -> Iterator[str]:
    if project and not os.path.isdir(project):
        advice = "If it has moved, start reticle in the new one."
        raise ReticleError("no_project", f"the project folder {project} has gone, so nothing was written. {advice}")
    path.parent.mkdir(parents=True, exist_ok=True)
    with home.draft_of(path, data, mode, durable=True) as draft:
        yield draft


@contextlib.contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise failure(error, path) from None
