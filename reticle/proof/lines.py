"""Sorts the lines that run in a project's browsers and servers by the verdict that follows them."""

import contextlib
from typing import Callable, Dict, List, Optional, Sequence, Set, Tuple

import gevent
from gevent.lock import Semaphore

from reticle.backend.coverage import git, tally
from reticle.backend.coverage.ticks import Ticks
from reticle.backend.logs.output import Output
from reticle.base.errors import ReticleError
from reticle.browser.protocol.profiler import Profiler, Scripts
from reticle.model.coverage import Source, Tick, Version
from reticle.model.verdict import Verdict
from reticle.page.page import Page
from reticle.proof.history import Measuring, Ran
from reticle.settings import Settings

_MAX_TICKS = 50_000
_MAX_CHANGED = 8


class Lines:
    def __init__(self, project: str, output: Output, scripts: Scripts, profilers: Callable[[], List[Profiler]]) -> None:
        self._output = output
        self._scripts = scripts
        self._profilers = profilers
        self._reader = Ticks(project)
        self._turn = Semaphore()
        self._ticks: List[Tick] = []  # Those that no verdict has taken.
        self._last_taken: List[Tick] = []
        self._has_scripts = False

    @property
    def measuring(self) -> Measuring:
        lazily = sorted(self._reader.imported_lazily)
        return Measuring(python=self._reader.measures_python, scripts=self._has_scripts, imported_lazily=lazily)

    def is_measuring(self, page: Page) -> bool:
        return page.settings.coverage or bool(self._output.runs(page.window.action, only_measured=True))

    def count(self, page: Page, at: float) -> Optional[gevent.Greenlet]:
        """Begin to take a page's counts, before it can be given anything more to do."""
        profilers = [profiler for profiler in self._profilers() if profiler.watches(page.channel.top)]
        return gevent.spawn(profilers[0].collect, page.channel.top, at) if profilers else None

    def take(self, since: float, at: float, counting: Optional[gevent.Greenlet]) -> Tuple[Dict[str, Ran], List[Source]]:
        """Return the lines that ran between two verdicts, and their sources."""
        with self._turn:
            self._read(counting)
            due = [tick for tick in self._ticks if tick.at <= at]
            self._ticks = [tick for tick in self._ticks if tick.at > at]
            self._last_taken = due or self._last_taken
        ran: Dict[str, Tuple[Set[int], Set[int], Set[int]]] = {}
        for tick in due:
            lines, unseen, at_startup = ran.setdefault(tick.source.id, (set(), set(), set()))
            at_startup.update(tick.at_startup)
            lines.update(tick.ran if tick.at > since else ())
            unseen.update(tick.unseen)
        taken = {
            source: Ran(sorted(lines - at_startup), sorted(unseen), sorted(at_startup))
            for source, (lines, unseen, at_startup) in ran.items()
        }
        return taken, list({tick.source.id: tick.source for tick in due}.values())

    def point_at_change(
        self,
        verdict: Verdict,
        settings: Settings,
        began: float,
        counting: Optional[gevent.Greenlet],
        templates: Sequence[str],
    ) -> Verdict:
        """Return a no with the changed lines that ran in its action, and the changed templates of its page."""
        if not (settings.coverage or self._output.runs(0, only_measured=True)):
            return verdict
        with self._turn:
            self._read(counting)
            ticks = [tick for tick in (*self._last_taken, *self._ticks) if tick.at > began]
        versions: Dict[str, List[Version]] = {}
        for tick in ticks:
            versions.setdefault(tick.source.file, []).append(tick.source.version(set(tick.ran) - set(tick.at_startup)))
        with contextlib.suppress(ReticleError):
            diff = git.diff_since(git.base_of("HEAD", settings), settings)
            changes = {file: lines for file, lines in diff.changes.items() if file in versions}
            states = tally.line_states(settings, changes, tally.Measured(versions, python=True))
            changed = list(tally.as_coverage(states).ran)
            for file in (file for file in templates if file in diff.changes or file in diff.removed):
                lines = diff.changes.get(file, diff.removed.get(file))
                changed += [place for place in (tally.spans(file, lines) if lines else [file]) if place not in changed]
            return _attach_changed_lines(verdict, changed)
        return verdict

    def _read(self, counting: Optional[gevent.Greenlet]) -> None:
        if counting:
            counting.join()
        runs = self._output.runs(0, only_measured=True)
        read = gevent.get_hub().threadpool.apply(self._reader.read, (runs, list(self._scripts.values())))
        self._has_scripts = self._has_scripts or any(not tick.source.file.endswith(".py") for tick in read)
        self._ticks = [*self._ticks, *read][-_MAX_TICKS:]


def _attach_changed_lines(verdict: Verdict, changed: List[str]) -> Verdict:
    if len(changed) == 1 and not verdict.source:
        file, _, lines = changed[0].rpartition(":")
        verdict = verdict._replace(source=f"{file}:{lines.partition('-')[0]}" if file else changed[0])
    more = [f"and {len(changed) - _MAX_CHANGED} more"] if len(changed) > _MAX_CHANGED else []
    return verdict._replace(changed=[*changed[:_MAX_CHANGED], *more])
