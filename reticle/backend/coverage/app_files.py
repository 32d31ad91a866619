"""Which changed files are the app's code, and which are its tests, its tools' output or no code at all."""

import contextlib
import fnmatch
import os
import re
from typing import Sequence

from reticle.backend.coverage.code_lines import MARKUP
from reticle.sources.ownership import is_generated, is_library

SCRIPTS = (".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".tsx", ".vue", ".svelte", ".astro")
OTHER_LANGUAGES = (".go", ".rb", ".php", ".java", ".kt", ".cs", ".rs", ".ex", ".scala", ".swift", ".dart")
_WITHOUT_LINES_THAT_RUN = (".css", ".scss", ".sass", ".less", ".sql", ".prisma")
REPORT_MARK = re.compile(rb"<title>reticle (?:verify|proof): ")
_TEST_OR_TYPES = re.compile(
    r"(?:^|/)__tests__/|(?:^|/)(?:test_[^/]*|conftest)\.py$|_test\.\w+$|\.(?:test|spec|stories|d)\.\w+$"
)
_AMONG_TESTS = re.compile(r"(?:^|/)(?:(?:tests?|e2e)/|tests\.py$)")
_ROUTED_BY_FOLDER = re.compile(r"(?:^|/)(?:routes|pages|templates|app(?=/.*\.[jt]sx?$))/")
_HEAD_BYTES = 1000


def is_code(project: str, file: str, ignored: Sequence[str] = (), has_run: bool = False) -> bool:
    """Return whether a file's lines can run in the app. A folder called `tests` may be a route, as in /tests."""
    if not file.endswith((".py", *SCRIPTS, *OTHER_LANGUAGES, *MARKUP)):
        return False
    return _is_the_apps(file, ignored, has_run) and not (file.endswith(MARKUP) and _is_a_report(project, file))


def is_style_or_schema(file: str, ignored: Sequence[str] = ()) -> bool:
    return file.endswith(_WITHOUT_LINES_THAT_RUN) and _is_the_apps(file, ignored, has_run=False)


def _is_the_apps(file: str, ignored: Sequence[str], has_run: bool) -> bool:
    if is_library(file) or is_generated(file) or _TEST_OR_TYPES.search(file):
        return False
    if any(_fits(file, pattern) for pattern in ignored):
        return False
    among_tests, routed = _AMONG_TESTS.search(file), _ROUTED_BY_FOLDER.search(file)
    return not among_tests or has_run or bool(routed and routed.start() < among_tests.start())


def _fits(file: str, pattern: str) -> bool:
    """Return whether a pattern names the file or a folder above it, from the project folder or at any depth."""
    bare = re.sub(r"^(?:\./|\*\*/|/)|/(?:\*\*)?$", "", pattern)
    return any(fnmatch.fnmatchcase(file, form) for form in (bare, f"{bare}/*", f"*/{bare}", f"*/{bare}/*"))


def _is_a_report(project: str, file: str) -> bool:
    with contextlib.suppress(OSError), open(os.path.join(project, file), "rb") as opened:
        return bool(REPORT_MARK.search(opened.read(_HEAD_BYTES)))
    return False
