"""`reticle verify`: replays flows in a browser of its own, so it needs no daemon, disturbs none and leaves nothing."""

import contextlib
import json
import os
import re
import sys
import time
from pathlib import Path
from typing import Callable, Iterator, List, Mapping, Optional, Sequence

import gevent

from reticle.backend.coverage import git
from reticle.base.deadline import Deadline
from reticle.base.errors import ReticleError
from reticle.cli import usage
from reticle.cli.invocation import Invocation
from reticle.files import saving
from reticle.flows import reset
from reticle.flows.library import FOLDER, Entry, Library
from reticle.flows.replay.outcome import INTERRUPTED, FlowOutcome, Suite
from reticle.flows.replay.replay import Stage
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
from reticle.workspace.replays import MAX_PARALLEL, NO_LIMIT_SECONDS, SuiteRun, compared
from reticle.workspace.workspace import Workspace

_REPORTS = {"--junit": junit, "--report": of_suite}
_APP_SECONDS = 60
_NO_DAEMON = 0  # In the place of a port, so that no file is shared with a daemon.


def run(invocation: Invocation) -> int:
    given, settings = invocation.arguments, invocation.settings()._replace(drive=None, profile=None)
    settings = settings._replace(coverage=given["--coverage"] is not None)
    if given["--profile"]:
        raise ReticleError("bad_usage", "a replay starts in a fresh context, not in --profile. Use --storage-state.")
    parallel = _number(given["--parallel"], "--parallel", MAX_PARALLEL) or 1
    timeout_ms = _number(given["--timeout"], "--timeout", 1000 * NO_LIMIT_SECONDS) or 1000 * NO_LIMIT_SECONDS
    stage = Stage(
        _url(given["URL"]), settings.secrets, Deadline(timeout_ms / 1000), bool(given["--report"]), given["--faults"]
    )
    against = None if given["--against"] is None else _url(given["--against"])
    stage = stage._replace(
        reset=_reset(given["--reset"], settings, stage.deadline, parallel), is_compared=bool(against)
    )
    reports = {flag: _report_path(flag, given[flag]) for flag in _REPORTS if given[flag]}
    base, began = given["--coverage"], time.time()
    if base is not None:
        git.base_of(base, settings)
    entries = Library(settings.project).select([_name_or_path(each) for each in given["FLOW"]])
    ended: List[FlowOutcome] = []
    with _own_workspace(settings, stage.url) as workspace:
        try:
            with _progress(None if stage.faults else len(entries), given["--json"], ended) as on_done:
                if entries:
                    patience = stage.deadline.left if given["--timeout"] else _APP_SECONDS
                    workspace.server.await_url(settings, stage.url, stage.deadline.within(patience))
                suite = SuiteRun(workspace, settings, stage, on_done).run(entries, parallel)
            if base is not None:
                suite = suite._replace(coverage=coverage.measure(workspace, settings, base, cursor_at(began)))
            if against:
                on_base = stage._replace(url=against, pictures=False, faults=False, is_base=True)
                suite = compared(
                    suite, entries, lambda some: SuiteRun(workspace, settings, on_base).run(some, parallel)
                )
                suite = suite._replace(seconds=time.time() - began)
            code = _exit_code(suite)
        except KeyboardInterrupt:
            interruption = ReticleError(INTERRUPTED, "verify was interrupted before this had ended")
            suite, code = _cut_off(stage.url, entries, ended, interruption, began), usage.EXIT_INTERRUPTED
        except ReticleError as error:
            # Or an earlier run's would stand.
            _write(reports, _cut_off(stage.url, entries, ended, error, began), settings, base)
            raise
        # A job that was cancelled is soon killed, and a pipe's reader may have gone, so the files come first.
        try:
            _write(reports, suite, settings, base)
        finally:
            print(json.dumps(run_report.render(suite)) if given["--json"] else text.summary(suite))
    return code


def _reset(
    command: Optional[str], settings: Settings, deadline: Deadline, parallel: int
) -> Optional[Callable[[str], None]]:
    if command is None:
        return None
    if not command.strip():
        raise ReticleError("bad_usage", "--reset is empty. Give a shell command that puts the app's data back.")
    if parallel > 1:
        raise ReticleError("bad_usage", "--reset cannot go with --parallel: it would take the data from under a flow.")
    return lambda url: reset.run(command, url, settings, min(reset.SECONDS, deadline.left + 1))


def _write(reports: Mapping[str, Path], suite: Suite, settings: Settings, base: Optional[str]) -> None:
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


def _url(given: str) -> str:
    url = f"http://{given}" if re.match(r"(localhost|[\w.-]+:\d+)(/|$)", given) else given
    if not re.match(r"https?://[^\s/]", url, re.IGNORECASE):
        wanted = "the app's http or https URL first, as in `reticle verify http://localhost:3000`"
        raise ReticleError("bad_usage", f"{redact_url(given)[:80]!r} is not a URL. Give {wanted}.")
    return url


def _name_or_path(given: str) -> str:
    """A shell completes a path from the working folder, which need not be the project's."""
    whole = os.path.join(os.path.realpath(os.path.dirname(given)), os.path.basename(given))
    return whole if os.path.exists(given) and FOLDER in Path(whole).as_posix() else given


def _number(given: Optional[str], flag: str, most: int) -> Optional[int]:
    if given is not None and not (re.fullmatch(r"[0-9]{1,12}", given) and 1 <= int(given) <= most):
        raise ReticleError("bad_usage", f"{flag} is {given[:80]!r}. It must be a whole number from 1 to {most}.")
    return None if given is None else int(given)


def _report_path(flag: str, given: str) -> Path:
    """Checked first, so that a long run is not lost to a typing mistake."""
    path = Path(os.path.realpath(os.path.expanduser(given)))
    with contextlib.suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
    if (path.exists() and not path.is_file()) or not path.parent.is_dir() or not os.access(str(path.parent), os.W_OK):
        raise ReticleError("bad_usage", f"{flag} cannot write {path}. Give a file in a folder that you can write to.")
    saving.check_replaceable(path, _REPORTS[flag].FILE_KIND)
    return path


@contextlib.contextmanager
def _own_workspace(settings: Settings, url: str) -> Iterator[Workspace]:
    """Its browser, and the server that --app started, end with the command, also when CI cancels the job."""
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


@contextlib.contextmanager
def _progress(total: Optional[int], quiet: bool, ended: List[FlowOutcome]) -> Iterator[Callable[[FlowOutcome], None]]:
    """Adds each flow to `ended` and tells of it, above a bar if there is a terminal to draw one on."""
    stream, bar = sys.stderr if quiet else sys.stdout, None
    if sys.stderr.isatty() and total != 0:
        from tqdm import tqdm

        bar = tqdm(total=total, unit="flow", leave=False, mininterval=0)

    def tell(flow: FlowOutcome) -> None:
        ended.append(flow)
        if bar is None:
            print(text.lines_for(flow), file=stream, flush=True)
        else:
            bar.write(text.lines_for(flow), file=stream)
            bar.update()

    try:
        yield tell
    finally:
        if bar is not None:
            bar.close()
