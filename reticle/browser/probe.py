"""The JavaScript that scripts/build-probe bundles, as text."""

import functools
from pathlib import Path


def probe_function() -> str:
    """Return the probe, which is one function."""
    return _bundle("bundle.js")


def axe_function() -> str:
    """Return the function that gives axe-core."""
    return _bundle("axe.js")


def indexeddb_function() -> str:
    """Return the function that writes a storage state's databases."""
    return _bundle("indexeddb.js")


def translator_script() -> str:
    """Return the script for the tab in which Chromium's driver translates BiDi."""
    return _bundle("translator.js")


@functools.lru_cache(maxsize=None)
def _bundle(name: str) -> str:
    return (Path(__file__).parent.parent / "probe" / name).read_text(encoding="utf-8")
