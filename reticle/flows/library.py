"""The flow files of one project: `.reticle/flows/`, and the folders in it that version 1 used."""

import os
from pathlib import Path
from typing import List, NamedTuple, Optional, Sequence

from reticle import home
from reticle.errors import ReticleError
from reticle.files import inside, named_file
from reticle.flows.format import document
from reticle.flows.format.document import Flow
from reticle.jsonfile import read_json
from reticle.schema import Json, brief, suggest

FOLDER = ".reticle/flows"
_SUFFIX = ".json"
_LISTED = 20


class Entry(NamedTuple):
    """A flow that was asked for. It has no `file` if there is none of that name."""

    name: str
    file: Optional[str]


class Library:
    def __init__(self, project: str) -> None:
        self.project = project

    def entries(self) -> List[Entry]:
        """A flow is named after its file, and after its folder too if another has taken that name."""
        root = Path(self.project, FOLDER)
        found = [path.relative_to(root) for pattern in ("*", "*/*") for path in root.glob(pattern)]
        paths = [path for path in found if path.suffix.lower() == _SUFFIX and "/." not in f"/{path.as_posix()}"]
        stems = [path.stem for path in paths]
        return sorted(
            Entry(
                path.stem if stems.count(path.stem) == 1 else path.with_suffix("").as_posix(),
                f"{FOLDER}/{path.as_posix()}",
            )
            for path in paths
        )

    def select(self, names: Sequence[str]) -> List[Entry]:
        """The flows with these names, each once; or all, given none."""
        entries, chosen = self.entries(), []
        for name in names:
            exact = [each for each in entries if name in (each.name, each.name + _SUFFIX, each.file)]
            chosen += exact or [each for each in entries if each.name.endswith(f"/{name}")] or [Entry(name, None)]
        return sorted(set(chosen), key=chosen.index) if names else entries

    def find(self, name: str) -> Entry:
        found = self.select([name])
        if len(found) > 1:
            raise ReticleError("ambiguous", f"{brief(name)} fits {', '.join(each.name for each in found)}. Name one.")
        self.path_of(found[0])
        return found[0]

    def path_of(self, entry: Entry) -> Path:
        if entry.file is None:
            names = [each.name for each in self.entries()]
            there = f"There are: {', '.join(names[:_LISTED])}." if names else "Record one with reticle_record."
            raise ReticleError(
                "no_flow", f"{FOLDER} has no flow {brief(entry.name)}.{suggest(entry.name, names)} {there}"
            )
        return inside(self.project, entry.file)

    def load(self, entry: Entry) -> Flow:
        return document.parse(entry.name, str(entry.file), read_json(self.path_of(entry), unique_keys=True))

    def save(self, name: str, content: Json, overwrite: bool) -> Flow:
        """Write a flow whole or not at all. Nothing is written that would not load."""
        path = named_file(self.project, "flows", name, _SUFFIX)
        flow = document.parse(
            path.stem, f"{FOLDER}/{path.name}", {"version": document.version_for(content), "name": path.stem, **content}
        )
        data = document.dump(flow.document)
        path.parent.mkdir(parents=True, exist_ok=True)
        if overwrite:
            home.write_atomically(path, data)
        elif not _create(path, data) and path.read_bytes() != data:
            advice = 'Pass "overwrite": true to replace it, or another flowName. The recording is kept.'
            raise ReticleError("flow_exists", f"{flow.file} exists, and differs. {advice}")
        return flow

    def delete(self, entry: Entry) -> None:
        self.path_of(entry)
        Path(self.project, str(entry.file)).unlink()


def _create(path: Path, data: bytes) -> bool:
    """Of several writers one wins, because a link never replaces a file."""
    with home.draft_of(path, data, 0o644) as draft:
        try:
            os.link(draft, str(path))
        except OSError:
            if path.exists():
                return False
            os.replace(draft, str(path))  # This file system has no hard links.
    return True
