"""The secret that a user's daemons and clients share, and the proof that a listener knows it.

The file is read at each use, so that deleting it replaces the token for everyone at once.
"""

import hmac
import os
import re

from reticle.base.errors import ReticleError
from reticle.host import home


def read() -> str:
    """Return the token, making one if there is none."""
    path = os.path.join(home.state_dir(), "token")
    try:
        return _read(path)
    except OSError as error:
        from reticle.files import saving

        if saving.is_disk_full(error):
            raise saving.failure(error, path) from None
        raise ReticleError("no_token", f"{path} cannot be used: {error.strerror}. Remove it, and try again.") from None


def proof(token: str, nonce: str, port: int) -> str:
    """Return the answer to a nonce.

    The port is signed too, or a stranger could fetch its proof from a daemon on another port.
    """
    return hmac.new(token.encode(), f"reticle-listener:{port}:{nonce}".encode(), "sha256").hexdigest()


def same(offered: str, expected: str) -> bool:
    """Compare in constant time, whatever characters were offered."""
    return hmac.compare_digest(offered.encode("utf-8", "replace"), expected.encode())


def _read(path: str) -> str:
    if not os.path.exists(path):
        with home.draft_of(path, _fresh(), 0o600) as draft:
            home.publish_if_new(draft, path)
    if os.stat(path).st_mode & 0o077:
        os.chmod(path, 0o600)
    with open(path, "rb") as file:
        found = file.read().strip()
    if not re.fullmatch(rb"[!-~]+", found):
        found = _fresh()
        home.write_atomically(path, found, 0o600)
    return found.decode("ascii")


def _fresh() -> bytes:
    return os.urandom(32).hex().encode("ascii")
