"""Checks the command line of `reticle verify`, before anything is started."""

import contextlib
import os
import re
from pathlib import Path
from typing import Callable, Dict, List, NamedTuple, Optional

from reticle.backend.coverage import git
from reticle.base.deadline import Deadline
from reticle.base.errors import ReticleError
from reticle.cli.invocation import Invocation
from reticle.files import saving
from reticle.flows import reset
from reticle.flows.library import FOLDER
from reticle.flows.replay.stage import Stage
from reticle.flows.reports import junit
from reticle.proof.report import of_suite
from reticle.redact import redact_url
from reticle.settings import Settings
from reticle.workspace.replays import NO_LIMIT_SECONDS
from reticle.workspace.suites import MAX_PARALLEL

_REPORTS = {"--junit": junit, "--report": of_suite}


class Options(NamedTuple):
    settings: Settings
    stage: Stage
    flows: List[str]
    parallel: int
    has_timeout: bool
    against: Optional[str]  # The URL of the app before the change.
    coverage_base: Optional[str]
    reports: Dict[str, Path]  # By flag.
    as_json: bool


def parse_options(invocation: Invocation) -> Options:
    given = invocation.arguments
    settings = invocation.settings().replace(drive=None, profile=None, coverage=given["--coverage"] is not None)
    if given["--profile"]:
        raise ReticleError("bad_usage", "a replay starts in a fresh context, not in --profile. Use --storage-state.")
    parallel = _number(given["--parallel"], "--parallel", MAX_PARALLEL) or 1
    timeout_ms = _number(given["--timeout"], "--timeout", 1000 * NO_LIMIT_SECONDS) or 1000 * NO_LIMIT_SECONDS
    deadline = Deadline(timeout_ms / 1000)
    stage = Stage(_url(given["URL"]), settings.secrets, deadline, bool(given["--report"]), given["--faults"])
    against = None if given["--against"] is None else _url(given["--against"])
    stage = stage._replace(reset=_reset(given["--reset"], settings, deadline, parallel), is_compared=bool(against))
    reports = {flag: _report_path(flag, given[flag]) for flag in _REPORTS if given[flag]}
    if given["--coverage"] is not None:
        git.base_of(given["--coverage"], settings)  # It refuses a revision that git does not know.
    return Options(
        settings=settings,
        stage=stage,
        flows=[_name_or_path(flow) for flow in given["FLOW"]],
        parallel=parallel,
        has_timeout=bool(given["--timeout"]),
        against=against,
        coverage_base=given["--coverage"],
        reports=reports,
        as_json=given["--json"],
    )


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


def _url(given: str) -> str:
    url = f"http://{given}" if re.match(r"(localhost|[\w.-]+:\d+)(/|$)", given) else given
    if not re.match(r"https?://[^\s/]", url, re.IGNORECASE):
        wanted = "the app's http or https URL first, as in `reticle verify http://localhost:3000`"
        raise ReticleError("bad_usage", f"{redact_url(given)[:80]!r} is not a URL. Give {wanted}.")
    return url


def _name_or_path(given: str) -> str:
    """Return a flow's name as it is, or its file's whole path.

    A shell completes a path from the working folder, which need not be the project's.
    """
    whole = os.path.join(os.path.realpath(os.path.dirname(given)), os.path.basename(given))
    return whole if os.path.exists(given) and FOLDER in Path(whole).as_posix() else given


def _number(given: Optional[str], flag: str, most: int) -> Optional[int]:
    if given is not None and not (re.fullmatch(r"[0-9]{1,12}", given) and 1 <= int(given) <= most):
        raise ReticleError("bad_usage", f"{flag} is {given[:80]!r}. It must be a whole number from 1 to {most}.")
    return None if given is None else int(given)


def _report_path(flag: str, given: str) -> Path:
    """Return a report's path, or refuse it now, so that a long run is not lost to a typing mistake."""
    path = Path(os.path.realpath(os.path.expanduser(given)))
    with contextlib.suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
    if (path.exists() and not path.is_file()) or not path.parent.is_dir() or not os.access(str(path.parent), os.W_OK):
        raise ReticleError("bad_usage", f"{flag} cannot write {path}. Give a file in a folder that you can write to.")
    saving.check_replaceable(path, _REPORTS[flag].FILE_KIND)
    return path
