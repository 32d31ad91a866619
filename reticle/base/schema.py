"""Checks the objects that an agent sends.

A key that is misspelt or of the wrong type is refused by name, never skipped.
"""

import json
import math
from typing import Any, Dict, Iterable, Mapping, NamedTuple, Optional, Tuple

from reticle.base.errors import ReticleError

Json = Dict[str, Any]

_TYPES: Dict[str, Tuple[type, ...]] = {
    "string": (str,),
    "integer": (int,),
    "number": (int, float),
    "boolean": (bool,),
    "object": (dict,),
    "array": (list,),
}


class Key(NamedTuple):
    """One key of an object. `type` is a JSON Schema type, or "any"."""

    type: str
    doc: str = ""
    required: bool = False
    choices: Tuple[str, ...] = ()
    aliases: Tuple[str, ...] = ()
    items: str = "string"
    least: Optional[int] = 0
    most: Optional[int] = None
    may_be_blank: bool = True
    listed: bool = True  # Whether the tool list shows it. reticle_tools and the manual show every key.
    empty_counts: bool = False  # Whether "", {} and [] mean something here, and null too if the type is "any".


def refuse(message: str, summary: str = "") -> ReticleError:
    return ReticleError("bad_argument", message, summary)


def brief(value: Any, length: int = 80) -> str:
    """Show a value as JSON, cut to fit in a sentence."""
    return shortened(json.dumps(value, ensure_ascii=False, separators=(",", ":")), length)


def shortened(text: str, length: int) -> str:
    """Return the text, or its start and a mark that says it was cut."""
    return text if len(text) <= length else text[:length] + "…"


def non_empty(**values: Any) -> Json:
    """Return the keywords that hold something, for the keys of a reply that are left out when empty."""
    return {name: value for name, value in values.items() if value}


def suggest(word: str, known: Iterable[str]) -> str:
    import difflib

    close = difflib.get_close_matches(word[:100], list(known), n=1)
    return f' Did you mean "{close[0]}"?' if close else ""


def is_placeholder(value: Any) -> bool:
    """Return whether a value is null or empty, as some models fill every optional argument with such."""
    return value is None or value in ("", {}, [])


def check(given: Any, keys: Mapping[str, Key], where: str) -> Json:
    """Return `given` with aliases resolved, values converted to their types, and placeholders left out."""
    names = {alias: name for name, key in keys.items() for alias in (name, *key.aliases)}
    fields = convert(given, Key("object"), where)
    checked: Json = {}
    for alias in sorted(fields, key=lambda name: is_placeholder(fields[name])):
        if alias not in names:
            takes = ", ".join(keys) or "none"
            raise refuse(f"{where} has an unknown key {brief(alias)}.{suggest(alias, names)} It takes: {takes}.")
        name, value = names[alias], fields[alias]
        if is_placeholder(value) and (name in checked or not _counts(value, keys[name])):
            continue
        if name in checked:
            raise refuse(f'{where} gives "{name}" twice, once as "{alias}". Keep one.')
        checked[name] = convert(value, keys[name], f'"{alias}" in {where}')
    for name, key in keys.items():
        if key.required and name not in checked:
            raise refuse(f'{where} needs "{name}"' + (f": {', '.join(key.choices)}." if key.choices else "."))
    return checked


def _counts(placeholder: Any, key: Key) -> bool:
    return (key.required or key.empty_counts) and (placeholder is not None or key.type == "any")


def convert(value: Any, key: Key, where: str) -> Any:
    if key.type == "any":
        return value
    value = _coerce(value, key.type)
    if not isinstance(value, _TYPES[key.type]) or (isinstance(value, bool) and key.type != "boolean"):
        wanted = f"{where} must be {'an' if key.type[0] in 'aio' else 'a'} {key.type}"
        raise refuse(f"{wanted}, not {brief(value)}.", f"{wanted}.")
    if key.choices and value not in key.choices:
        raise refuse(
            f"{where} is {brief(value)}.{suggest(str(value), key.choices)} Use one of: {', '.join(key.choices)}."
        )
    if isinstance(value, float) and not math.isfinite(value):
        raise refuse(f"{where} must be a finite number, not {value}.")
    if isinstance(value, (int, float)) and key.least is not None and value < key.least:
        raise refuse(f"{where} must be at least {key.least}, not {value}.")
    if isinstance(value, (int, float)) and key.most is not None and value > key.most:
        raise refuse(f"{where} must be at most {key.most}, not {value}.")
    if isinstance(value, str) and not key.may_be_blank and not value.strip():
        raise refuse(f"{where} is empty, so it would check nothing. Give it a value.")
    if isinstance(value, list):
        return [convert(item, Key(key.items), f"item {number} of {where}") for number, item in enumerate(value, 1)]
    return value


def _coerce(value: Any, wanted: str) -> Any:
    """Return a value as the wanted type, where the intent is clear.

    Models often send an object or a number as a string, a string as a number, and one item in place of a list.
    """
    if wanted == "string":
        return str(value) if type(value) in (int, float) else value
    if isinstance(value, str):
        try:
            value = json.loads(value)
        except (ValueError, RecursionError):
            return [value] if wanted == "array" else value
    if wanted == "integer" and isinstance(value, float) and value.is_integer():
        return int(value)
    return value
