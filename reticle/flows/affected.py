"""Which files a flow has touched, and so which flows a change may affect. In doubt, a flow is picked."""

import contextlib
import hashlib
import os
import re
from pathlib import Path
from typing import Dict, List, Optional, Sequence, Set
from urllib.parse import urlsplit

from reticle.base.errors import ReticleError
from reticle.flows.library import Entry, Library
from reticle.host import home
from reticle.page.page import Page
from reticle.sources.ownership import is_library
from reticle.sources.paths import in_project

_WRITTEN_BY_HAND = re.compile(r"^/$|\.(html?|css|s[ac]ss|less)$")


def files_loaded(pages: Sequence[Page], since: int) -> Optional[List[str]]:
    """Return the files that these pages loaded after a cursor.

    None if some of their code could have come from any file.
    """
    project, is_script = pages[0].settings.project, {}
    site = pages[0].site
    for page in pages:
        if not page.channel.sees_wire or any(gap.kind in ("", "request") for gap in page.journal.gaps(since)):
            return None
        for request in page.requests.since(since):
            path = urlsplit(request.url).path
            is_code = request.via == "script" or (not request.is_write and _WRITTEN_BY_HAND.search(path))
            if is_code and site.is_first_party(request.url) and not is_library(path):
                is_script[path] = request.via == "script"
    files = []
    for path, must_be_found in is_script.items():
        file = in_project(project, path)
        if os.path.isfile(os.path.join(project, file)):
            files.append(file)
        elif must_be_found:
            return None
    return sorted(set(files)) or None


def remember(project: str, file: str, files: Optional[List[str]]) -> None:
    """Keep what a passing replay touched. An app drifts from its recordings, and a replay does not rewrite a flow."""
    with contextlib.suppress(OSError, ReticleError):
        path = _record_of(project, file)
        path.parent.mkdir(mode=0o700, exist_ok=True)
        home.write_atomically(path, os.fsencode("\n".join(files or ())))


def by_change(library: Library, changed: Sequence[str]) -> Dict[Entry, str]:
    """Return the flows to replay after a change to these files or folders, each with the reason."""
    paths = [_from_project(library.project, path) for path in changed]
    touched = {entry: _touched_by(library, entry) for entry in library.entries()}
    known = {*(file for files in touched.values() for file in files or ()), *(entry.file for entry in touched)}
    strange = next((path for path in paths if path not in known), None)
    picked = {}
    for entry, files in touched.items():
        hit = next((path for path in paths if path == entry.file or path in (files or ())), None)
        if hit:
            picked[entry] = f"it touched {hit}"
        elif files is None:
            picked[entry] = "which files it touches is not known"
        elif strange:
            picked[entry] = f"no flow is known to load {strange}, so any may depend on it"
    return picked


def _touched_by(library: Library, entry: Entry) -> Optional[Set[str]]:
    try:
        recorded = library.load(entry).document.get("sources")
    except ReticleError:
        return None
    files = set(map(str, recorded)) if isinstance(recorded, list) else set()
    with contextlib.suppress(OSError):
        replayed = os.fsdecode(_record_of(library.project, str(entry.file)).read_bytes()).splitlines()
        return {*files, *replayed} if replayed else None
    return files or None


def _record_of(project: str, file: str) -> Path:
    return Path(home.state_dir(), "footprints") / hashlib.sha256(os.fsencode(f"{project}/{file}")).hexdigest()[:24]


def _from_project(project: str, path: str) -> str:
    with contextlib.suppress(ValueError):
        return os.path.relpath(os.path.join(project, path.strip().replace("\\", "/")), project).replace(os.sep, "/")
    return path
