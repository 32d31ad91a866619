"""Takes what a browser ran of a script back to the lines of the project's files."""

import contextlib
import itertools
import json
import os
import re
import zlib
from typing import Any, Callable, Dict, Iterator, List, NamedTuple, Optional, Set, Tuple
from urllib.parse import urljoin

from reticle.backend.coverage import code_lines
from reticle.files.textfile import decode_leniently
from reticle.model.coverage import RUN, UNSEEN, Script, Source, Tick, Version
from reticle.sources import source_maps

_ASTRAL = re.compile("[\U00010000-\U0010ffff]")
_IMPORTS = re.compile(r"""\bimport\b|\bfrom\s*["']""")
_LAZY_IMPORT = re.compile(r"""\bimport\(\s*["'`][^"'`]*/([^/"'`?]+?)(?:\.\w+)?[?"'`]""")
_SERVER_ACTIONS = re.compile(r"""(?:\s|//[^\n]*\n)*["']use server["']""")

# Gives the project's file that a source stands for, if that is one of those that are asked about.
Wanted = Callable[[str], Optional[str]]
_Places = Dict[int, List[Tuple[int, int]]]  # For each line of a source: each column, and its offset in the script.


class LineMap(NamedTuple):
    """Where the lines of one source are in a script. A line has run if its first token has."""

    source: Source
    offsets: Dict[int, List[int]]  # A line with none cannot be seen to run.
    at_top_level: Set[int]
    has_server_actions: bool = False  # The browser gets only stubs of those.

    @property
    def file(self) -> str:
        return self.source.file

    def tick(self, at: float, marks: bytearray) -> Tick:
        ran, unseen = [], []
        for line, offsets in self.offsets.items():
            found = {marks[offset] for offset in offsets}
            if RUN in found:
                ran.append(line)
            elif UNSEEN in found or not found:
                unseen.append(line)
        return Tick(at, self.source, ran, unseen, [line for line in ran if line in self.at_top_level])

    def version(self, marks: bytearray) -> Version:
        tick = self.tick(0, marks)
        return self.source.version(tick.ran, tick.unseen)


def imported_lazily(script: Script) -> Set[str]:
    """Return the name of each module that it imports on demand, without its ending."""
    return set(_LAZY_IMPORT.findall(script.text))


def checksums(text: str) -> List[int]:
    return [zlib.crc32(line.rstrip().encode("utf-8", "replace")) for line in text.split("\n")]


def line_maps_of(script: Script, project: str, wanted: Wanted) -> Iterator[LineMap]:
    if script.source_map is None:
        file = None if script.lost_its_map or script.is_inline else wanted(script.url)
        if file:
            yield as_it_is(script, file)
        if file and script.url.startswith("webpack"):
            yield _rewritten(script, project, file)
        return
    with contextlib.suppress(ValueError, LookupError, TypeError, AttributeError, OSError):
        for source_map, top, left in source_maps.sections_of(json.loads(script.source_map)):
            sources = [source_maps.source_at(source_map, at) for at in range(len(source_map["sources"]))]
            files = {at: wanted(urljoin(script.url, source)) for at, source in enumerate(sources)}
            places = _places_in(script, source_map, top, left) if any(files.values()) else {}
            for at, file in files.items():
                text = _text_of(source_map, at, os.path.join(project, file), script) if file and at in places else None
                if file and text is not None:
                    written = _as_written(text, os.path.join(project, file), script)
                    yield _line_map(script, file, text, places[at], checksums(written))


def as_it_is(script: Script, file: str) -> LineMap:
    """Return the map of a script that is its own source."""
    starts = line_starts(in_units(script.text))
    tokens = code_lines.first_tokens(in_units(script.text))
    places = {line: [(column, starts[line - 1] + column)] for line, column in tokens.items()}
    return _line_map(script, file, script.text, places, checksums(script.text))


def _rewritten(script: Script, project: str, file: str) -> LineMap:
    """Return a map in which the lines that webpack rewrote, such as those that use an import, are unseen."""
    text = ""
    with contextlib.suppress(OSError):
        text = _unedited(os.path.join(project, file), script) or ""
    lines, served = checksums(text), set(checksums(script.text))
    unseen = [line for line in code_lines.first_tokens(text) if lines[line - 1] not in served]
    return LineMap(Source(file, lines, unseen), {line: [] for line in unseen}, set())


def in_units(text: str) -> str:
    """Return the text with two characters for each emoji or the like, as offsets and columns count UTF-16 units."""
    return _ASTRAL.sub("__", text)


def line_starts(text: str) -> List[int]:
    return [0, *itertools.accumulate(len(line) + 1 for line in text.split("\n"))]


def _places_in(script: Script, source_map: Any, top: int, left: int) -> Dict[int, _Places]:
    text = in_units(script.text)
    starts = line_starts(text)
    places: Dict[int, _Places] = {}
    origin = None
    for segment in source_maps.segments_of(source_map):
        offset = starts[top + segment.line] + segment.column + (0 if segment.line else left)
        previous, origin = origin, (segment.source, segment.source_line, segment.source_column)
        # esbuild begins a line by repeating the last mapping, although that line may be outside its block.
        is_carried_over = not segment.column and origin == previous
        if segment.source is not None and not is_carried_over:
            # A map that has only whole lines points at their indentation.
            lead = (
                code_lines.LEAD.match(text, offset, starts[top + segment.line + 1] - 1) if not segment.column else None
            )
            place = segment.source_column, lead.end() if lead else offset
            places.setdefault(segment.source, {}).setdefault(segment.source_line + 1, []).append(place)
    return places


def _text_of(source_map: Any, index: int, path: str, script: Script) -> Optional[str]:
    """Return a source's text: the map's own copy, or else the file on disk, unless that has been edited since."""
    copies = source_map.get("sourcesContent") or []
    if index < len(copies) and isinstance(copies[index], str):
        return str(copies[index]).lstrip("\ufeff")
    return _unedited(path, script)


def _unedited(path: str, script: Script) -> Optional[str]:
    """Return a file's text, unless it has been edited since the script was loaded."""
    with open(path, "rb") as file:
        return decode_leniently(file.read()) if os.path.getmtime(path) < script.loaded_at else None


def _as_written(text: str, path: str, script: Script) -> str:
    """Return a source's text as its author wrote it.

    Vite maps a plain script to itself, with its imports already rewritten. Those lines are taken from the file.
    """
    served = text.split("\n")
    written = (_unedited(path, script) or "").split("\n") if script.text.startswith(text) else []
    if len(written) != len(served):
        return text
    return "\n".join(ours if _IMPORTS.search(theirs) else theirs for theirs, ours in zip(served, written))


def _line_map(script: Script, file: str, text: str, places: _Places, lines: List[int]) -> LineMap:
    text = in_units(text)
    tokens = code_lines.first_tokens(text)
    handlers = code_lines.inline_handlers(text) if file.endswith(".vue") else {}
    defaults = code_lines.default_values(text, tokens)
    offsets = {}
    for line, token in tokens.items():
        mapped = [(column, offset) for column, offset in places.get(line, ()) if offset < len(script.marks)]
        columns = [column for column, _ in mapped if column >= handlers.get(line, token)]
        first = min(columns or ([] if line in handlers else [column for column, _ in mapped]), default=None)
        at_first = [] if line in defaults else [offset for column, offset in mapped if column == first]
        if mapped:
            offsets[line] = [max(at_first)] if at_first and line in handlers else at_first
    top_level = code_lines.at_top_level(text, tokens)
    return LineMap(Source(file, lines, sorted(offsets)), offsets, top_level, bool(_SERVER_ACTIONS.match(text)))
