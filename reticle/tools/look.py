"""Tools that read the page as it is."""

from reticle.errors import ReticleError
from reticle.schema import Json, Key, brief
from reticle.tools.registry import Call, tool
from reticle.verdict.targets import BY_KEYS, TARGET_KEYS, parse_target

_MAX_ELEMENTS = 200
_QUERY_KEYS = {
    **{name: key for name, key in TARGET_KEYS.items() if name != "ref"},
    **BY_KEYS,
    "by": Key("string"),
    "target": Key("object"),
}


@tool(
    {
        "scope": TARGET_KEYS["scope"],
        "mode": Key("string", "status: only headings, alerts and dialogs.", choices=("full", "interactive", "status")),
        "diff": Key("boolean", "Only what changed since the last snapshot."),
        "offset": Key("integer"),
    },
    read_only=True,
)
def snapshot(call: Call) -> Json:
    """The visible page as a tree of roles and names, with refs such as [e12] to act on.

    Includes frames and shadow roots.
    """
    from reticle.page.read.snapshot import snapshot as take

    args = call.args
    return take(
        call.page(),
        args.get("scope"),
        args.get("mode", "full"),
        args.get("offset", 0),
        args.get("diff", False),
        call.deadline,
    )


@tool({**_QUERY_KEYS, "limit": Key("integer"), "count_only": Key("boolean"), "attrs": Key("array")}, read_only=True)
def query(call: Call) -> Json:
    """Find visible elements. These keys make a target, here and in other tools. An exact name beats a partial one."""
    from reticle.page.read.query import explain_miss, find

    args = call.args
    target = parse_target(
        {**args.get("target", {}), **{key: args[key] for key in _QUERY_KEYS if key in args and key != "target"}}
    )
    limit = 0 if args.get("count_only") else min(args.get("limit", 20), _MAX_ELEMENTS)
    page = call.page()
    matches = find(page, target, limit, call.deadline, attrs=args.get("attrs"), explain=not args.get("count_only"))
    result: Json = {"count": matches.count}
    if not args.get("count_only"):
        result["elements"] = [
            {**each, **({"attrs": page.redactor.value(each["attrs"])} if "attrs" in each else {})}
            for each in matches.elements
        ]
        if matches.count > limit:
            result["truncated"] = f"raise limit (at most {_MAX_ELEMENTS}), or narrow it with scope"
    if (not matches.count and not args.get("count_only")) or matches.scope_missing:
        result["hint"] = explain_miss(target, matches)
    elif matches.blind:
        result["hint"] = f"{matches.blind[0]} is out of reach"
    return result


@tool({"ref": Key("string", required=True)}, read_only=True)
def inspect(call: Call) -> Json:
    """An element's box, state and styles, what covers or clips it, and its component with file:line."""
    from reticle.page.read.source import own_component

    page = call.page()
    found = page.ask_about(page.refs.resolve(call.args["ref"]), "inspect", call.deadline)
    component = own_component(page, found.pop("components"), call.deadline)
    del found["id"]
    return {"ref": call.args["ref"], **found, **(component[1] if component else {})}


@tool(
    {
        "store": Key("string"),
        "path": Key("string", "Such as items.0.name."),
        "depth": Key("integer"),
        "ref": Key("string"),
    },
    read_only=True,
)
def state(call: Call) -> Json:
    """A store's value (Redux, Zustand, Pinia, TanStack Query), or with ref a component's props and state.

    With no argument, the stores.
    """
    from reticle.verdict.values import path_steps

    page, args = call.page(), call.args
    depth = min(args.get("depth", 6), 20)
    if "ref" in args:
        return _component_state(call, depth)
    if "store" not in args and "path" not in args:
        return {"stores": page.ask("offers", call.deadline)["stores"]}
    steps = path_steps(args.get("path", ""))
    found = page.ask("readStore", call.deadline, store=args.get("store"), steps=steps, depth=depth)
    if "stores" in found:
        advice = (
            f"Name one of: {', '.join(found['stores'])}."
            if found["stores"]
            else "None was found; window.reticle?.registerStore(name, store) adds one."
        )
        raise ReticleError(
            "no_store",
            f"there is no store {brief(args['store']) if 'store' in args else 'that alone has that path'}. {advice}",
        )
    if not found["found"]:
        raise ReticleError(
            "no_path",
            f"{found['store']} has nothing at {brief(args.get('path'))}. "
            f"Where the path breaks off, the keys are {brief(found['keys'], 600)}.",
        )
    return {"store": found["store"], "value": page.redactor.value(found["value"], ["", *steps][-1]), **_cut(found)}


def _component_state(call: Call, depth: int) -> Json:
    from reticle.page.read.source import own_component

    page = call.page()
    element = page.refs.resolve(call.args["ref"])
    component = own_component(page, page.ask_about(element, "inspect", call.deadline)["components"], call.deadline)
    if component is None:
        raise ReticleError(
            "no_component",
            f"no React or Vue component made {call.args['ref']}. reticle_inspect describes the element itself.",
        )
    found = page.ask_about(element, "componentData", call.deadline, index=component[0], depth=depth)
    return {**component[1], **page.redactor.value(found["value"]), **_cut(found)}


def _cut(found: Json) -> Json:
    return {"truncated": "give a longer path, or more depth"} if found["cut"] else {}


@tool({}, listed=False, read_only=True)
def capabilities(call: Call) -> Json:
    """What the app offers to aim at and claim: test ids, the signals heard so far, stores and saved flows."""
    from pathlib import Path

    page = call.page()
    offers = page.ask("offers", call.deadline)
    signals = {each.fields["name"] for each in page.intake.journal.events(0) if each.kind == "signal"}
    flows = {path.stem for path in Path(page.settings.project, ".reticle", "flows").glob("**/*.json")}
    return {**offers, "signals": sorted(signals), "flows": sorted(flows)}


@tool({"action": Key("string", required=True, choices=("save", "diff")), "name": Key("string")}, listed=False)
def baseline(call: Call) -> Json:
    """Save the page's snapshot under a name in .reticle/baselines, or say how the page differs from it."""
    from reticle import home
    from reticle.files import named_file
    from reticle.page.read.snapshot import changes, plain_lines

    path = named_file(call.caller.settings.project, "baselines", call.args.get("name", "default"), ".txt")
    if call.args["action"] == "diff" and not path.is_file():
        raise ReticleError("no_baseline", f'there is no baseline {path}. Make it with action "save".')
    lines = [line.encode("utf-8", "replace").decode() for line in plain_lines(call.page(), call.deadline)]
    if call.args["action"] == "diff":
        call.caller.workspace.recorder.leave_out(call.page(), "reticle_baseline", "baseline")
        saved = [
            line.rstrip()
            for line in path.read_text(encoding="utf-8-sig", errors="replace").splitlines()
            if line.strip()
        ]
        lines = [line.rstrip() for line in lines]
        return {"same": saved == lines, "diff": changes(saved, lines)}
    path.parent.mkdir(parents=True, exist_ok=True)
    home.write_atomically(path, "".join(f"{line}\n" for line in lines).encode())
    return {"saved": str(path), "lines": len(lines)}
