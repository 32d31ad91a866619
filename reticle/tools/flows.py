"""Tools that record, keep, replay and mend flows."""

from typing import TYPE_CHECKING

from reticle.errors import ReticleError
from reticle.schema import Json, Key, refuse
from reticle.tools.registry import Call, tool

if TYPE_CHECKING:
    from reticle.flows.library import Library
    from reticle.flows.replay.replay import Stage

_NAME = Key("string", required=True, aliases=("flow",))
_URL = Key("string", "Where the app runs. By default --drive's URL, else the open page's origin.")
_SPARE_SECONDS = 4  # To close the pages and answer.
_PAGES, _MAX_PAGES = 25, 200


@tool({"action": Key("string", required=True, choices=("start", "stop")), "recordingName": Key("string")}, listed=False)
def record(call: Call) -> Json:
    """Start or stop recording actions, claims and navigations, for reticle_flow_save. A replay starts logged out."""
    recorder, name = call.caller.workspace.recorder, call.args.get("recordingName")
    if call.args["action"] == "start":
        begun_anew = recorder.start(name or "default", call.page().id if "sessionId" in call.args else None)
        return {"recording": name or "default", **({"note": "it was running, and is begun anew"} if begun_anew else {})}
    recording = recorder.stop(name)
    return {"steps": len(recording.steps), **({"notes": recording.notes} if recording.notes else {})}


@tool({"flowName": _NAME, "recordingName": Key("string"), "overwrite": Key("boolean")}, listed=False, on_page=False)
def flow_save(call: Call) -> Json:
    """Save a recording as .reticle/flows/NAME.json, to be committed. By default the one of that name, else the last."""
    recorder, name = call.caller.workspace.recorder, call.args["flowName"]
    recording = recorder.stop(call.args.get("recordingName") or (name if name in recorder else None))
    if not recording.steps:
        raise ReticleError("empty_recording", "the recording has no steps. Start it again, then act and claim.")
    saved = _library(call).save(
        name, recording.content(call.caller.settings.secrets), call.args.get("overwrite", False)
    )
    unset = [variable for variable in saved.variables if not call.caller.settings.secrets.get(variable)]
    notes = [
        *recording.notes,
        *([] if saved.claims else ["it has no claim, so it can never pass; record it with reticle_act_and_wait"]),
        *([f"a replay needs {', '.join(unset)} in its environment"] if unset else []),
    ]
    return {
        "saved": saved.file,
        "steps": len(saved.steps),
        "claims": saved.claims,
        **({"notes": notes} if notes else {}),
    }


@tool(
    {
        "action": Key("string", required=True, choices=("list", "load", "delete")),
        "flowName": _NAME._replace(required=False),
    },
    listed=False,
    read_only=lambda args: bool(args["action"] != "delete"),
    on_page=False,
)
def flow(call: Call) -> Json:
    """List the saved flows, read one, or delete one."""
    library, action = _library(call), call.args["action"]
    if action == "list":
        return {"flows": [_listing(library, entry.name) for entry in library.entries()]}
    if "flowName" not in call.args:
        raise refuse(f'{action} needs a "flowName".')
    entry = library.find(call.args["flowName"])
    if action == "load":
        return {"file": entry.file, **library.load(entry).document}
    library.delete(entry)
    return {"deleted": entry.file}


def _listing(library: "Library", name: str) -> Json:
    try:
        found = library.load(library.find(name))
    except ReticleError as error:
        return {"name": name, "error": error.message}
    secrets = {"secrets": found.variables} if found.variables else {}
    return {"name": name, "steps": len(found.steps), "claims": found.claims, **secrets}


@tool({"flowName": _NAME, "url": _URL}, listed=False, on_page=False)
def flow_replay(call: Call) -> Json:
    """Replay a flow in a fresh context. no gives the step, cause and file:line; a moved target, its candidates."""
    from reticle.workspace.replays import replay

    library = _library(call)
    found = library.load(library.find(call.args["flowName"]))
    outcome = replay(call.caller.workspace, call.caller.settings, found, _stage(call))
    if outcome.is_error:
        raise ReticleError(outcome.code, outcome.because)
    return {**outcome.to_json(), "pass": outcome.verified == "yes"}


@tool({"flowName": _NAME, "apply": Key("boolean"), "url": _URL}, listed=False, on_page=False)
def flow_heal(call: Call) -> Json:
    """Propose a new target for a step whose own has moved. With apply, keep it if the flow's claims then hold."""
    from reticle.flows.replay.heal import heal
    from reticle.workspace.replays import replay

    library, caller = _library(call), call.caller
    entry = library.find(call.args["flowName"])
    found, path, stage = library.load(entry), library.path_of(entry), _stage(call)
    return heal(
        found, path, lambda each: replay(caller.workspace, caller.settings, each, stage), call.args.get("apply", False)
    )


@tool(
    {
        "action": Key("string", "flows by default.", choices=("flows", "affected", "crawl")),
        "names": Key("array", "The flows to replay; all by default."),
        "files": Key("array", "Changed files. With flows, replays only what they affect."),
        "parallel": Key("integer", "How many flows at once.", least=1),
        "maxPages": Key("integer", f"For crawl; {_PAGES} by default.", least=1),
        "url": _URL,
    },
    listed=False,
    read_only=lambda args: args.get("action") == "affected",
)
def verify(call: Call) -> Json:
    """Replay saved flows; or name those that changed files affect; or crawl same-origin links for errors."""
    return {"flows": _replay_all, "affected": _affected, "crawl": _crawl}[call.args.get("action", "flows")](call)


def _replay_all(call: Call) -> Json:
    from reticle.flows import affected
    from reticle.flows.replay.outcome import Suite
    from reticle.workspace.replays import MAX_PARALLEL, SuiteRun

    library = _library(call)
    entries = library.select(call.args.get("names", ()))
    if not entries:
        return Suite("", [], 0).summary()
    if call.args.get("files"):
        picked = affected.affected(library, call.args["files"])
        entries = [entry for entry in entries if entry in picked or entry.file is None]
    if not entries:
        return {"verified": "unknown", "pass": False, "because": "nothing to verify: those files affect none of them"}
    run = SuiteRun(call.caller.workspace, call.caller.settings, _stage(call))
    return run.run(entries, min(call.args.get("parallel", 1), MAX_PARALLEL)).summary()


def _affected(call: Call) -> Json:
    from reticle.flows import affected

    if not call.args.get("files"):
        raise refuse('affected needs "files": the changed files, from the project folder.')
    library = _library(call)
    picked = affected.affected(library, call.args["files"])
    reasons: Json = {}
    for entry, reason in picked.items():
        reasons.setdefault(reason, []).append(entry.name)
    return {"flows": [entry.name for entry in picked], "of": len(library.entries()), "because": reasons}


def _crawl(call: Call) -> Json:
    from reticle.flows.crawl import Crawl
    from reticle.workspace.replays import fresh_page

    stage, max_pages = _stage(call), min(call.args.get("maxPages", _PAGES), _MAX_PAGES)
    if "sessionId" in call.args:
        return Crawl(call.page(), stage.url).run(max_pages, stage.deadline)
    with fresh_page(call.caller.workspace, call.caller.settings, stage.deadline) as page:
        return Crawl(page, stage.url).run(max_pages, stage.deadline)


def _library(call: Call) -> "Library":
    from reticle.flows.library import Library

    return Library(call.caller.settings.project)


def _stage(call: Call) -> "Stage":
    from reticle.flows.replay.replay import Stage
    from reticle.page.navigation import resolve
    from reticle.workspace.replays import app_url

    home = app_url(call.caller.workspace, call.caller.settings)
    url = resolve(call.args["url"], home or "") if "url" in call.args else home
    if url is None:
        raise ReticleError("no_url", 'where the app runs is not known. Pass "url", or open it with reticle_navigate.')
    return Stage(url, call.caller.settings.secrets, call.deadline.within(call.deadline.left, spare=_SPARE_SECONDS))
