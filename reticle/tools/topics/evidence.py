"""The tool that saves what a verdict was given on."""

import json
from pathlib import Path

from reticle.base.errors import ReticleError
from reticle.host import home
from reticle.tools.registry import Call, NoArgs, tool
from reticle.tools.replies import Reply


@tool(listed=False, read_only=True)
def evidence(call: Call, args: NoArgs) -> Reply:
    """Save the claim and the evidence of the page's last verdict, masked, for a report of a wrong verdict."""
    from reticle.verdict import saved  # It looks through every record's type as it loads.

    page = call.page()
    if page.last_case is None:
        raise ReticleError("no_verdict", "this page has had no verdict yet. Claim something first.")
    path = Path(home.state_dir(), f"evidence-{home.project_id(call.caller.settings.project)}.json")
    home.write_atomically(path, json.dumps(saved.dump(*page.last_case, page.server.redactor.value)).encode(), 0o600)
    return {"path": str(path)}
