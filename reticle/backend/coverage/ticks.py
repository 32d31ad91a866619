"""Which of the project's lines ran, and when: in its browsers, and in its Python and Node servers."""

import os
from pathlib import Path
from typing import Dict, Iterator, List, Sequence, Set
from weakref import WeakKeyDictionary

from reticle.backend.coverage import inline, node_server, scripts
from reticle.backend.coverage.code_lines import MARKUP
from reticle.backend.coverage.python_server import PythonLines
from reticle.backend.logs.runs import Run
from reticle.model.coverage import Script, Tick
from reticle.sources.ownership import is_library
from reticle.sources.paths import in_repository


class Ticks:
    """Collects the lines that have run. It reads files and maps, so call it in a thread, one caller at a time."""

    def __init__(self, project: str) -> None:
        self._project = project
        self._python: Dict[str, PythonLines] = {}  # By run.
        self._node: Dict[Path, node_server.NodeScripts] = {}
        self._maps: WeakKeyDictionary[Script, List[scripts.LineMap]] = WeakKeyDictionary()
        self._templates = inline.Templates(project)
        self.imported_lazily: Set[str] = set()

    @property
    def measures_python(self) -> bool:
        return any(lines.sources for lines in self._python.values())

    def read(self, runs: Sequence[Run], in_browsers: Sequence[Script]) -> List[Tick]:
        """Return what has run since the last reading."""
        self._python = {run.id: self._python.get(run.id) or PythonLines(run) for run in runs}
        files = [path for run in runs for path in node_server.files_of(run)]
        self._node = {path: self._node.get(path) or node_server.NodeScripts(path) for path in files}
        ticks = [self._in_project(tick) for lines in self._python.values() for tick in lines.read()]
        for script in (script for reader in self._node.values() for script in reader.read()):
            ticks += self._ticks_of(script, is_in_a_browser=False)
        for script in in_browsers:
            ticks += self._ticks_of(script, is_in_a_browser=True)
        return ticks

    def _in_project(self, tick: Tick) -> Tick:
        file = os.path.relpath(tick.source.file, self._project).replace(os.sep, "/")
        return tick._replace(source=tick.source.at(file))

    def _ticks_of(self, script: Script, is_in_a_browser: bool) -> Iterator[Tick]:
        if script.unread and script.text and script not in self._maps:
            self._maps[script] = self._line_maps(script, is_in_a_browser)
        while script.unread and script.text:
            at, marks = script.unread.popleft()
            yield from (line_map.tick(at, marks) for line_map in self._maps[script])

    def _line_maps(self, script: Script, is_in_a_browser: bool) -> List[scripts.LineMap]:
        if script.is_inline:
            return self._templates.line_maps_of(script)
        found = [
            line_map
            for line_map in scripts.line_maps_of(script, self._project, self._own_file)
            if not line_map.file.endswith(MARKUP)
        ]
        if not is_in_a_browser:
            return found
        self.imported_lazily |= scripts.imported_lazily(script)
        return [line_map for line_map in found if not line_map.has_server_actions]

    def _own_file(self, source: str) -> str:
        file = "" if is_library(source) else in_repository(self._project, source)
        return file if file and os.path.isfile(os.path.join(self._project, file)) else ""
