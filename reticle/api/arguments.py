"""Turns Python's keywords into a tool's arguments."""

import os
import re
from typing import Any, Dict, Mapping, Tuple

from reticle.base.schema import Json

TARGET_KEYS = (
    "role",
    "name",
    "text",
    "label",
    "placeholder",
    "testid",
    "alt",
    "css",
    "component",
    "ref",
    "nth",
    "scope",
)


def camel_cased(keywords: Mapping[str, Any]) -> Json:
    return {re.sub(r"_([a-z])", lambda found: found.group(1).upper(), name): value for name, value in keywords.items()}


def split_target(keywords: Mapping[str, Any]) -> Tuple[Json, Dict[str, Any]]:
    """Return the keywords that name an element, and the others."""
    target = {name: value for name, value in keywords.items() if name in TARGET_KEYS}
    return target, {name: value for name, value in keywords.items() if name not in target}


def as_json(value: Any) -> Any:
    """Return a value with each claim and each path in it turned into JSON."""
    if isinstance(value, Mapping):
        return {name: as_json(item) for name, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [as_json(item) for item in value]
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    return value.to_json() if hasattr(value, "to_json") else value
