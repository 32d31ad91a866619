"""Replays a suite of flows in parallel lanes, with their set-up flows and trials, and compares two suites."""

import functools
import time
from collections import deque
from typing import Callable, Deque, Dict, List, Optional, Sequence, Tuple

import gevent
from gevent.pool import Group

from reticle.base.errors import ReticleError
from reticle.browser.driven.browser import Browser, host_for
from reticle.flows.format.document import Flow
from reticle.flows.library import Entry, Library
from reticle.flows.replay import comparison
from reticle.flows.replay.outcome import OUT_OF_TIME, FlowOutcome, Suite
from reticle.flows.replay.setups import Setups
from reticle.flows.replay.stage import Stage, check_playable
from reticle.flows.replay.trials import Trial, trials_for
from reticle.model.verdict import YES
from reticle.redact import redact_url
from reticle.settings import Settings
from reticle.workspace.replays import replay, unplayed_outcome
from reticle.workspace.workspace import MAX_LEASES, Workspace

MAX_PARALLEL = MAX_LEASES
_NOTHING_TO_TRY = "no script of the app's made a write in it that can be made to fail"
_GRACE_SECONDS = 1.5


def compared(suite: Suite, entries: Sequence[Entry], on_base: Callable[[Sequence[Entry]], Suite]) -> Suite:
    """Return the suite with each flow set beside the app as it was. `on_base` replays flows there."""
    now = dict(zip(entries, suite.flows))
    base = dict(zip(entries, on_base(entries).flows))
    held = [entry for entry in entries if now[entry].verified == base[entry].verified == YES]
    again = dict(zip(held, on_base(held).flows))
    flows = [
        flow._replace(
            change=comparison.change_of(flow, base[entry]),
            on_base="" if base[entry].verified == YES else base[entry].because,
            differences=comparison.differences(flow, base[entry], again[entry]) if entry in again else (),
        )
        for entry, flow in now.items()
    ]
    return suite._replace(flows=[*flows, *suite.flows[len(flows) :]])


class SuiteRun:
    """Lanes take flows from one queue. Whatever goes wrong with a flow or a lane, the others go on."""

    def __init__(
        self,
        workspace: Workspace,
        settings: Settings,
        stage: Stage,
        on_done: Optional[Callable[[FlowOutcome], None]] = None,
    ) -> None:
        self._workspace = workspace
        self._settings = settings
        self._stage = stage
        self._on_done = on_done
        self._waiting: Deque[Tuple[Entry, Flow, Optional[Trial]]] = deque()
        self._setups = Setups(Library(settings.project))
        self._outcomes: Dict[Entry, FlowOutcome] = {}
        self._no_browser: Optional[ReticleError] = None
        self._failed_reset: Optional[ReticleError] = None

    def run(self, entries: Sequence[Entry], parallel: int = 1) -> Suite:
        began = time.monotonic()
        for entry in entries:
            self._enqueue(entry)
        flows = {entry: flow for entry, flow, _ in self._waiting}
        self._run_waiting(parallel)
        outcomes = [self._outcomes[entry] for entry in entries]
        # A set-up flow that was not asked for is listed if it is why others did not pass.
        asked = {entry.file for entry in entries}
        broken = [outcome for outcome in self._setups.outcomes if outcome.verified != YES and outcome.file not in asked]
        for outcome in broken:
            self._finish(Entry(outcome.name, outcome.file), outcome)
        trials, without_trials = self._run_trials(flows, parallel) if self._stage.faults else ([], [])
        outcomes += [*broken, *trials]
        library = Library(self._settings.project)
        passed_over = library.passed_over() if set(library.entries()) <= set(entries) else []
        passed_over += [f"trials of {entry.name}, as {_NOTHING_TO_TRY}" for entry in without_trials]
        return Suite(redact_url(self._stage.url), outcomes, time.monotonic() - began, passed_over=passed_over)

    def _run_trials(self, flows: Dict[Entry, Flow], parallel: int) -> Tuple[List[FlowOutcome], List[Entry]]:
        """Run the trials of the flows that passed. Return their outcomes, and the flows that have no write to try."""
        passed = [entry for entry in flows if self._outcomes[entry].verified == YES]
        tried = [
            (Entry(trial.name_in(entry.name), entry.file), flows[entry], trial)
            for entry in passed
            for trial in trials_for(flows[entry], self._outcomes[entry])
        ]
        self._waiting.extend(tried)
        self._run_waiting(parallel)
        files_tried = {entry.file for entry, _, _ in tried}
        untried = [entry for entry in passed if entry.file not in files_tried]
        return [self._outcomes[entry] for entry, _, _ in tried], untried

    def _run_waiting(self, parallel: int) -> None:
        waiting = list(self._waiting)
        if waiting:
            self._run_lanes(min(parallel, len(waiting)))
        self._waiting.clear()
        if self._failed_reset:
            raise self._failed_reset
        for entry, _, trial in [job for job in waiting if job[0] not in self._outcomes]:
            unplayed = unplayed_outcome(entry, self._no_browser or ReticleError(OUT_OF_TIME, "time ran out"))
            self._finish(entry, unplayed._replace(is_trial=bool(trial)))

    def _enqueue(self, entry: Entry) -> None:
        gevent.sleep(0.0001)  # Reading many files must not make the daemon look frozen.
        try:
            flow = Library(self._settings.project).load(entry)
            check_playable(flow, self._stage)
            self._setups.resolve(flow)
        except ReticleError as error:
            self._finish(entry, FlowOutcome.unplayed(entry, error))
        else:
            self._waiting.append((entry, flow, None))

    def _run_lanes(self, count: int) -> None:
        workspaces, lanes = [self._workspace, *self._more_sessions(count - 1)], Group()
        try:
            for number in range(count):
                lanes.spawn(self._lane, workspaces[number % len(workspaces)])
            lanes.join(self._stage.deadline.left + _GRACE_SECONDS, raise_error=True)
        finally:
            lanes.kill(timeout=_GRACE_SECONDS)
            gevent.joinall([gevent.spawn(workspace.close) for workspace in workspaces[1:]])

    def _more_sessions(self, wanted: int) -> List[Workspace]:
        """Return a Grid session for each lane, while there are free slots. One that queued would come too late."""
        if not self._settings.grid or not wanted:
            return []
        try:
            free = host_for(self._settings).free_slots()
        except ReticleError:
            return []
        own_slots = 1 if all(page.kind == "tab" for page in self._workspace.pages()) else 0  # It has no browser yet.
        spare = wanted if free is None else free - own_slots
        return [self._workspace.sibling() for _ in range(min(wanted, spare))]

    def _lane(self, workspace: Workspace) -> None:
        while self._waiting and not self._stage.deadline.passed:
            try:
                browser = workspace.browser(self._settings, self._stage.deadline)
            except ReticleError as error:
                self._no_browser = error if workspace is self._workspace else self._no_browser
                return
            if self._waiting:
                entry, flow, trial = self._waiting.popleft()
                try:
                    setups = self._after_reset()
                except ReticleError as error:
                    self._failed_reset = error
                    return
                prepare = functools.partial(self._prepare_next, browser)
                self._finish(entry, replay(workspace, self._settings, flow, self._stage, setups, trial, prepare))

    def _prepare_next(self, browser: Browser) -> None:
        if self._waiting:
            browser.prepare_isolated_tab()

    def _after_reset(self) -> Setups:
        """Put the app's data back, if the stage has a way to, and return the set-ups for the next flow."""
        if self._stage.reset is None:
            return self._setups
        self._stage.reset(self._stage.url)
        return self._setups.anew()

    def _finish(self, entry: Entry, outcome: FlowOutcome) -> None:
        self._outcomes[entry] = outcome
        if self._on_done:
            self._on_done(outcome)
