"""`reticle verify`: replays flows in a browser of its own, so it needs no daemon, disturbs none and leaves nothing."""

import contextlib
import json
import time
from typing import Iterator, List, Sequence

import gevent

from reticle.backend.coverage import git
from reticle.base.errors import ReticleError
from reticle.cli import usage
from reticle.cli.commands.verify.options import Options, parse_options
from reticle.cli.commands.verify.progress import progress
from reticle.cli.invocation import Invocation
from reticle.files import saving
from reticle.flows.library import Entry, Library
from reticle.flows.replay.outcome import INTERRUPTED, FlowOutcome, Suite
from reticle.flows.reports import junit, text
from reticle.flows.reports import run as run_report
from reticle.host import green, log
from reticle.model.event import cursor_at
from reticle.model.verdict import UNKNOWN, YES
from reticle.proof.report import diff as report_diff
from reticle.proof.report import of_suite
from reticle.redact import redact_url
from reticle.settings import Settings
from reticle.workspace import Workspaces, coverage
from reticle.workspace.suites import SuiteRun, compared
from reticle.workspace.workspace import Workspace

_APP_SECONDS = 60
_NO_DAEMON = 0  # In the place of a port, so that no file is shared with a daemon.


def run(invocation: Invocation) -> int:
    options, began = parse_options(invocation), time.time()
    url = options.stage.url
    entries = Library(options.settings.project).select(options.flows)
    ended: List[FlowOutcome] = []
    with _own_workspace(options.settings, url) as workspace:
        try:
            suite = _replay(workspace, options, entries, ended, began)
            code = _exit_code(suite)
        except KeyboardInterrupt:
            interruption = ReticleError(INTERRUPTED, "verify was interrupted before this had ended")
            suite, code = _cut_off(url, entries, ended, interruption, began), usage.EXIT_INTERRUPTED
        except ReticleError as error:
            # Without new reports, those of an earlier run would be taken for this one's.
            _write_reports(_cut_off(url, entries, ended, error, began), options)
            raise
        # A job that was cancelled is soon killed, and a pipe's reader may have gone, so the files come first.
        try:
            _write_reports(suite, options)
        finally:
            print(json.dumps(run_report.render(suite)) if options.as_json else text.summary(suite))
    return code


def _replay(
    workspace: Workspace, options: Options, entries: Sequence[Entry], ended: List[FlowOutcome], began: float
) -> Suite:
    """Return the whole run. Each flow is added to `ended` as it ends, in case the run is cut off."""
    settings, stage, parallel = options.settings, options.stage, options.parallel
    with progress(None if stage.faults else len(entries), options.as_json, ended) as on_done:
        if entries:
            seconds = stage.deadline.left if options.has_timeout else _APP_SECONDS
            workspace.server.await_url(settings, stage.url, stage.deadline.within(seconds))
        suite = SuiteRun(workspace, settings, stage, on_done).run(entries, parallel)
    if options.coverage_base is not None:
        suite = suite._replace(coverage=coverage.measure(workspace, settings, options.coverage_base, cursor_at(began)))
    if options.against:
        on_base = stage._replace(url=options.against, pictures=False, faults=False, is_base=True)
        suite = compared(suite, entries, lambda flows: SuiteRun(workspace, settings, on_base).run(flows, parallel))
        suite = suite._replace(seconds=time.time() - began)
    return suite


def _write_reports(suite: Suite, options: Options) -> None:
    reports, settings, base = options.reports, options.settings, options.coverage_base
    if "--junit" in reports:
        saving.save(reports["--junit"], junit.render(suite), junit.FILE_KIND)
    if "--report" in reports:
        commit, diff = "", None
        with contextlib.suppress(ReticleError):  # Flows need no repository.
            commit = git.commit_of("HEAD", settings).id
            if base is not None and suite.coverage:
                states = suite.coverage.states
                changes = git.diff_since(git.base_of(base, settings), settings)
                diff = report_diff.marked([file for file in states if states[file]], changes, states, settings, "run")
        saving.save(reports["--report"], of_suite.render(suite, commit, diff), of_suite.FILE_KIND)


def _cut_off(url: str, entries: Sequence[Entry], ended: List[FlowOutcome], why: ReticleError, began: float) -> Suite:
    """Return the run so far. Each flow that has not ended is unknown, or else the rest of the run is: it is no pass."""
    files = {flow.file for flow in ended}
    unended = [FlowOutcome.unplayed(entry, why) for entry in entries if entry.file not in files]
    rest = unended or [FlowOutcome("the rest of the run", None, UNKNOWN, why.message, why.code)]
    return Suite(redact_url(url), [*ended, *rest], time.time() - began)


def _exit_code(suite: Suite) -> int:
    if suite.verified == UNKNOWN:
        return usage.EXIT_ERROR if any(flow.is_error for flow in suite.flows) else usage.EXIT_UNKNOWN
    return usage.EXIT_YES if suite.verified == YES else usage.EXIT_NO


@contextlib.contextmanager
def _own_workspace(settings: Settings, url: str) -> Iterator[Workspace]:
    """Yield a workspace of the command's own.

    Its browser, and the server that --app started, end with the command, also when CI cancels the job.
    """
    log.write_to("verify", settings.port)
    log.conceal(*settings.secrets.values())
    green.log_crashes()
    main = gevent.getcurrent()
    green.on_termination(lambda: gevent.kill(main, KeyboardInterrupt))
    workspaces = Workspaces(_NO_DAEMON)
    try:
        yield workspaces.join(settings, url=url).workspace
    finally:
        workspaces.close()
