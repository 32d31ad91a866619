"""The project that a pytest run is about, and pages in it."""

import os
import time
from pathlib import Path
from typing import Optional

import pytest

from reticle import settings
from reticle.api import Page, ReticleError, connect
from reticle.base.deadline import Deadline
from reticle.base.terminal import printable_lines

FLOWS = Path(".reticle", "flows")
_QUEUE_SECONDS = 300
_RETRY_SECONDS = 0.2


def folder(config: "pytest.Config") -> Path:
    """Return the project folder.

    It is RETICLE_PROJECT; else the nearest with flows or settings, up to pytest's root; else that root.
    """
    start, root = config.invocation_params.dir, config.rootpath
    if os.environ.get("RETICLE_PROJECT"):
        return start / os.path.expanduser(os.environ["RETICLE_PROJECT"])
    within_root = [path for path in (start, *start.parents) if path == start or root in (path, *path.parents)]
    return next((path for path in within_root if (path / FLOWS).is_dir() or (path / settings.FILE_NAME).exists()), root)


def open_page(config: "pytest.Config", url: Optional[str]) -> Page:
    """Return a fresh page. With more workers than the daemon has leases, a test waits for its turn."""
    deadline = Deadline(_QUEUE_SECONDS)
    while True:
        try:
            return connect(url, project=folder(config))
        except ReticleError as error:
            if error.code not in ("too_many_leases", "starting") or deadline.passed:
                raise pytest.fail.Exception(f"reticle: {printable_lines(error.message)}", pytrace=False) from None
        time.sleep(_RETRY_SECONDS)
