"""Reads the steps of Reticle for Node's flows, which are version 1, as steps of today.

No check is dropped: a key that is not known is refused.
"""

import json
from typing import Any, Callable, Iterable, Iterator, List, NamedTuple

from reticle.base.errors import ReticleError
from reticle.base.schema import Json, Key, check, convert, refuse

_TEXT, _OBJECT, _ANY = Key("string"), Key("object"), Key("any")
_STEP = {
    "tool": _TEXT,
    "anchor": _OBJECT,
    "action": _TEXT,
    "args": _OBJECT,
    "expect": _OBJECT,
    "steps": Key("array", items="any"),
    "degraded": _ANY,
    "source": _ANY,
}
_ANCHOR = {
    "kind": Key("string", required=True, choices=("testid", "role", "signal", "component")),
    **dict.fromkeys(("value", "role", "name", "component"), _TEXT),
    "source": _ANY,
}
_SIGNAL = {"signal": "name", "signalData": "dataMatches", "signalCount": "count"}
_SIGNAL_KEYS = {"signal": _TEXT, "signalData": _OBJECT, "signalCount": Key("integer")}
_COMBINATORS = ("allOf", "anyOf", "not")


class Today(NamedTuple):
    """What the reader must know of today's format."""

    kinds: Iterable[str]  # Of predicates.
    with_variables: Callable[[Json, str], Json]  # Given an action's args and its field, puts a variable for each mask.


class Located(NamedTuple):
    """A step, with its place in the file for an error to name."""

    place: str
    fields: Any


def steps_of(document: Json, today: Today) -> Iterator[Located]:
    for number, given in enumerate(document["steps"], 1):
        yield from _flattened(f"step {number}", given, today)
    if document.get("success") is not None:
        try:
            claims = _claims(document["success"], today)
        except ReticleError as error:
            raise refuse(f'"success": {error.message}') from None
        if claims:
            yield Located('"success"', {"tool": "assert", "predicate": _all_of(claims), "since": {"step": 0}})


def _flattened(place: str, given: Any, today: Today) -> List[Located]:
    try:
        step = check(given, _STEP, "it")
        claims = _claims(step.get("expect", {}), today)
        if not step.get("steps"):
            return [Located(place, _single(step, claims, today))]
        if "action" in step:
            raise refuse('it has both "steps" and an "action". Keep one.')
    except ReticleError as error:
        raise refuse(f"{place}: {error.message}") from None
    inner = [
        located for at, part in enumerate(step["steps"], 1) for located in _flattened(f"{place}.{at}", part, today)
    ]
    if claims:
        last = inner[-1].fields
        key = "until" if last["tool"] == "act" else "predicate"
        last[key] = _all_of([*filter(None, [last.get(key)]), *claims])
    return inner


def _single(step: Json, claims: List[Json], today: Today) -> Json:
    anchor = check(step.get("anchor", {}), _ANCHOR, '"anchor"')
    if anchor["kind"] == "signal":
        if "name" not in anchor:
            raise refuse('"anchor" needs the "name" of its signal.')
        return {"tool": "assert", "predicate": _all_of([{"kind": "signal", "name": anchor["name"]}, *claims])}
    field = anchor.get("value") or anchor.get("name") or anchor.get("component") or ""
    args = today.with_variables(step.get("args", {}), field)
    until = {"until": _all_of(claims)} if claims else {}
    return {"tool": "act", "action": step.get("action"), "target": _target(anchor), "args": args, **until}


def _target(anchor: Json) -> Json:
    if anchor["kind"] == "testid":
        return {"testid": anchor.get("value")}
    target = {key: anchor[key] for key in ("component", "role", "name") if anchor.get(key)}
    source = anchor.get("source")
    if target or not source:
        return target
    stamp = f"{source.get('file')}:{source.get('line')}" if isinstance(source, dict) else str(source)
    whole, start = (json.dumps(stamp + end, ensure_ascii=False) for end in ("", ":"))
    return {"css": f"[data-reticle-source={whole}], [data-reticle-source^={start}]"}


def _all_of(predicates: List[Json]) -> Json:
    return predicates[0] if len(predicates) == 1 else {"kind": "allOf", "predicates": predicates}


def _claims(given: Any, today: Today) -> List[Json]:
    keys_by_kind = {kind: _OBJECT for kind in today.kinds if kind not in _COMBINATORS}
    expect = check(given, {**keys_by_kind, **_SIGNAL_KEYS}, "the claim")
    signal = {ours: expect.pop(theirs) for theirs, ours in _SIGNAL.items() if theirs in expect}
    claims = [{"kind": "signal", **signal}] if signal else []
    for kind, keys in expect.items():
        if {"kind", "type"} & set(keys):
            raise refuse(f'"{kind}" in the claim has a kind of its own. Leave that out.')
        claims.append({"kind": kind, **keys})
        if kind == "state" and convert(claims[-1].pop("hold", None) or False, Key("boolean"), '"hold"'):
            claims.append({"kind": "settled"})
    return claims
