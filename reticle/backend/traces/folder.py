"""Where tracers find the processes that listen to them."""

import os
import tempfile
from pathlib import Path

from reticle.host import home, system

_LONGEST_PATH = 80  # A Unix socket's whole path may have about 104 bytes.


def socket_folder() -> Path:
    """Return the private folder in which each daemon and each `reticle verify` has a socket, making it if need be."""
    folder = Path(home.state_dir(), "tracing")
    if len(os.fsencode(str(folder))) > _LONGEST_PATH:
        # An editor and a shell may differ on TMPDIR, and must agree on this.
        parent = "/tmp" if os.path.isdir("/tmp") else tempfile.gettempdir()
        folder = Path(parent, f"reticle-{system.user()}-{home.project_id(str(folder))}")
        if folder.is_symlink():  # Anyone can plant a link there.
            raise OSError(f"{folder} is a link")
    system.make_private_folder(str(folder), may_tighten=True)
    return folder
