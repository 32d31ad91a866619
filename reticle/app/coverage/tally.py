"""Sets what was measured against the files as they are now. A line that has been edited since has not run."""

import difflib
import itertools
import os
import re
import zlib
from typing import Dict, Iterator, List, Mapping, NamedTuple, Optional, Sequence, Set

from reticle.app.coverage import code_lines, inline, scripts
from reticle.app.coverage.git import Changes
from reticle.errors import ReticleError
from reticle.model.coverage import Coverage, Script, Version
from reticle.source_files import in_project

MAX_FILES = 2000
MAX_FILE_BYTES = 2**20
_IN_A_BROWSER = (".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".tsx", ".vue", ".svelte", ".astro")
_ELSEWHERE = (".go", ".rb", ".php", ".java", ".kt", ".cs", ".rs", ".ex", ".scala", ".swift", ".dart")
_NOT_THE_APP = re.compile(
    r"(?:^|/)(?:node_modules|site-packages|\.?venv|\.next|\.nuxt|\.svelte-kit|tests?|__tests__|e2e)/"
    r"|(?:^|/)(?:test_[^/]*|tests|conftest)\.py$|_test\.\w+$|\.(?:test|spec|stories|d)\.\w+$"
)
_STATEMENT = re.compile(r"\s*(?:(?:await|const|let|throw|if) |return [^(]|[\w.]+\(.*\);)")
_FILLED_IN = re.compile(r"\{[{%#]|<%")
_SERVER_ACTIONS = re.compile(r"""(?:\s|//[^\n]*\n)*["']use server["']""")
_RAN, _MISSED, _UNMEASURED = "ran", "missed", "unmeasured"


class _Measured(NamedTuple):
    """The unedited lines of a version, by the numbers that they have now."""

    kept: Set[int]
    ran: Set[int]
    missed: Set[int]


def tally(
    project: str,
    changes: Changes,
    loaded: Sequence[Script],
    in_python: Mapping[str, List[Version]],
    in_node: Sequence[Script] = (),
) -> Coverage:
    """`loaded` is the browser's, and `in_python` is by real path. This reads files and maps, and may take a while."""
    files = [each for each in sorted(changes) if _is_code(each) and os.path.isfile(os.path.join(project, each))]
    if len(files) > MAX_FILES:
        raise ReticleError(
            "too_large", f"{len(files)} files of code have changed, and the most is {MAX_FILES}. Give a nearer base."
        )
    in_browser, on_server = _measured_in_scripts(project, files, loaded), _measured_in_scripts(project, files, in_node)
    lists: Dict[str, List[str]] = {_RAN: [], _MISSED: [], _UNMEASURED: []}
    for file in files:
        path, changed = os.path.join(project, file), changes[file]
        with open(path, "rb") as opened:
            data = opened.read(MAX_FILE_BYTES + 1)
        if len(data) > MAX_FILE_BYTES:
            states = dict.fromkeys(changed or [1], _UNMEASURED)
        elif file.endswith(".py"):
            states = _of_python(data, in_python.get(os.path.realpath(path), []), bool(in_python))
        else:
            text = data.decode("utf-8-sig", "replace")
            # The browser gets only stubs of server actions.
            versions = [] if _SERVER_ACTIONS.match(text) else in_browser.get(file, [])
            states = _of_script(file, text, versions + on_server.get(file, []), loaded)
        for state, entries in lists.items():
            entries += _spans(file, [line for line in states if states[line] == state and line in (changed or [line])])
    return Coverage(ran=lists[_RAN], missed=lists[_MISSED], unmeasured=lists[_UNMEASURED])


def _is_code(file: str) -> bool:
    return file.endswith((".py", *_IN_A_BROWSER, *_ELSEWHERE, *code_lines.MARKUP)) and not _NOT_THE_APP.search(file)


def _measured_in_scripts(project: str, files: Sequence[str], loaded: Sequence[Script]) -> Dict[str, List[Version]]:
    asked, names = set(files), {os.path.basename(each) for each in files}
    known: Dict[str, Optional[str]] = {}

    def wanted(source: str) -> Optional[str]:
        if source not in known:
            may_be = ("node_modules" not in source and any(name in source for name in names)) or "%" in source
            known[source] = in_project(project, source) if may_be else None
        return known[source] if known[source] in asked else None

    found = inline.versions_by_file(project, [each for each in files if each.endswith(code_lines.MARKUP)], loaded)
    for script in loaded if any(each.endswith(_IN_A_BROWSER) for each in files) else ():
        for file, version in scripts.versions_of(script, project, wanted):
            if not file.endswith(code_lines.MARKUP):
                found.setdefault(file, []).append(version)
    return found


def _of_python(data: bytes, versions: Sequence[Version], is_measuring: bool) -> Dict[int, str]:
    """A statement has run if any of its lines has, and none of them has been edited. A branch in it counts apart."""
    lines = data.splitlines()
    now = [zlib.crc32(line.rstrip()) for line in lines]
    measured = [_renumbered(each, now) for each in versions]
    states = {}
    for statement in code_lines.statements(data):
        unedited = [each for each in measured if each.kept.issuperset(statement.lines)]
        ran = {line for each in unedited for line in statement.lines if line in each.ran}
        skipped = {line for each in unedited for line in statement.lines if line in each.missed} - ran
        if ran and skipped and statement.has_branches:
            states.update({**dict.fromkeys(ran, _RAN), **dict.fromkeys(skipped, _MISSED)})
        elif ran or statement.is_certain:
            written = [
                each for each in statement.lines if each <= len(lines) and lines[each - 1].strip()[:1] not in b"#"
            ]
            states.update(dict.fromkeys(written, _RAN if ran else _MISSED if is_measuring else _UNMEASURED))
    return states


def _renumbered(version: Version, now: List[int]) -> _Measured:
    kept = _kept_lines(version.lines, now)
    ran, missed = ({kept[line] for line in lines if line in kept} for lines in (version.ran, version.missed))
    return _Measured(set(kept.values()), ran, missed)


def _of_script(file: str, text: str, versions: Sequence[Version], loaded: Sequence[Script]) -> Dict[int, str]:
    if file.endswith(code_lines.MARKUP):
        text = code_lines.scripts_only(text)
    is_measurable = bool(versions) or _is_imported_lazily(file, loaded)
    states = dict.fromkeys(code_lines.first_tokens(text), _MISSED if is_measurable else _UNMEASURED)
    now = scripts.checksums(text)
    ran: Set[int] = set()
    unseen: Set[int] = set()
    compiled_away: Set[int] = set()
    runnable: Set[int] = set()
    for version in versions:
        kept = _kept_lines(version.lines, now)
        ran.update(kept[line] for line in version.ran if line in kept)
        unseen.update(kept[line] for line in version.unseen if line in kept)
        runnable.update(kept[line] for line in (*version.ran, *version.missed, *version.unseen) if line in kept)
        compiled_away.update(kept.values())
    # A statement that is not in the browser's copy was shaken out, or is the server's.
    lines, absent = text.split("\n"), compiled_away - runnable
    unseen.update(line for line in absent if _STATEMENT.match(lines[line - 1]))
    if file.endswith(code_lines.MARKUP):  # What a template fills in does not reach the browser as it is written.
        unseen.update(line for line in states if line not in runnable and _FILLED_IN.search(lines[line - 1]))
    states = {line: state for line, state in states.items() if line in unseen or line not in absent}
    return {line: _RAN if line in ran else _UNMEASURED if line in unseen else state for line, state in states.items()}


def _is_imported_lazily(file: str, loaded: Sequence[Script]) -> bool:
    """A file that never loaded may be the server's, unless the browser has been told to import it."""
    name = re.escape(os.path.splitext(os.path.basename(file))[0])
    pattern = re.compile(rf"import\(\s*[\"'`][^\"'`]*/{name}(?:\.\w+)?[?\"'`]")
    return file.endswith(_IN_A_BROWSER) and any(pattern.search(each.text) for each in loaded)


def _kept_lines(then: List[int], now: List[int]) -> Dict[int, int]:
    """The number that each unedited line has now, by the one that it had."""
    if then == now:
        return {line: line for line in range(1, len(now) + 1)}
    blocks = difflib.SequenceMatcher(None, then, now).get_matching_blocks()
    return {block.a + at: block.b + at for block in blocks for at in range(1, block.size + 1)}


def _spans(file: str, lines: List[int]) -> Iterator[str]:
    for _, run in itertools.groupby(enumerate(sorted(lines)), lambda pair: pair[1] - pair[0]):
        numbers = [line for _, line in run]
        yield f"{file}:{numbers[0]}" + (f"-{numbers[-1]}" if numbers[1:] else "")
