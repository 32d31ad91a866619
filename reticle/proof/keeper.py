"""Enters a project's verdicts in its history. What takes time, such as lines and pictures, is added after the reply."""

import contextlib
import functools
import hashlib
import json
import os
import re
import time
from typing import Callable, Iterator, List, Optional, Sequence, TypeVar
from urllib.parse import urlsplit
from weakref import WeakKeyDictionary

import gevent
from gevent.pool import Group

from reticle.base.deadline import Deadline
from reticle.base.errors import ReticleError
from reticle.engine import late, sentences
from reticle.engine.command import Command
from reticle.engine.commands.act import Act
from reticle.engine.exhibits import exhibits_of
from reticle.host import log
from reticle.model.result import Result
from reticle.model.steps.action import Check, Edit, Select, Send
from reticle.model.steps.claim import Claim
from reticle.model.verdict import NO, YES, Verdict
from reticle.page.page import Page
from reticle.page.read.screenshots import picture_for_a_report
from reticle.proof.history import Entry, History, Measuring
from reticle.proof.lines import Lines
from reticle.redact import Redactor, excerpt
from reticle.sources.ownership import is_library

_IDLE_SECONDS = 0.5
# The seconds between checks for a late fault on a page that is left alone.
_LATE_CHECKS = (1.0, 1.0, 1.5, 2.0, 4.0, 20.0)
_READ_SECONDS = 5
_CLOSING_SECONDS = 3
_TOLD_ENTRIES = 3  # Of the fields that were filled in before an action.
_R = TypeVar("_R", bound=Result)


class _Trail:
    """What has led up to a page's next verdict."""

    def __init__(self) -> None:
        self.path = ""  # Where the last action was made.
        self.action = ""
        self.steps: List[str] = []
        self.entered: List[str] = []  # The steps that have filled in fields, since one that did not.
        self.began = 0.0
        self.idler: Optional[gevent.Greenlet] = None


class Keeper:
    def __init__(self, project: str, lines: Lines) -> None:
        self._project = project
        self._history = History(project)
        self._lines = lines
        self._trails: WeakKeyDictionary[Page, _Trail] = WeakKeyDictionary()
        self._measuring, self._idlers = Group(), Group()

    def run_and_keep(self, page: Page, command: Command, run: Callable[[], _R]) -> _R:
        """Run a command, and keep its verdict. Return its result, in which a no points at the change."""
        trail, began, url = self._trails.setdefault(page, _Trail()), time.time(), page.url
        page.late.on_fault = functools.partial(self._take_back, page.id, page.server.redactor)
        if trail.idler:
            trail.idler.kill(block=False)
        result = run()
        with _logging_errors():
            self._follow(trail, command, result, url if isinstance(command, Act) else page.url, began)
            at, verdict = time.time(), result.verdict
            counting = self._lines.count(page, at)
            if verdict and (command.claim or verdict.verified == NO):
                templates = self._templates_of(page)
                if verdict.verified == NO:
                    verdict = self._lines.point_at_change(verdict, page.settings, trail.began, counting, templates)
                    result = result.replace(verdict=verdict)
                entry = _entry_of(command, verdict, trail, page).replace(at=at, templates=templates)
                self._enter(entry, page, trail, counting)
        return result

    def _take_back(self, page_id: str, redactor: Redactor, action: int, because: str, source: Optional[str]) -> None:
        with _logging_errors():
            self._history.take_back(f"{page_id} {action}", redactor.sentence(because), source)

    def close(self) -> None:
        self._idlers.kill(block=False)
        self._measuring.join(_CLOSING_SECONDS)
        self._measuring.kill()
        self._history.close()

    def _follow(self, trail: _Trail, command: Command, result: Result, url: str, began: float) -> None:
        if not command.opens_window:
            return
        acted_on = result.acted_on
        step = sentences.of_step(command, acted_on)
        trail.path, trail.began = urlsplit(url).path or "/", began
        if not isinstance(command, Act):
            trail.action, trail.steps, trail.entered = f"open {trail.path}", [f"open {trail.path}"], []
            return
        target = sentences.target_of(command, acted_on)
        what = sentences.of_target(target) if target else step
        trail.action = json.dumps([command.kind, what, re.sub(r"\d+", "", trail.path)])
        trail.steps = [step] if isinstance(command.action, Send) else [*trail.entered[-_TOLD_ENTRIES:], step]
        trail.entered = trail.steps if isinstance(command.action, (Edit, Select, Check)) else []

    def _enter(self, entry: Entry, page: Page, trail: _Trail, counting: Optional[gevent.Greenlet]) -> None:
        entry.is_measured = self._lines.is_measuring(page)
        number = self._history.add(entry.masked(page.server.redactor.sentence), f"{page.id} {page.window.action}")
        if entry.is_measured:
            self._measuring.spawn(self._add_lines, number, entry.at, counting)
        trail.idler = self._idlers.spawn(self._when_left_alone, page, number, page.window.action)

    def _add_lines(self, verdict: int, at: float, counting: Optional[gevent.Greenlet]) -> None:
        with _logging_errors():
            ran, sources = self._lines.take(self._history.time_before(verdict), at, counting)
            self._history.set_fact(Measuring.__name__, self._lines.measuring.to_json())
            self._history.add_lines(verdict, ran, sources)

    def _when_left_alone(self, page: Page, verdict: int, action: int) -> None:
        """Take the verdict's picture, and watch for a late fault, as the agent may make no further call."""
        gevent.sleep(_IDLE_SECONDS)
        with _logging_errors():
            if page.window.action == action and not (page.is_busy or page.channel.closed or page.channel.shares_window):
                picture = picture_for_a_report(page, Deadline(_READ_SECONDS))
                if picture and page.window.action == action:
                    self._history.add_picture(verdict, picture)
        for seconds in (0, *_LATE_CHECKS):
            gevent.sleep(seconds)
            if page.channel.closed:
                return
            with _logging_errors():
                late.peek(page, Deadline(_READ_SECONDS))

    def _templates_of(self, page: Page) -> List[str]:
        """Return those that were rendered for the page's document, and for its last action."""
        if not page.server.units.processes:
            return []
        documents = page.documents(0)
        before = [document for document in documents if page.window.is_action and document.cursor < page.window.action]
        carriers = [*before[-1:], *documents[-1:], *page.traces.carriers_of(page.window.action)]
        paths = {path for carrier in carriers for unit in page.traces.units_of(carrier) for path in unit.templates}
        files = (os.path.relpath(os.path.join(self._project, path), self._project) for path in paths)
        return sorted(file for file in (file.replace(os.sep, "/") for file in files) if not is_library(file))


def _entry_of(command: Command, verdict: Verdict, trail: _Trail, page: Page) -> Entry:
    mask = page.redactor.sentence  # A digest of a short password could be guessed.
    claim = mask(sentences.of_claim(command.claim)) + json.dumps(_keys_of(command.claim)) if command.claim else ""
    return Entry(
        action=_digest(mask(trail.action)),
        claim=_digest(claim),
        says=sentences.sentence(trail.steps, command.claim),
        page=excerpt(trail.path),
        verified=verdict.verified,
        because={YES: "", NO: str(verdict.reason._replace(advice=""))}.get(verdict.verified, str(verdict.reason)),
        source=verdict.source,
        wrote=None if verdict.wrote is None else dict(verdict.wrote),
        caveats=list(page.caveats().values()),
        exhibits=[] if verdict.verified == YES else exhibits_of(verdict, page),
    )


def _keys_of(claim: Claim) -> Sequence[Sequence[str]]:
    """Return the keys that each part of a claim has, as its sentence may leave some out."""
    return [sorted(set(vars(leaf)) - {"since", "written"}) for leaf in claim.leaves()]


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode("utf-8", "replace")).hexdigest()[:12]


@contextlib.contextmanager
def _logging_errors() -> Iterator[None]:
    """Log an error in place of raising it. A verdict is given even if it cannot be kept for the gate."""
    try:
        yield
    except ReticleError as error:
        log.event("reticle_history_incomplete", cause=error.message)
    except Exception:
        log.crash("history")
