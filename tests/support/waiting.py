"""Waiting on a condition instead of sleeping."""

import time


def until(probe, what="the condition", seconds=30):
    """Return the first true value of `probe()`. The limit only keeps a failure from hanging."""
    deadline = time.monotonic() + seconds
    while True:
        value = probe()
        if value:
            return value
        assert time.monotonic() < deadline, f"waited {seconds} s for {what}"
        time.sleep(0.01)
