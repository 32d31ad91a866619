"""Targets: how an agent names elements."""

from typing import Any

from reticle.schema import Json, Key, brief, check, convert, refuse

NAMING_KEYS = ("role", "name", "text", "label", "placeholder", "testid", "alt", "css", "component")
TARGET_KEYS = {
    **{name: Key("string") for name in NAMING_KEYS},
    "testid": Key("string", aliases=("testId",)),
    "ref": Key("string"),
    "nth": Key("integer", "From 0; -1 is the last.", least=None),
    "scope": Key("string", "A CSS selector or a ref."),
}
_UNKEYED = ("role", "name", "ref", "optionValue")  # Worded in another way, or not the agent's own.
BY_KEYS = {"by": Key("string", choices=NAMING_KEYS), "value": Key("string")}


def parse_target(given: Any, where: str = "the target") -> Json:
    target = check(convert(given, Key("object"), where), {**TARGET_KEYS, **BY_KEYS}, where)
    if ("by" in target) != ("value" in target):
        raise refuse(f'{where} must give "by" and "value" together, as in {{"by": "role", "value": "button"}}.')
    if "by" in target:
        by = target.pop("by")
        target[by] = target.pop("value")
    blank = [key for key, value in target.items() if isinstance(value, str) and not value.strip() and key != "name"]
    if blank:
        raise refuse(f'"{blank[0]}" in {where} is empty. Give it a value or leave it out.')
    if not any(target.get(key) for key in (*NAMING_KEYS, "ref")):
        raise refuse(f"{where} names nothing. Give one of: {', '.join(NAMING_KEYS)}.")
    if "ref" in target and len(target) > 1:
        raise refuse(f'{where} has both a ref and other keys. Give the ref alone, or as "scope".')
    return target


def describe_target(target: Json) -> str:
    words = [target.get("role") or target.get("ref") or "element"]
    if "name" in target:
        words.append(brief(target["name"]))
    words += [f"{key}={brief(value)}" for key, value in target.items() if key not in _UNKEYED]
    return " ".join(words)


def describe_element(element: Json) -> str:
    """Word what the probe says of an element."""
    words = [element["role"]]
    if element.get("name") or element.get("text"):
        words.append(brief(element.get("name") or element["text"], 60))
    if "testid" in element:
        words.append(f"testid={brief(element['testid'])}")
    if "value" in element:
        words.append(f"= {brief(element['value'], 60)}")
    marks = [*filter(None, [element.get("ref")]), *element.get("states", ())]
    return " ".join(words) + (f" ({', '.join(marks)})" if marks else "")
