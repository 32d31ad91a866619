"""An editor's stop hook: it holds an agent back, once for each state of the code, until the change is proved."""

import hashlib
import os
from pathlib import Path
from typing import Optional

from reticle.backend.coverage import tally
from reticle.base.schema import Json
from reticle.proof import history as histories
from reticle.proof import wording
from reticle.proof.history import History
from reticle.proof.standing import PROVED, Proof, proof_of
from reticle.settings import FILE_NAME, Settings
from reticle.sources.paths import repository_of

MAX_HOLDS_IN_A_ROW = 5
_MAX_STATES = 200


def project_around(folder: str) -> str:
    """Return the nearest folder with a history, or else with settings. An agent may be in a subfolder."""
    start = Path(os.path.realpath(folder))
    root = Path(repository_of(str(start)))
    folders = [parent for parent in (start, *start.parents) if parent == root or root in parent.parents]
    with_history = (candidate for candidate in folders if histories.path_of(str(candidate)).exists())
    return str(
        next(with_history, None) or next((candidate for candidate in folders if (candidate / FILE_NAME).exists()), root)
    )


def folder_in(event: Json) -> str:
    return str(event.get("cwd") or next(iter(event.get("workspace_roots") or ()), os.curdir))


def answer(event: Json, settings: Settings) -> Optional[Json]:
    """Return what the editor must be told to keep its agent at work, or None to let it go."""
    is_cursors = "workspace_roots" in event
    if is_cursors and event.get("status", "completed") != "completed":
        return None
    reason = _reason_to_hold(settings)
    if reason is None:
        return None
    if is_cursors:
        return {"followup_message": reason}
    return {"decision": "deny" if event.get("hook_event_name") == "AfterAgent" else "block", "reason": reason}


def _reason_to_hold(settings: Settings) -> Optional[str]:
    """Return why the agent must go on, or None.

    The hold is written down first. If that fails, this raises, and so the agent is let go.
    """
    history = History(settings.project)
    proof = proof_of(settings, "HEAD", history)
    held = history.fact("holds") or {"states": [], "inARow": 0}
    state = _state_of(proof, settings.project)
    is_open = bool(proof.files) and proof.status != PROVED
    if not is_open or state in held["states"] or held["inARow"] >= MAX_HOLDS_IN_A_ROW:
        if held["inARow"]:
            history.set_fact("holds", {**held, "inARow": 0})
        return None
    history.set_fact("holds", {"states": [*held["states"][-_MAX_STATES:], state], "inARow": held["inARow"] + 1})
    return wording.for_the_gate(proof)


def _state_of(proof: Proof, project: str) -> str:
    digest = hashlib.sha256(proof.base.id.encode())
    for file in proof.files:
        digest.update(os.fsencode(file))
        digest.update(tally.read(project, file) if os.path.isfile(os.path.join(project, file)) else b"")
    return digest.hexdigest()[:16]
