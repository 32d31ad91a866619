"""Sets what was measured against the files as they are now. A line that has been edited since has not run."""

import itertools
import os
import re
import zlib
from typing import AbstractSet, Dict, Iterable, Iterator, List, Mapping, NamedTuple, Optional, Sequence, Set, Tuple

from reticle.backend.coverage import app_files, code_lines, inline, scripts
from reticle.backend.coverage.edits import kept_lines
from reticle.backend.coverage.git import Changes
from reticle.base.errors import ReticleError
from reticle.files.textfile import decode_leniently
from reticle.model.coverage import Coverage, Script, Version
from reticle.settings import Settings
from reticle.sources.ownership import is_library
from reticle.sources.paths import in_repository

MAX_FILES = 2000
MAX_FILE_BYTES = 2**20
RAN, MISSED, UNMEASURED = "ran", "missed", "unmeasured"
_STATEMENT = re.compile(r"\s*(?:(?:await|const|let|throw|if) |return [^(]|[\w.]+\(.*\);)")
_FILLED_IN = re.compile(r"\{[{%#]|<%")

States = Dict[str, Dict[int, str]]  # Of each changed line of code, by file.


class Measured(NamedTuple):
    versions: Mapping[str, List[Version]]  # By file.
    python: bool = False  # Whether a Python server is being measured, so that a line that it has not run was missed.
    scripts: bool = True
    imported_lazily: AbstractSet[str] = frozenset()  # A file that never loaded may be the server's, unless it is here.


class _Renumbered(NamedTuple):
    """The unedited lines of a version, by the numbers that they have now."""

    kept: Set[int]
    ran: Set[int]
    missed: Set[int]


def tally(
    settings: Settings,
    changes: Changes,
    loaded: Sequence[Script],
    in_python: Mapping[str, List[Version]],
    in_node: Sequence[Script] = (),
) -> Coverage:
    """Return which of the changed lines have run.

    `loaded` is the browser's, and `in_python` is by real path. This reads files and maps, and may take a while.
    """
    project = settings.project
    files = [file for file in changes if app_files.is_code(project, file, settings.coverage_ignore, has_run=True)]
    versions = {file: list(in_python.get(os.path.realpath(os.path.join(project, file)), ())) for file in files}
    for of_one_side, is_in_a_browser in ((loaded, True), (in_node, False)):
        for line_map, script in _line_maps(project, files, of_one_side):
            if line_map.file in versions and not (is_in_a_browser and line_map.has_server_actions):
                versions[line_map.file].append(line_map.version(script.marks))
    lazily = {name for script in loaded for name in scripts.imported_lazily(script)}
    return as_coverage(line_states(settings, changes, Measured(versions, bool(in_python), True, lazily)))


def line_states(settings: Settings, changes: Changes, measured: Measured) -> States:
    project, ignored = settings.project, settings.coverage_ignore
    present = [file for file in sorted(changes) if os.path.isfile(os.path.join(project, file))]
    files = [file for file in present if app_files.is_code(project, file, ignored, bool(measured.versions.get(file)))]
    if len(files) > MAX_FILES:
        raise ReticleError(
            "too_large", f"{len(files)} files of code have changed, and the most is {MAX_FILES}. Give a nearer base."
        )
    found = {}
    for file in files:
        data, changed, versions = read(project, file), changes[file], measured.versions.get(file, [])
        if len(data) > MAX_FILE_BYTES:
            states = dict.fromkeys(changed or [1], UNMEASURED)
        elif file.endswith(".py"):
            # A sibling package that was never loaded may be another server's.
            states = _of_python(data, versions, measured.python and bool(versions or not file.startswith("../")))
        else:
            is_lazy = file.endswith(app_files.SCRIPTS) and _stem_of(file) in measured.imported_lazily
            is_measurable = measured.scripts and (bool(versions) or is_lazy)
            states = _of_script(file, decode_leniently(data), versions, is_measurable)
        found[file] = {line: state for line, state in states.items() if changed is None or line in changed}
    return found


def as_coverage(states: States) -> Coverage:
    def listed(wanted: str) -> List[str]:
        by_file = {file: [line for line, state in states[file].items() if state == wanted] for file in sorted(states)}
        return [span for file, lines in by_file.items() for span in spans(file, lines)]

    return Coverage(ran=listed(RAN), missed=listed(MISSED), unmeasured=listed(UNMEASURED), states=states)


def read(project: str, file: str) -> bytes:
    """Return a file's bytes, up to one more than are measured."""
    with open(os.path.join(project, file), "rb") as opened:
        return opened.read(MAX_FILE_BYTES + 1)


def checksums_and_code(project: str, file: str) -> Tuple[List[int], Dict[int, str]]:
    """Return the checksums of a file's lines as they are now, and those that have code, by their numbers."""
    data = read(project, file) if os.path.isfile(os.path.join(project, file)) else b""
    if file.endswith(".py"):
        lines = data.splitlines()
        code = {at: line.decode("latin-1") for at, line in enumerate(lines, 1) if line.strip()[:1] not in b"#"}
        return [zlib.crc32(line.rstrip()) for line in lines], code
    text = decode_leniently(data)
    text = code_lines.scripts_only(text) if file.endswith(code_lines.MARKUP) else text
    texts = text.split("\n")
    return scripts.checksums(text), {number: texts[number - 1] for number in code_lines.first_tokens(text)}


def _stem_of(file: str) -> str:
    return os.path.splitext(os.path.basename(file))[0]


def _line_maps(
    project: str, files: Sequence[str], loaded: Sequence[Script]
) -> Iterator[Tuple[scripts.LineMap, Script]]:
    asked = {file for file in files if file.endswith(app_files.SCRIPTS)}
    names = {os.path.basename(file) for file in asked}
    markup = [file for file in files if file.endswith(code_lines.MARKUP)]
    known: Dict[str, Optional[str]] = {}

    def wanted(source: str) -> Optional[str]:
        if source not in known:
            may_be = (not is_library(source) and any(name in source for name in names)) or "%" in source
            known[source] = in_repository(project, source) if may_be else None
        return known[source] if known[source] in asked else None

    templates = inline.Templates(project, markup)
    for script in loaded:
        if script.is_inline and script.text and markup:
            yield from ((line_map, script) for line_map in templates.line_maps_of(script))
        if asked:
            yield from ((line_map, script) for line_map in scripts.line_maps_of(script, project, wanted))


def _of_python(data: bytes, versions: Sequence[Version], is_measuring: bool) -> Dict[int, str]:
    """Return the state of each line of a Python file.

    A statement has run if any of its lines has, and none of them has been edited. A branch in it counts apart.
    """
    lines = data.splitlines()
    now = [zlib.crc32(line.rstrip()) for line in lines]
    measured = [_renumbered(version, now) for version in versions]
    not_run = MISSED if is_measuring else UNMEASURED
    states = {}
    for statement in code_lines.statements(data):
        unedited = [version for version in measured if version.kept.issuperset(statement.lines)]
        ran = {line for version in unedited for line in statement.lines if line in version.ran}
        skipped = {line for version in unedited for line in statement.lines if line in version.missed} - ran
        if ran and skipped and statement.has_branches:
            states.update({**dict.fromkeys(ran, RAN), **dict.fromkeys(skipped, MISSED)})
        elif ran or statement.is_certain:
            written = [
                line for line in statement.lines if line <= len(lines) and lines[line - 1].strip()[:1] not in b"#"
            ]
            states.update(dict.fromkeys(written, RAN if ran else not_run))
    return states


def _renumbered(version: Version, now: List[int]) -> _Renumbered:
    kept = kept_lines(version.lines, now)
    ran, missed = ({kept[line] for line in lines if line in kept} for lines in (version.ran, version.missed))
    return _Renumbered(set(kept.values()), ran, missed)


def _of_script(file: str, text: str, versions: Sequence[Version], is_measurable: bool) -> Dict[int, str]:
    if file.endswith(code_lines.MARKUP):
        text = code_lines.scripts_only(text)
    states = dict.fromkeys(code_lines.first_tokens(text), MISSED if is_measurable else UNMEASURED)
    now = scripts.checksums(text)
    ran: Set[int] = set()
    unseen: Set[int] = set()
    compiled_away: Set[int] = set()
    runnable: Set[int] = set()
    for version in versions:
        kept = kept_lines(version.lines, now)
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
    states.update(dict.fromkeys(unseen & states.keys(), UNMEASURED))
    states.update(dict.fromkeys(ran & states.keys(), RAN))
    return states


def spans(file: str, lines: Iterable[int]) -> Iterator[str]:
    for _, run in itertools.groupby(enumerate(sorted(lines)), lambda pair: pair[1] - pair[0]):
        numbers = [line for _, line in run]
        yield f"{file}:{numbers[0]}" + (f"-{numbers[-1]}" if numbers[1:] else "")
