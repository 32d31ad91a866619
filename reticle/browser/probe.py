"""The probe, as the text of one JavaScript function."""

import functools
from pathlib import Path


@functools.lru_cache(maxsize=None)
def probe_function() -> str:
    return (Path(__file__).parent.parent / "probe" / "bundle.js").read_text(encoding="utf-8")
