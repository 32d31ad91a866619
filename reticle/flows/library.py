"""The flow files of one project: all that are under `.reticle/flows/`, at any depth."""

import os
import posixpath
from collections import Counter, defaultdict
from pathlib import Path, PurePosixPath
from typing import DefaultDict, Iterator, List, NamedTuple, Optional, Sequence, Set

from reticle.base.errors import ReticleError
from reticle.base.schema import Json, brief, suggest
from reticle.files import saving
from reticle.files.confinement import inside, named_file
from reticle.files.jsonfile import read_json
from reticle.flows.format import document
from reticle.flows.format.document import Flow

FOLDER = ".reticle/flows"
_SUFFIX = ".json"
_LISTED = 20


class Entry(NamedTuple):
    """A flow that was asked for. It has no `file` if there is none of that name."""

    name: str
    file: Optional[str]


_ByName = DefaultDict[str, List[Entry]]


class _File(NamedTuple):
    path: PurePosixPath  # From the flows' folder.
    is_closed_folder: bool = False  # It may hold flows, so it counts as one that cannot be read.

    @property
    def why_not_run(self) -> str:
        if any(part.startswith(".") for part in self.path.parts):
            return "it is hidden"
        return "" if self.is_closed_folder or self.path.suffix.lower() == _SUFFIX else f"it is not a {_SUFFIX} file"


class Library:
    def __init__(self, project: str) -> None:
        self.project = project

    def entries(self) -> List[Entry]:
        """Return the flows, each named by its path.

        One folder down, where version 1 kept flows, the file's name is enough if it is unique.
        """
        paths = [file.path for file in self._files() if not file.why_not_run]
        stems = Counter(path.stem for path in paths if len(path.parts) <= 2)
        return sorted(
            Entry(path.stem if len(path.parts) <= 2 and stems[path.stem] == 1 else _bare(path), f"{FOLDER}/{path}")
            for path in paths
        )

    def passed_over(self) -> List[str]:
        """Return each file that is no flow, with the reason."""
        return sorted(f"{FOLDER}/{file.path}: {file.why_not_run}" for file in self._files() if file.why_not_run)

    def select(self, names: Sequence[str]) -> List[Entry]:
        """Return the flows with these names or paths, or in these folders, each once; or all, given none."""
        entries = self.entries()
        if not names:
            return entries
        exact: _ByName = defaultdict(list)
        endings: _ByName = defaultdict(list)
        folders: _ByName = defaultdict(list)
        for entry in entries:
            path = PurePosixPath(str(entry.file)).relative_to(FOLDER)
            for name in {entry.name, entry.name + _SUFFIX, _bare(path), str(path)}:
                exact[name].append(entry)
            for depth in range(len(path.parts)):
                endings[_bare(PurePosixPath(*path.parts[depth:]))].append(entry)
                folders[str(PurePosixPath(*path.parts[:depth]))].append(entry)
        chosen: List[Entry] = []
        for name in names:
            key = self._from_folder(name)
            chosen += exact.get(name) or exact.get(key) or endings.get(key) or folders.get(key) or [Entry(name, None)]
        return list(dict.fromkeys(chosen))

    def find(self, name: str) -> Entry:
        found = self.select([name])
        if len(found) > 1:
            fitting = ", ".join(entry.name for entry in found[:_LISTED])
            raise ReticleError("ambiguous", f"{brief(name)} fits {fitting}. Name one.")
        if found[0].file and posixpath.basename(self._from_folder(name)) not in _own_names(found[0]):
            found = [Entry(name, None)]  # It is a folder's name.
        self.path_of(found[0])
        return found[0]

    def path_of(self, entry: Entry) -> Path:
        if entry.file is None:
            names = [flow.name for flow in self.entries()]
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
            path.stem, f"{FOLDER}/{path.name}", {"version": document.VERSION, "name": path.stem, **content}
        )
        data = document.dump(flow.document)
        if overwrite:
            saving.save(path, data, saving.FileKind("a flow", _has_steps), self.project)
        elif not saving.create(path, data, self.project) and not (path.is_file() and path.read_bytes() == data):
            advice = 'Pass "overwrite": true to replace it, or another flowName. The recording is kept.'
            raise ReticleError("flow_exists", f"{flow.file} exists, and differs. {advice}")
        return flow

    def delete(self, entry: Entry) -> None:
        self.path_of(entry)
        Path(self.project, str(entry.file)).unlink()

    def _from_folder(self, name: str) -> str:
        """Return a path from the project folder, or a whole one, as one from the flows' folder."""
        path = posixpath.normpath(name.replace("\\", "/")) if name else name
        for root in (f"{Path(self.project).as_posix()}/{FOLDER}", FOLDER):
            if f"{path}/".startswith(f"{root}/"):
                return path[len(root) + 1 :] or "."
        return path

    def _files(self) -> Iterator[_File]:
        root = Path(self.project, FOLDER)
        seen: Set[str] = set()
        waiting = [PurePosixPath()] if root.is_dir() else []
        while waiting:
            folder = waiting.pop()
            try:
                real = inside(self.project, str(root / folder))
                names = [] if str(real) in seen else os.listdir(str(real))
            except (OSError, ReticleError):
                yield _File(folder, is_closed_folder=True)
                continue
            seen.add(str(real))
            for path in (folder / name for name in sorted(names)):
                if os.path.isdir(str(root / path)) and not path.name.startswith("."):
                    waiting.append(path)
                else:
                    yield _File(path)


def _bare(path: PurePosixPath) -> str:
    return posixpath.splitext(str(path))[0]


def _own_names(entry: Entry) -> Set[str]:
    path = PurePosixPath(str(entry.file))
    return {path.name, path.stem, path.stem + _SUFFIX}


def _has_steps(path: Path) -> bool:
    found = read_json(path)
    return isinstance(found, dict) and "version" in found and isinstance(found.get("steps"), list)
