"""Makes a process start sooner. Loading modules leaves next to no garbage, yet sets off many searches for it."""

import contextlib
import gc
from typing import Iterator


@contextlib.contextmanager
def without_collections() -> Iterator[None]:
    """Collect no garbage in the block, and leave what it has made out of all later collections."""
    gc.disable()
    try:
        yield
    finally:
        if hasattr(gc, "freeze"):  # Python 3.7 and later.
            gc.freeze()  # novermin
        gc.enable()
