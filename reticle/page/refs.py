"""Refs: short names for elements. None is ever used twice, even by the next daemon."""

import contextlib
from collections import OrderedDict
from pathlib import Path
from typing import Dict, NamedTuple, Optional, Tuple

from reticle.base.errors import ReticleError
from reticle.base.schema import Json
from reticle.host import home
from reticle.page.frames import Frame

_RESERVED = 200
_MAX_KEPT = 30_000


def stale(ref: str) -> ReticleError:
    return ReticleError(
        "stale_ref",
        f"{ref} is not an element of this page as it is now. Take a new reticle_snapshot, or act on a target.",
    )


def changed(ref: str, change: str) -> ReticleError:
    """Return the error for a ref whose element is no longer what was listed."""
    return ReticleError(
        "stale_ref", f"{ref} {change}, so nothing was done. Take a new reticle_snapshot, or act on a target."
    )


class ElementHandle(NamedTuple):
    frame: Frame
    doc: str
    id: int

    @property
    def handle(self) -> Json:
        """As the probe takes it."""
        return {"doc": self.doc, "id": self.id}

    @property
    def host(self) -> Optional["ElementHandle"]:
        """The iframe element that holds its frame."""
        parent, host = self.frame.parent, self.frame.host
        return ElementHandle(parent, *host) if parent and host else None


class RefNumbers:
    """Counts up. A file holds a number that has not been reached, for the next daemon to start from."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._first = self._last = self._reserved = 0

    def next(self) -> int:
        if not self._reserved:
            with contextlib.suppress(OSError, ValueError):
                self._first = self._last = int(self._path.read_text())
        self._last += 1
        if self._last > self._reserved:
            self._reserved = self._last + max(_RESERVED, (self._last - self._first) // 2)
            home.write_atomically(self._path, str(self._reserved).encode())
        return self._last


class Refs:
    def __init__(self, numbers: RefNumbers) -> None:
        self._numbers = numbers
        self._elements: OrderedDict[str, ElementHandle] = OrderedDict()
        self._names: Dict[Tuple[str, int], str] = {}

    def name(self, element: ElementHandle) -> str:
        key = element.doc, element.id
        ref = self._names.get(key) or self._names.setdefault(key, f"e{self._numbers.next()}")
        self._elements[ref] = element
        self._elements.move_to_end(ref)
        if len(self._elements) > _MAX_KEPT:
            _, oldest = self._elements.popitem(last=False)
            del self._names[oldest.doc, oldest.id]
        return ref

    def resolve(self, ref: str) -> ElementHandle:
        if ref not in self._elements:
            raise stale(ref)
        return self._elements[ref]
