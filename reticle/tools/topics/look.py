"""Tools that read the page as it is."""

from typing import Dict, Optional, Sequence

from reticle.base.errors import ReticleError
from reticle.base.record import Record, key
from reticle.base.schema import Json, Key, brief, refuse
from reticle.browser.channel import Value
from reticle.flows.library import Library
from reticle.model.event import Signal
from reticle.model.steps.target import BY_KEYS, Scope, Target, scope_key
from reticle.page.read import baselines, source
from reticle.page.read.query import explain_miss, find, find_one
from reticle.page.read.snapshot import changes, take_snapshot
from reticle.tools.gate import Verbatim
from reticle.tools.registry import Call, NoArgs, tool
from reticle.tools.replies import Reply
from reticle.verdict.claims.values import path_steps
from reticle.verdict.predicates.state import StoreReading

MAX_ELEMENTS = 200
MAX_DEPTH = 20
_TARGET_KEYS = {**Target.json_keys(omit=["ref"]), **BY_KEYS, "by": Key("string")}


class SnapshotArgs(Record):
    scope: Optional[Scope] = scope_key()
    mode: str = key(
        default="full", doc="status: only headings, alerts and dialogs.", choices=("full", "interactive", "status")
    )
    diff: bool = key(default=False, doc="Only what changed since the last snapshot.")
    offset: int = 0


@tool(read_only=True)
def snapshot(call: Call, args: SnapshotArgs) -> Reply:
    """The visible page as a tree of roles and names, with refs such as [e12] to act on.

    Includes frames and shadow roots.
    """
    return take_snapshot(call.page(), args.scope, args.mode, args.offset, args.diff, call.deadline)


class QueryArgs(Record):
    """The target's keys may also stand beside these."""

    target: Target = key(required=False)
    limit: int = 20
    count_only: bool = False
    attrs: Optional[Sequence[str]] = None

    @classmethod
    def json_keys(cls, omit: Sequence[str] = ()) -> Dict[str, Key]:
        return {**_TARGET_KEYS, **super().json_keys(omit)}

    @classmethod
    def from_checked(cls, checked: Json, where: str) -> "QueryArgs":
        flat = {name: checked.pop(name) for name in _TARGET_KEYS if name in checked}
        return super().from_checked({**checked, "target": {**checked.get("target", {}), **flat}}, where)


class _Found(Record):
    count: int
    elements: Optional[Sequence[object]] = None
    truncated: Optional[str] = None
    hint: Optional[str] = None


@tool(read_only=True, rare=("by", "value", "target"))
def query(call: Call, args: QueryArgs) -> Reply:
    """Find visible elements.

    These keys make a target, here and in other tools. An exact name beats a partial one.
    """
    page, limit = call.page(), 0 if args.count_only else min(args.limit, MAX_ELEMENTS)
    matches = find(page, args.target, limit, call.deadline, attrs=args.attrs, explain=not args.count_only)
    found = _Found(count=matches.total)
    if not args.count_only:
        found.elements = matches.elements
        if matches.total > limit:
            found.truncated = f"raise limit (at most {MAX_ELEMENTS}), or narrow it with scope"
    if not (matches.total or args.count_only) or matches.scope_missing:
        found.hint = explain_miss(args.target, matches)
    elif matches.unreadable_frames:
        found.hint = f"{matches.unreadable_frames[0]} is out of reach"
    return found


class InspectArgs(Record):
    ref: Optional[str] = None
    target: Optional[Target] = key(default=None, doc="As in reticle_query.")

    def validate(self, where: str) -> None:
        if (self.ref is None) == (self.target is None):
            raise refuse(f'{where} needs either a "ref" from a snapshot, or a "target" such as {{"text": "Total"}}.')


@tool(read_only=True)
def inspect(call: Call, args: InspectArgs) -> Reply:
    """An element's box, state and styles, what covers or clips it, and its component with file:line."""
    page = call.page()
    target = args.target or Target(ref=args.ref)
    ref = target.ref or find_one(page, target, call.deadline, explain=True, hidden_too=True).elements[0].ref
    found = page.ask_about(page.refs.resolve(ref), "inspect", call.deadline)
    components = [source.Component.load(sent) for sent in found.pop("components")]
    del found["id"]
    return Verbatim({"ref": ref, **found, **_component(source.own_component(page, components, call.deadline))})


class StateArgs(Record):
    store: Optional[str] = None
    path: Optional[str] = key(default=None, doc="Such as items.0.name.")
    depth: int = 6
    ref: Optional[str] = None


@tool(read_only=True)
def state(call: Call, args: StateArgs) -> Reply:
    """A store's value (Redux, Zustand, Pinia, TanStack Query), or with ref a component's props and state.

    With no argument, the stores.
    """
    page, depth = call.page(), min(args.depth, MAX_DEPTH)
    if args.ref is not None:
        return _component_state(call, args.ref, depth)
    if args.store is None and args.path is None:
        return {"stores": page.ask("offers", call.deadline)["stores"]}
    steps = path_steps(args.path or "")
    found = StoreReading.load(page.ask("readStore", call.deadline, store=args.store, steps=steps, depth=depth))
    if found.store is None:
        none = "None was found; window.reticle?.registerStore(name, store) adds one."
        advice = f"Name one of: {', '.join(found.stores)}." if found.stores else none
        asked = "that alone has that path" if args.store is None else brief(args.store)
        raise ReticleError("no_store", f"there is no store {asked}. {advice}")
    if not found.found:
        there = f"Where the path breaks off, the keys are {brief(found.names, 600)}."
        raise ReticleError("no_path", f"{found.store} has nothing at {brief(args.path)}. {there}")
    return {"store": found.store, "value": page.redactor.value(found.value, *steps), **_cut(found.cut)}


def _component_state(call: Call, ref: str, depth: int) -> Reply:
    page = call.page()
    element = page.refs.resolve(ref)
    component = source.own_component(page, source.components_of(page, element, call.deadline), call.deadline)
    if component is None:
        advice = "reticle_inspect describes the element itself."
        raise ReticleError("no_component", f"no React or Vue component made {ref}. {advice}")
    found = Value.load(page.ask_about(element, "componentData", call.deadline, index=component.position, depth=depth))
    return {**_component(component), **page.redactor.value(found.value), **_cut(found.cut)}


def _component(found: Optional[source.OwnComponent]) -> Dict[str, Optional[str]]:
    return {"component": found.name, **({"source": found.source} if found.source else {})} if found else {}


def _cut(is_cut: bool) -> Dict[str, str]:
    return {"truncated": "give a longer path, or more depth"} if is_cut else {}


@tool(listed=False, read_only=True)
def capabilities(call: Call, args: NoArgs) -> Reply:
    """What the app offers to aim at and claim: test ids, the signals heard so far, stores and saved flows."""
    page = call.page()
    offers = page.ask("offers", call.deadline)
    signals = {signal.name for signal in page.journal.events_of(Signal, 0)}
    flows = {entry.name for entry in Library(page.settings.project).entries()}
    return Verbatim({**offers, "signals": sorted(signals), "flows": sorted(flows)})


class BaselineArgs(Record):
    action: str = key(choices=("save", "diff"))
    name: str = "default"


@tool(listed=False)
def baseline(call: Call, args: BaselineArgs) -> Reply:
    """Save the page's snapshot under a name in .reticle/baselines, or say how the page differs from it."""
    project = call.caller.settings.project
    path = baselines.path_of(project, args.name)
    if args.action == "diff" and not path.is_file():
        raise ReticleError("no_baseline", f'there is no baseline {path}. Make it with action "save".')
    page = call.page()
    lines = baselines.shown(page, call.deadline)
    if args.action == "diff":
        call.caller.recorder.leave_out(page, "reticle_baseline", "baseline")
        saved = baselines.load(page, path)
        return {"same": saved == lines, "diff": changes(saved, lines)}
    baselines.save(project, path, lines)
    return {"saved": str(path), "lines": len(lines)}
