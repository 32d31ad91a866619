"""Tools that record, keep, replay and mend flows."""

import time
from typing import Dict, List, Optional, Sequence

import gevent

from reticle.base.errors import ReticleError
from reticle.base.record import Record, key
from reticle.base.schema import non_empty, refuse
from reticle.compat import arguments
from reticle.flows import affected
from reticle.flows.crawl import Crawl
from reticle.flows.library import Entry, Library
from reticle.flows.replay.heal import heal
from reticle.flows.replay.outcome import Suite
from reticle.flows.replay.stage import Stage
from reticle.flows.reports import replies
from reticle.page.navigation import resolve
from reticle.tools.gate import Verbatim
from reticle.tools.registry import Call, tool
from reticle.tools.replies import Reply
from reticle.verdict.steps import not_judged
from reticle.workspace.replays import app_url, fresh_page, replay
from reticle.workspace.suites import MAX_PARALLEL, SuiteRun

_URL_DOC = "Where the app runs. By default --drive's URL, else the open page's origin."
_SPARE_SECONDS = 4  # To close the pages and answer.
_PAGES, MAX_PAGES = 25, 200


class RecordArgs(Record):
    action: str = key(choices=("start", "stop"))
    name: Optional[str] = key(default=None, name="recordingName")


@tool(listed=False)
def record(call: Call, args: RecordArgs) -> Reply:
    """Start or stop recording actions, claims and navigations, for reticle_flow_save.

    A replay starts logged out, unless its flow has a set-up flow.
    """
    recorder = call.caller.recorder
    if args.action == "start":
        name = args.name or "default"
        begun_anew = recorder.start(name, call.page().id if call.session_id else None)
        return {"recording": name, **({"note": "it was running, and is begun anew"} if begun_anew else {})}
    recording = recorder.stop(args.name)
    return {"steps": len(recording.steps), **non_empty(notes=recording.notes)}


class SaveArgs(Record):
    name: str = key(name="flowName", aliases=arguments.FLOW_NAME)
    recording: Optional[str] = key(default=None, name="recordingName")
    overwrite: bool = False
    setup: Sequence[str] = key(default=(), doc="Flows to run first, such as a sign-in. Their login is reused.")
    unique: Sequence[str] = key(default=(), doc="Typed texts that get a fresh suffix on each replay.")


@tool(listed=False)
def flow_save(call: Call, args: SaveArgs) -> Reply:
    """Save a recording as .reticle/flows/NAME.json, to be committed.

    By default the one of that name, else the last. With none, the session's steps since it last opened a URL.
    """
    recorder, secrets = call.caller.recorder, call.caller.settings.secrets
    recording = recorder.stop(args.recording) if args.recording else recorder.to_save(args.name, call.page)
    if not recording.steps:
        raise ReticleError("empty_recording", "the recording has no steps. Start it again, then act and claim.")
    for name in args.setup:
        _library(call).find(name)
    more = non_empty(setup=list(args.setup), unique=list(args.unique))
    content, values = recording.content({**recorder.variables, **secrets}, _variables_of_other_flows(call, args.name))
    saved = _library(call).save(args.name, {**more, **content}, args.overwrite)
    recording.saved_at = time.monotonic()
    recorder.variables.update(
        {name: values[name] for name in saved.variables if name in values and name not in secrets}
    )
    unset = [variable for variable in saved.variables if not secrets.get(variable)]
    notes = [
        *recording.notes,
        *([] if saved.claims else ["it has no claim, so it can never pass; record it with reticle_act_and_wait"]),
        *([f"a replay needs {', '.join(unset)} in its environment"] if unset else []),
    ]
    told = {"saved": saved.file, "steps": len(saved.steps), "claims": saved.claims}
    return {**told, **non_empty(notes=notes)}


def _variables_of_other_flows(call: Call, name: str) -> List[str]:
    library = _library(call)
    return [
        variable for entry in library.entries() if entry.name != name for variable in _listed(library, entry).secrets
    ]


class FlowArgs(Record):
    action: str = key(choices=("list", "load", "delete"))
    name: Optional[str] = key(default=None, name="flowName", aliases=arguments.FLOW_NAME)


class _Listed(Record):
    name: str
    steps: Optional[int] = None
    claims: Optional[int] = None
    secrets: Sequence[str] = ()
    error: Optional[str] = None


@tool(listed=False, read_only={"action": ["list", "load"]}, on_page=False)
def flow(call: Call, args: FlowArgs) -> Reply:
    """List the saved flows, read one, or delete one."""
    library = _library(call)
    if args.action == "list":
        return {"flows": [_listed(library, entry).to_json() for entry in library.entries()]}
    if args.name is None:
        raise refuse(f'{args.action} needs a "flowName".')
    entry = library.find(args.name)
    if args.action == "load":
        return Verbatim({"file": entry.file, **library.load(entry).document})
    library.delete(entry)
    return {"deleted": entry.file}


def _listed(library: Library, entry: Entry) -> _Listed:
    gevent.sleep(0.0001)  # Reading many files must not make the daemon look frozen.
    try:
        found = library.load(entry)
    except ReticleError as error:
        return _Listed(name=entry.name, error=error.message)
    return _Listed(name=entry.name, steps=len(found.steps), claims=found.claims, secrets=found.variables)


class ReplayArgs(Record):
    name: str = key(name="flowName", aliases=arguments.FLOW_NAME)
    url: Optional[str] = key(default=None, doc=_URL_DOC)


@tool(listed=False, on_page=False)
def flow_replay(call: Call, args: ReplayArgs) -> Reply:
    """Replay a flow in a fresh context.

    no gives the step, cause and file:line; a moved target, its candidates.
    """
    library = _library(call)
    found, stage = library.load(library.find(args.name)), _stage(call, args.url)
    outcome = replay(call.caller.workspace, call.caller.settings, found, stage)
    if outcome.is_error:
        raise ReticleError(outcome.code, outcome.because)
    return replies.of_replay(outcome, stage.url)


class HealArgs(ReplayArgs):
    apply: bool = False


@tool(listed=False, on_page=False)
def flow_heal(call: Call, args: HealArgs) -> Reply:
    """Propose a new target for a step whose own has moved.

    With apply, keep it if the flow's claims then hold.
    """
    library, caller = _library(call), call.caller
    entry = library.find(args.name)
    found, path, stage = library.load(entry), library.path_of(entry), _stage(call, args.url)
    healing = heal(found, path, lambda healed: replay(caller.workspace, caller.settings, healed, stage), args.apply)
    return replies.of_healing(healing, stage.url)


class VerifyArgs(Record):
    action: str = key(default="flows", doc="flows by default.", choices=("flows", "affected", "crawl"))
    names: Sequence[str] = key(default=(), doc="The flows to replay; all by default.")
    files: Sequence[str] = key(default=(), doc="Changed files. With flows, replays only what they affect.")
    parallel: int = key(default=1, doc="How many flows at once.", least=1)
    max_pages: int = key(default=_PAGES, name="maxPages", doc=f"For crawl; {_PAGES} by default.", least=1)
    url: Optional[str] = key(default=None, doc=_URL_DOC)


@tool(listed=False, read_only={"action": ["affected"]})
def verify(call: Call, args: VerifyArgs) -> Reply:
    """Replay saved flows; or name those that changed files affect; or crawl same-origin links for errors."""
    return {"flows": _replay_all, "affected": _affected, "crawl": _crawl}[args.action](call, args)


def _replay_all(call: Call, args: VerifyArgs) -> Reply:
    library = _library(call)
    entries = library.select(args.names)
    if not entries:
        return replies.of_suite(Suite("", [], 0, passed_over=library.passed_over()))
    if args.files:
        picked = affected.by_change(library, args.files)
        entries = [entry for entry in entries if entry in picked or entry.file is None]
    if not entries:
        return not_judged("nothing to verify: those files affect none of them").to_json()
    run = SuiteRun(call.caller.workspace, call.caller.settings, _stage(call, args.url))
    return replies.of_suite(run.run(entries, min(args.parallel, MAX_PARALLEL)))


def _affected(call: Call, args: VerifyArgs) -> Reply:
    if not args.files:
        raise refuse('affected needs "files": the changed files, from the project folder.')
    library = _library(call)
    picked = affected.by_change(library, args.files)
    reasons: Dict[str, List[str]] = {}
    for entry, reason in picked.items():
        reasons.setdefault(reason, []).append(entry.name)
    return {"flows": [entry.name for entry in picked], "of": len(library.entries()), "because": reasons}


def _crawl(call: Call, args: VerifyArgs) -> Reply:
    stage, max_pages = _stage(call, args.url), min(args.max_pages, MAX_PAGES)
    if call.session_id:
        return replies.of_crawl(Crawl(call.page(), stage.url).run(max_pages, stage.deadline))
    with fresh_page(call.caller.workspace, call.caller.settings, stage.deadline) as page:
        return replies.of_crawl(Crawl(page, stage.url).run(max_pages, stage.deadline))


def _library(call: Call) -> Library:
    return Library(call.caller.settings.project)


def _stage(call: Call, given_url: Optional[str]) -> Stage:
    home = app_url(call.caller.workspace, call.caller.settings)
    url = home if given_url is None else resolve(given_url, home or "")
    if url is None:
        raise ReticleError("no_url", 'where the app runs is not known. Pass "url", or open it with reticle_navigate.')
    return Stage(url, call.caller.settings.secrets, call.deadline.within(call.deadline.left, spare=_SPARE_SECONDS))
