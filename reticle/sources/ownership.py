"""Whether a file is the app's own, a library's, or a tool's output, as far as its path or URL says.

The probe (`app/ownership.js`) and the two tracers cannot import this, so each has an `is_library` of its own.
tests/sources/test_ownership.py holds all four to the same answers.
"""

import re

# `node_modules` and `next_dist` need not be folders: Turbopack puts them in the names of its chunks.
_INSTALLED = (
    r"node_modules|(?:^|/)(?:site-packages|dist-packages|__pypackages__|\.?venv/(?:bin|lib|lib64|Lib|Scripts))/"
)
_DEV_SERVERS_OWN = r"next_dist|/\.vite/deps|/@(?:vite|react-refresh|id)\b|(?:^|/)webpack/(?:runtime|bootstrap)\b"
_LIBRARY = re.compile(f"{_INSTALLED}|{_DEV_SERVERS_OWN}")
_VENDORED_OR_RUNTIME = re.compile(
    r"^(?:node:|<|internal/|native)|(?:^|/)(?:vendor|gems|pkg/mod)/"
    r"|/lib(?:64)?/(?:python|pypy|ruby|go)[\d.-]*/|^/usr/(?:lib|share|local/(?:go|lib))\b"
)
_MINIFIED = re.compile(r"\.min\.js\b")
_GENERATED = re.compile(r"(?:^|/)(?:\.next|\.nuxt|\.output|\.svelte-kit|\.vite)/")
_BUILD_FOLDER = re.compile(r"(?:^|/)(?:dist|build|out|storage/framework)/")


def is_library(path: str) -> bool:
    """Return whether a package manager or a dev server put the file there. Such a file is never the app's own."""
    return bool(_LIBRARY.search(path))


def may_be_library(path: str) -> bool:
    """Return whether a stack's frame looks like a library's or a runtime's.

    This is a guess, as an app may have a route called `vendor`. Use it to choose a line to blame, never to leave a
    file out of what must be proved.
    """
    return is_library(path) or bool(_VENDORED_OR_RUNTIME.search(path))


def is_minified(path: str) -> bool:
    return bool(_MINIFIED.search(path))


def is_generated(path: str) -> bool:
    """Return whether the file is in a folder that only a framework's build writes to."""
    return bool(_GENERATED.search(path))


def may_be_generated(path: str) -> bool:
    """Return whether the file looks like the output of a build. This is a guess, as `may_be_library` is."""
    return is_generated(path) or bool(_BUILD_FOLDER.search(path))
