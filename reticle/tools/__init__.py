"""The tools, one module to a topic. This module is the seam between the proxy and all that they import.

The proxy lists tools on its start-up path, so it reads only `catalog.json`, which scripts/build-docs writes from
their declarations. The tools themselves load with the daemon's first call.
"""

import functools
import json
from pathlib import Path
from typing import TYPE_CHECKING, Any, List, Optional

from reticle.base.schema import Json

if TYPE_CHECKING:
    from reticle.workspace import Caller

__all__ = ["INSTRUCTIONS", "call", "catalog", "exists", "flattened", "full_name", "is_read_only"]

PREFIX = "reticle_"
CATALOG_PATH = Path(__file__).with_name("catalog.json")
INSTRUCTIONS = (
    "Reticle proves that a change to a web app works, from the click to the database. "
    "1. Run the dev server as `reticle run -- COMMAND`. reticle_navigate opens a URL; reticle_snapshot shows it. "
    "2. Act with a claim: reticle_act_and_wait takes a target, an action, and in `until` what must follow, such as "
    '{"kind":"text","contains":"Saved"}. It waits for the work that the action set off; never sleep or poll. '
    "reticle_act_sequence fills a form in one call. "
    "3. Read the verdict. yes is proof; check that `wrote` has the rows that you expect. "
    "no gives the cause and often the file:line to fix. unknown is not a pass: do what it says. "
    '4. Before you say done, call reticle_run {"tool":"proof"}, and prove what it lists as unproved. '
    'Hand over its text, which args {"markdown":true} gives. '
    "reticle_tools lists more: the server's trace, screenshots, mocks, a clock, more users, and flows for CI."
)


def catalog() -> List[Json]:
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


def exists(name: str) -> bool:
    return name in _built()["readOnly"]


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


def call(caller: "Caller", name: str, arguments: Optional[Json], seconds: float) -> Json:
    """Run a tool and return its MCP result. This never raises, and it is cancelled by killing its greenlet."""
    from reticle.tools import dispatch

    return dispatch.call(caller, name, arguments, seconds)


@functools.lru_cache(maxsize=None)
def _built() -> Any:
    return json.loads(CATALOG_PATH.read_bytes())
