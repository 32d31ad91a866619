"""Reads a predicate as an agent wrote it. Whatever is accepted here will be checked in full."""

import itertools
from typing import Any, Dict, Iterator, NamedTuple, Tuple

from reticle.schema import Json, Key, brief, check, convert, refuse, suggest
from reticle.verdict.targets import TARGET_KEYS, parse_target
from reticle.verdict.values import check_expectation

MAX_PARTS = 200
MAX_DEPTH = 16
STATES = (
    "present",
    "visible",
    "hidden",
    "inViewport",
    "enabled",
    "disabled",
    "checked",
    "unchecked",
    "expanded",
    "focused",
)

_TEXT, _FLAG, _COUNT, _ANY = Key("string"), Key("boolean"), Key("integer"), Key("any")
_URL = Key("string", aliases=("url",))
_PARTS = Key("array", required=True, aliases=("of",), items="any")

KINDS: Dict[str, Dict[str, Key]] = {
    "text": {
        "contains": Key("string", required=True, aliases=("text", "textContains", "value")),
        "scope": _TEXT,
        "visible": _FLAG,
        "absent": _FLAG,
    },
    "element": {
        "query": Key("object", aliases=("target",)),
        **TARGET_KEYS,
        "by": _TEXT,
        "state": Key("string", choices=STATES),
        "value": _TEXT,
        "count": _COUNT,
        "absent": _FLAG,
    },
    "net": {
        "method": _TEXT,
        "urlContains": _URL,
        "status": _COUNT,
        "ok": _FLAG,
        "count": _COUNT,
        "bodyContains": _TEXT,
        "json": Key("object"),
        "requestContains": _TEXT,
    },
    "message": {
        "urlContains": _URL,
        "direction": Key("string", choices=("in", "out")),
        "contains": _TEXT,
        "count": _COUNT,
    },
    "route": {"pathname": Key("string", aliases=("path",)), "contains": _TEXT},
    "console": {
        "level": Key("string", choices=("error", "warn", "warning", "info", "log", "debug")),
        "contains": _TEXT,
        "absent": _FLAG,
    },
    "storage": {
        "area": Key("string", choices=("local", "session", "cookie")),
        "key": Key("string", required=True),
        "equals": _ANY,
        "absent": _FLAG,
    },
    "signal": {"name": _TEXT, "dataMatches": Key("object", aliases=("data",)), "count": _COUNT},
    "state": {"store": _TEXT, "path": _TEXT, "equals": _ANY, "unchanged": _FLAG},
    "perf": {"maxLayoutShift": Key("number"), "maxTaskMs": Key("number"), "maxRenders": _COUNT},
    "animation": {"name": _TEXT, "target": _ANY, "completed": _FLAG},
    "settled": {"quietMs": _COUNT},
    "allOf": {"predicates": _PARTS},
    "anyOf": {"predicates": _PARTS},
    "not": {"predicate": Key("any", required=True, aliases=("of",))},
}
_NEED_A_KEY = ("route", "state", "perf")
# An empty string is in everything, so a claim with one could not fail.
_NEVER_EMPTY = ("contains", "bodyContains", "requestContains", "scope", "key", "method")


class Claim(NamedTuple):
    """A predicate. A leaf has a `number`, which its readings are filed under; the others have `parts`."""

    kind: str
    keys: Json
    parts: Tuple["Claim", ...] = ()
    number: int = -1

    def leaves(self) -> Iterator["Claim"]:
        return (leaf for leaf, _ in self.signed_leaves())

    def signed_leaves(self, affirmed: bool = True) -> Iterator[Tuple["Claim", bool]]:
        """Each leaf, and whether it stands under an even number of `not`s."""
        if not self.parts:
            yield self, affirmed
        for part in self.parts:
            yield from part.signed_leaves(affirmed != (self.kind == "not"))


def parse_claim(given: Any, where: str = "the predicate") -> Claim:
    return _parse(given, where, itertools.count(), {}, 0)


def _parse(given: Any, where: str, numbers: Iterator[int], inherited: Json, depth: int) -> Claim:
    if depth > MAX_DEPTH:
        raise refuse(f"the predicate is nested more than {MAX_DEPTH} deep. Flatten it.")
    fields = dict(convert(given, Key("object"), where))
    kind = fields.pop("kind") if "kind" in fields else fields.pop("type", None)
    if not isinstance(kind, str) or kind not in KINDS:
        said = f"has the unknown kind {brief(kind)}.{suggest(str(kind), KINDS)}" if kind else 'has no "kind".'
        raise refuse(f"{where} {said} The kinds are: {', '.join(KINDS)}.")
    where = f"{where} ({kind})"
    keys = {**inherited, **check(fields, {**KINDS[kind], "since": _COUNT}, where)}
    if kind not in ("allOf", "anyOf", "not"):
        number = next(numbers)
        if number >= MAX_PARTS:
            raise refuse(f"the predicate has more than {MAX_PARTS} parts. Split it.")
        return Claim(kind, _leaf_keys(kind, keys, where), number=number)
    inner = [keys.pop("predicate")] if kind == "not" else keys.pop("predicates")
    if not inner:
        raise refuse(f'"predicates" in {where} is empty, so it would check nothing. Give at least one.')
    parts = [_parse(each, f"part {at} of {kind}", numbers, keys, depth + 1) for at, each in enumerate(inner, 1)]
    return Claim(kind, keys, tuple(parts))


def _leaf_keys(kind: str, keys: Json, where: str) -> Json:
    for name in _NEVER_EMPTY:
        if name in keys and not keys[name].strip():
            raise refuse(f'"{name}" in {where} is empty, so it would check nothing. Give it a value.')
    if kind in _NEED_A_KEY and not set(keys) - {"since"}:
        raise refuse(f"{where} checks nothing. Give one of: {', '.join(KINDS[kind])}.")
    if keys.get("absent") and keys.get("count"):
        raise refuse(f'{where} has both "absent" and a "count". Keep one.')
    if "json" in keys:
        keys["json"] = check(keys["json"], {"path": _TEXT, "equals": _ANY}, f'"json" in {where}')
    for expected in (keys.get("equals"), keys.get("json", {}).get("equals"), keys.get("dataMatches")):
        check_expectation(expected, where)
    if keys.get("level") == "warning":
        keys["level"] = "warn"
    if "target" in keys:
        target = keys["target"]
        keys["target"] = parse_target({"ref": target} if isinstance(target, str) else target, f'"target" in {where}')
    return _with_target(keys, where) if kind == "element" else keys


def _with_target(keys: Json, where: str) -> Json:
    naming = [*TARGET_KEYS, "by", *(["value"] if "by" in keys else [])]
    flat = {name: keys.pop(name) for name in naming if name in keys}
    keys["target"] = parse_target({**keys.pop("query", {}), **flat}, f"the query in {where}")
    if keys.get("state") == "hidden" and not {"count", "absent", "value"} & set(keys):
        # What was taken out of the page is as hidden as what was styled away.
        keys.update(state="visible", absent=True)
    return keys
