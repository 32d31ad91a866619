"""Which page or template an inline script came from. A server does not say, so it is known by its lines."""

import contextlib
import os
import re
from typing import Dict, List, Sequence, Set

from reticle.app.coverage import code_lines, scripts
from reticle.model.coverage import Script, Version
from reticle.source_files import in_project, own_files

_MAX_CHARACTERS = 2**20
_BUILT = re.compile(r"(?:^|/)(?:dist|build|out|htmlcov|coverage)/")


def versions_by_file(project: str, changed: Sequence[str], loaded: Sequence[Script]) -> Dict[str, List[Version]]:
    """A script that fits two files equally is given to neither, unless its page's address names one of them."""
    inline = [each for each in loaded if each.is_inline and each.text]
    if not changed or not inline:
        return {}
    others = [each for each in own_files(project) if each.endswith(code_lines.MARKUP) and not _BUILT.search(each)]
    lines = {file: _script_lines_of(os.path.join(project, file)) for file in {*changed, *others}}
    found: Dict[str, List[Version]] = {}
    for script in inline:
        version = scripts.as_it_is(script)
        code = [version.lines[line - 1] for line in (*version.ran, *version.missed, *version.unseen)]
        shared = {file: sum(line in ours for line in code) for file, ours in lines.items()}
        most = max(shared.values())
        best = [file for file in shared if shared[file] == most and 2 * most > len(code)]
        for file in set(best) & {in_project(project, script.url)} if best[1:] else best:
            found.setdefault(file, []).append(version)
    return found


def _script_lines_of(path: str) -> Set[int]:
    with contextlib.suppress(OSError):
        if os.path.isfile(path):
            with open(path, encoding="utf-8-sig", errors="replace") as file:
                return set(scripts.checksums(code_lines.scripts_only(file.read(_MAX_CHARACTERS))))
    return set()
