"""Answers which changed lines have run, from a project's browsers and its server."""

from typing import List, Union

import gevent

from reticle.backend.coverage import git, node_server, python_server
from reticle.backend.coverage.tally import tally
from reticle.base.errors import ReticleError
from reticle.model.coverage import Coverage
from reticle.settings import Settings
from reticle.workspace.workspace import Workspace


def measure(workspace: Workspace, settings: Settings, base: str, since: int = 0) -> Coverage:
    """Return which changed lines have run. Servers that had ended by the cursor `since` are left out."""
    changes = git.diff_since(git.base_of(base, settings), settings).changes
    workspace.project.collect_coverage()
    loaded = [script for script in workspace.project.scripts.values() if script.text]
    runs = workspace.server.output.runs(since)

    def work() -> Union[Coverage, ReticleError]:
        try:
            return tally(settings, changes, loaded, python_server.versions_in(runs), node_server.scripts_in(runs))
        except ReticleError as error:  # The pool would log it as a crash.
            return error

    found: Union[Coverage, ReticleError] = gevent.get_hub().threadpool.apply(work)
    if isinstance(found, ReticleError):
        raise found
    return found.replace(notes=_reasons(found, settings, bool(loaded)))


def _reasons(found: Coverage, settings: Settings, has_scripts: bool) -> List[str]:
    files = {entry.rpartition(":")[0] for entry in found.unmeasured}
    notes = [] if found.ran or found.missed or files else ["no line of code differs from the base"]
    if any(file.endswith(".py") for file in files):
        notes.append(
            "to measure Python, start the server with `reticle run --coverage -- COMMAND`, or with --app and --coverage"
        )
    if all(file.endswith(".py") for file in files):
        return notes
    if has_scripts:
        reasons = "has not been loaded, has no source map, is filled in by a template, or runs on a server"
        return [*notes, f"unmeasured code {reasons} other than Python or Node under `reticle run --coverage`"]
    if not settings.coverage:
        return [*notes, 'measuring is off; give reticle --coverage, or put "coverage": true in .reticle.json']
    return [*notes, "no script has been measured; that needs a page in a Chromium that reticle drives"]
