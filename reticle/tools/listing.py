"""Answers from `catalog.json` what the proxy must know of the tools, without loading them."""

import functools
import json
import os
from typing import Any, Dict, List, Mapping

PREFIX = "reticle_"
CATALOG_PATH = os.path.join(os.path.dirname(__file__), "catalog.json")


def catalog() -> List[Dict[str, Any]]:
    """Return the listed tools, as `tools/list` gives them."""
    return list(_built()["listed"])


def flattened(schema: Any) -> Any:
    """Declare each object that has no `properties` as a string of JSON, for clients that cannot fill such an object."""
    if isinstance(schema, list):
        return [flattened(item) for item in schema]
    if not isinstance(schema, dict):
        return schema
    if schema.get("type") == "object" and "properties" not in schema:
        return {"type": "string", "description": f"A JSON object. {schema.get('description', '')}".strip()}
    return {name: flattened(inner) for name, inner in schema.items()}


def topics_by_tool() -> Mapping[str, str]:
    """Return the module of `topics/` that declares each tool."""
    topics: Mapping[str, str] = _built()["topics"]
    return topics


def exists(name: str) -> bool:
    return name in topics_by_tool()


def full_name(name: str) -> str:
    """Return a tool's name with its prefix, which a person may leave out."""
    return name if name.startswith(PREFIX) or exists(name) else PREFIX + name


def is_read_only(name: str, arguments: Any) -> bool:
    """Return whether a call may safely be sent twice."""
    if full_name(name) == "reticle_run" and isinstance(arguments, dict):
        name, arguments = str(arguments.get("tool")), arguments.get("args")
    conditions = _built()["readOnly"].get(full_name(name))
    if not isinstance(conditions, dict):
        return bool(conditions)
    return isinstance(arguments or {}, dict) and all(
        (arguments or {}).get(key) in conditions[key] for key in conditions
    )


@functools.lru_cache(maxsize=None)
def _built() -> Any:
    with open(CATALOG_PATH, "rb") as file:
        return json.load(file)
