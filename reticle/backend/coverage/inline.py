"""Which page or template an inline script came from. A server does not say, so it is known by its lines."""

import contextlib
import os
import re
import time
from typing import Dict, List, Sequence, Set, Tuple

from reticle.backend.coverage import code_lines, scripts
from reticle.files.textfile import decode_leniently
from reticle.model.coverage import Script
from reticle.sources.ownership import may_be_generated
from reticle.sources.paths import in_project, own_files

_MAX_BYTES = 2**20
_LISTING_SECONDS = 2
_COVERAGE_REPORT = re.compile(r"(?:^|/)(?:htmlcov|coverage)/")  # It holds a copy of each source.


class Templates:
    def __init__(self, project: str, also: Sequence[str] = ()) -> None:
        self._project = project
        self._also = also
        self._files: Set[str] = set()
        self._listed_at = 0.0
        # By file: when it was changed, and the checksums of its scripts' lines.
        self._lines: Dict[str, Tuple[float, Set[int]]] = {}

    def line_maps_of(self, script: Script) -> List[scripts.LineMap]:
        """Return the map to the file that has most of a script's lines, if there is one.

        A script that fits two files equally is given to neither, unless its page's address names one of them.
        """
        line_map = scripts.as_it_is(script, "")
        code = [line_map.source.lines[line - 1] for line in line_map.source.runnable]
        lines = {file: self._script_lines_of(file) for file in self._listed()}
        shared = {file: sum(line in ours for line in code) for file, ours in lines.items()}
        most = max(shared.values(), default=0)
        best = [file for file in shared if shared[file] == most and 2 * most > len(code)]
        files = set(best) & {in_project(self._project, script.url)} if best[1:] else best
        return [line_map._replace(source=line_map.source.at(file)) for file in files]

    def _listed(self) -> Set[str]:
        if time.time() > self._listed_at + _LISTING_SECONDS:
            markup = (file for file in own_files(self._project) if file.endswith(code_lines.MARKUP))
            written = (file for file in markup if not may_be_generated(file) and not _COVERAGE_REPORT.search(file))
            self._files = {*self._also, *written}
            self._listed_at = time.time()
        return self._files

    def _script_lines_of(self, file: str) -> Set[int]:
        path = os.path.join(self._project, file)
        with contextlib.suppress(OSError):
            changed_at = os.path.getmtime(path)
            if self._lines.get(file, (None,))[0] != changed_at and os.path.isfile(path):
                with open(path, "rb") as opened:
                    text = code_lines.scripts_only(decode_leniently(opened.read(_MAX_BYTES)))
                self._lines[file] = changed_at, set(scripts.checksums(text))
        return self._lines[file][1] if file in self._lines else set()
