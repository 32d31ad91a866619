"""Tells which files, and which of the lines that ran for a verdict, have been edited since."""

import functools
import os
import re
import time
from typing import Set

from reticle.backend.coverage import tally
from reticle.backend.coverage.edits import kept_lines
from reticle.model.coverage import Source
from reticle.proof.history import Entry, History

_STATEMENT = re.compile(r"\s+(?!\s|@|(?:async )?(?:def|function|class) )")  # One inside a function.


class ProjectFiles:
    """The project's files as they are now, beside the versions of them that ran."""

    def __init__(self, project: str, history: History) -> None:
        self._project = project
        self.files = history.files()
        self.source = functools.lru_cache(maxsize=None)(history.source)
        self.edited_at = functools.lru_cache(maxsize=None)(self._edited_at)
        self._touched = functools.lru_cache(maxsize=None)(self._touched_lines)

    def exists(self, file: str) -> bool:
        return os.path.exists(os.path.join(self._project, file))

    def has_edited(self, entry: Entry) -> bool:
        """Return whether a line that ran for a verdict, or a template of its page, has been edited since."""
        return any(self.edited_at(template) > entry.at for template in entry.templates) or any(
            self.edited_at(self.files[source]) > entry.at and not self._touched(source).isdisjoint(ran.lines)
            for source, ran in entry.ran.items()
            if ran.lines and source in self.files
        )

    def _edited_at(self, file: str) -> float:
        """Return when a file last changed.

        A file that was moved here keeps its own time, and one that has gone has only its folder's.
        """
        path = os.path.join(self._project, file)
        while not os.path.lexists(path):
            path = os.path.dirname(path)
        status = os.lstat(path)
        return max(status.st_ctime, status.st_mtime if status.st_mtime <= time.time() else 0)

    def _touched_lines(self, source_id: str) -> Set[int]:
        """Return the lines of a version that have been edited, or that a new statement has been put beside."""
        source: Source = self.source(source_id)
        now, code = tally.checksums_and_code(self._project, source.file)
        kept = kept_lines(source.lines, now)
        was = {new: old for old, new in kept.items()}
        touched, numbers = set(source.runnable) - set(kept), sorted(code)
        for above, below in zip(numbers, numbers[1:]):
            if above in was and below not in was and _STATEMENT.match(code[below]):
                touched.add(was[above])
            if below in was and above not in was and _STATEMENT.match(code[below]):
                touched.add(was[below])
        return touched
