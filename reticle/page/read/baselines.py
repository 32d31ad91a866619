"""A page's snapshot kept as a text file, to compare a later one with."""

from pathlib import Path
from typing import Iterable, List

from reticle.base.deadline import Deadline
from reticle.base.errors import ReticleError
from reticle.files import saving
from reticle.files.confinement import named_file
from reticle.files.textfile import TextFile
from reticle.page.page import Page
from reticle.page.read.snapshot import plain_lines

MAX_BYTES = 64 * 2**20
_FOLDER = "baselines"


def path_of(project: str, name: str) -> Path:
    return named_file(project, _FOLDER, name, ".txt")


def shown(page: Page, deadline: Deadline) -> List[str]:
    return _comparable(page, (line.encode("utf-8", "replace").decode() for line in plain_lines(page, deadline)))


def load(page: Page, path: Path) -> List[str]:
    return _comparable(page, _read(path).splitlines())


def save(project: str, path: Path, lines: List[str]) -> None:
    # Any text may be a baseline, so one is also known by where it is: a link may lead elsewhere.
    folder = Path(project, ".reticle", _FOLDER).resolve()
    kind = saving.FileKind("a baseline", lambda old: old.parent == folder and "\0" not in _read(old))
    saving.save(path, "".join(f"{line}\n" for line in lines).encode(), kind, project)


def _read(path: Path) -> str:
    if path.stat().st_size > MAX_BYTES:
        raise ReticleError("too_large", f"{path} is larger than {MAX_BYTES >> 20} MB, the most for a baseline.")
    return TextFile.decode(path.read_bytes(), path).text


def _comparable(page: Page, lines: Iterable[str]) -> List[str]:
    """Return the lines trimmed and masked. A baseline is committed, so it holds no secret that the page shows."""
    return [page.redactor.shown(line.rstrip()) for line in lines if line.strip()]
