"""The folder that holds the token, the logs and the record of each daemon.

Paths are strings here and in the link, to spare each call from a shell the loading of pathlib.
"""

import contextlib
import os
from typing import Iterator, Tuple

from reticle.base.errors import ReticleError
from reticle.host import system

VARIABLE = "RETICLE_STATE_DIR"


def state_dir() -> str:
    """Return the first usable state folder, making it if need be."""
    tried = []
    for folder, is_reticles_own in _candidates():
        try:
            system.make_private_folder(folder, may_tighten=is_reticles_own)
        except OSError as error:
            tried.append(f"{folder} ({error.strerror})")
        else:
            return folder
    raise ReticleError(
        "no_state_folder",
        f"no folder can hold reticle's state. Tried {', '.join(tried)}. Set {VARIABLE} to a folder of yours.",
    )


def preferred_state_dir() -> str:
    return os.path.abspath(os.path.expanduser(os.environ.get(VARIABLE) or os.path.join("~", ".reticle")))


def _candidates() -> Iterator[Tuple[str, bool]]:
    """Yield each folder to try, and whether its mode may be tightened.

    A folder that the user chose may have other uses, so its mode is left as it is.
    """
    yield preferred_state_dir(), not os.environ.get(VARIABLE)

    import tempfile

    fallback = os.path.join(tempfile.gettempdir(), f"reticle-{system.user()}")
    if not os.path.islink(fallback):  # Anyone can plant a link in the temporary folder.
        yield fallback, True


def project_id(project: str) -> str:
    """Name a project folder in a way that fits a file name or a URL, and does not give its path away."""
    import hashlib

    return hashlib.sha256(os.fsencode(project)).hexdigest()[:16]


def write_atomically(path: "str | os.PathLike[str]", data: bytes, mode: int = 0o644) -> None:
    """Replace a file so that a reader sees the old content or the new, never a part."""
    try:
        with draft_of(path, data, mode) as draft:
            os.replace(draft, path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None


@contextlib.contextmanager
def draft_of(path: "str | os.PathLike[str]", data: bytes, mode: int, durable: bool = False) -> Iterator[str]:
    """Yield a complete temporary file beside `path`, for the caller to move or link into place."""
    draft = os.path.join(os.path.dirname(path), f".{os.urandom(6).hex()}.tmp")
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(data)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        yield draft
    finally:
        with contextlib.suppress(OSError):
            os.unlink(draft)


def publish_if_new(draft: str, path: "str | os.PathLike[str]") -> bool:
    """Return whether the draft became the file. Of several writers one wins, because a link never replaces a file."""
    try:
        os.link(draft, path)
    except OSError:
        if os.path.exists(path):
            return False
        os.replace(draft, path)  # This file system has no hard links.
    return True
