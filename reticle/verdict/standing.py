"""Leaves about how things stand: the page, the route, storage and stores. Each weighs one reading from the probe."""

from typing import Callable, Dict
from urllib.parse import unquote, urlsplit

from reticle.redact import MASK, is_secret_key, raw
from reticle.schema import Json, brief
from reticle.verdict.evidence import Evidence
from reticle.verdict.logic import NO, UNKNOWN, YES, Finding, negated, truth_of
from reticle.verdict.targets import describe_element, describe_target
from reticle.verdict.values import decoded, is_comparison, path_steps, same, satisfies


def _unseen(what: str, reading: Json) -> str:
    """Say why something that was not found may still be there."""
    if reading.get("blind"):
        return f"{what} was not found, but {reading['blind']} is out of reach"
    if reading.get("virtual"):
        return f"{what} may be in rows that {reading['virtual']} has not rendered; use reticle_scroll_to, or a scope"
    return ""


def _missing_scope(scope: str) -> Finding:
    return Finding(UNKNOWN, f"the scope {brief(scope)} is not in the page")


def text(keys: Json, reading: Json, _evidence: Evidence) -> Finding:
    words = brief(keys["contains"])
    if reading.get("scopeMissing"):
        return _missing_scope(keys["scope"])
    if reading["count"]:
        found = Finding(YES, f"{words} shows")
    elif _unseen(words, reading):
        found = Finding(UNKNOWN, _unseen(words, reading))
    else:
        hint = f"; nearest: {brief(reading['near'], 130)}" if reading.get("near") and not keys.get("absent") else ""
        found = Finding(
            NO,
            f"{words} is there but hidden" if reading.get("hiddenMatch") else f"{words} does not show{hint}",
            by_absence=True,
        )
    return negated(found) if keys.get("absent") else found


def element(keys: Json, reading: Json, _evidence: Evidence) -> Finding:
    name, wanted = describe_target(keys["target"]), keys.get("count")
    if reading.get("scopeMissing"):
        return _missing_scope(keys["target"]["scope"])
    count = reading["count"]
    state = keys.get("state", "visible") + (f" with value {brief(keys['value'])}" if "value" in keys else "")
    enough = count > wanted if wanted is not None else count > 0
    if not enough and _unseen(name, reading):
        return Finding(UNKNOWN, _unseen(name, reading))
    if wanted is not None:
        holds = count == wanted
        return Finding(
            truth_of(holds), f"{count} of {name} {state}" + ("" if holds else f", not {wanted}"), by_absence=not enough
        )
    if count:
        partly = reading.get("grade") == 1 and reading.get("examples")
        found = Finding(YES, f"{describe_element(partly[0]) if partly else name} is {state}")
    else:
        found = Finding(
            NO, f"no {name} is {state}" + ("" if keys.get("absent") else _instead(reading)), by_absence=True
        )
    return negated(found) if keys.get("absent") else found


def _instead(reading: Json) -> str:
    for key, lead in (("examples", "found"), ("near", "near")):
        if reading.get(key):
            return f"; {lead}: " + ", ".join(describe_element(each) for each in reading[key][:3])
    return ""


def route(keys: Json, reading: Json, evidence: Evidence) -> Finding:
    url = urlsplit(raw(reading["url"]))
    whole = url.path + (f"?{url.query}" if url.query else "") + (f"#{url.fragment}" if url.fragment else "")
    holds = unquote(keys.get("pathname", url.path)) == unquote(url.path) and keys.get("contains", "") in whole
    missed = (
        ""
        if holds
        else f", not {keys['pathname']}"
        if "contains" not in keys
        else f", without {brief(keys['contains'])}"
    )
    return Finding(truth_of(holds), f"the route is {evidence.short(reading['url'])}{missed}")


def storage(keys: Json, reading: Json, _evidence: Evidence) -> Finding:
    area = keys.get("area", "local")
    name = f"{'cookie' if area == 'cookie' else area + ' storage key'} {brief(keys['key'])}"
    if reading.get("denied") or ("value" not in reading and reading.get("partial")):
        return Finding(
            UNKNOWN,
            f"{name} cannot be read from this page" + (", if it is HttpOnly; use --drive" if area == "cookie" else ""),
        )
    if "value" not in reading:
        found = Finding(
            NO,
            f"no {name}" + ("" if keys.get("absent") else f" among {brief(reading.get('keys', []), 150)}"),
            by_absence=True,
        )
    elif "equals" in keys:
        stored = raw(reading["value"])
        spellings = [stored, unquote(stored)] if area == "cookie" else [stored]
        meanings = [*spellings, *(value for is_json, value in map(decoded, spellings) if is_json)]
        holds = any(satisfies(each, keys["equals"]) for each in meanings)
        found = Finding(
            truth_of(holds),
            f"{name} is {MASK if area == 'cookie' or is_secret_key(keys['key']) else brief(reading['value'])}",
        )
    else:
        found = Finding(YES, f"{name} is set")
    return negated(found) if keys.get("absent") else found


def state(keys: Json, reading: Json, _evidence: Evidence) -> Finding:
    if "stores" in reading:
        asked = f"no store is called {brief(keys['store'])}" if "store" in keys else "no single store has that path"
        return Finding(UNKNOWN, f"{asked}; found: {', '.join(reading['stores']) or 'none'}")
    name = ".".join([reading["store"], *path_steps(keys.get("path", ""))])
    if "unchanged" in keys:
        changed = _change(name, keys["unchanged"], reading)
        if changed.truth != YES or "equals" not in keys:
            return changed
    if not reading["found"]:
        return Finding(NO, f"{name} is not set; there: {brief(reading['keys'], 150)}")
    expected = keys.get("equals")
    by_length = isinstance(expected, dict) and set(expected) == {"$length"}
    fact = f"{name} has length {reading.get('length')}" if by_length else f"{name} is {brief(reading['shown'], 120)}"
    holds = "equals" not in keys or satisfies(reading["value"], expected, reading.get("length"))
    if reading["cut"] and "equals" in keys and not by_length and not (holds and is_comparison(expected)):
        return Finding(UNKNOWN, f"{name} is too large to compare whole; give a longer path")
    return Finding(truth_of(holds), fact)


def _change(name: str, wanted_unchanged: bool, reading: Json) -> Finding:
    before = reading.get("before")
    if not before or "found" not in before:
        return Finding(
            UNKNOWN, f"{name} was not read before the action; claim it in reticle_act_and_wait", certain=True
        )
    if not reading["found"] and not before["found"]:
        return Finding(UNKNOWN, f"{name} was not set before or after; there: {brief(reading['keys'], 150)}")
    if same([before.get("value"), before.get("length")], [reading.get("value"), reading.get("length")]):
        if reading.get("cut"):
            return Finding(UNKNOWN, f"{name} is too large to compare whole; give a longer path")
        return Finding(truth_of(wanted_unchanged), f"{name} is unchanged", by_absence=True)
    return Finding(
        truth_of(not wanted_unchanged),
        f"{name} changed from {brief(before.get('shown'))} to {brief(reading.get('shown'))}",
    )


def animation(keys: Json, reading: Json, _evidence: Evidence) -> Finding:
    name = f"animation {brief(keys['name'])}" if "name" in keys else "animation"
    if not reading["count"]:
        if reading.get("blind"):
            return Finding(UNKNOWN, _unseen(name, reading))
        return Finding(
            NO,
            f"no {name} ran" + (f"; these did: {', '.join(reading['names'])}" if reading["names"] else ""),
            by_absence=True,
        )
    done = reading["completed"] > 0
    return Finding(
        truth_of(keys.get("completed", done) == done), f"{name} {'completed' if done else 'has not completed'}"
    )


def settled(keys: Json, reading: Json, evidence: Evidence) -> Finding:
    busy = [work.what for work in evidence.pending if work.kind != "linger"]
    if busy:
        return Finding(NO, f"still waiting for {busy[0]}")
    quiet = reading["quietMs"] >= keys.get("quietMs", 0)
    return Finding(
        truth_of(quiet), "the page has settled" if quiet else f"the page changed {reading['quietMs']} ms ago"
    )


CHECKS: Dict[str, Callable[[Json, Json, Evidence], Finding]] = {
    check.__name__: check for check in (text, element, route, storage, state, animation, settled)
}
