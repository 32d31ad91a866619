"""The tools, one module to a topic. This module is all that the proxy imports of them.

The proxy lists tools on its start-up path, so it reads only `catalog.json`, which scripts/build-docs writes from
their declarations. Each topic loads in the daemon with the first call of one of its tools.
"""

from typing import TYPE_CHECKING, Optional

from reticle.tools.listing import CATALOG_PATH, catalog, exists, flattened, full_name, is_read_only

if TYPE_CHECKING:
    from reticle.base.schema import Json
    from reticle.workspace import Caller

__all__ = ["CATALOG_PATH", "INSTRUCTIONS", "call", "catalog", "exists", "flattened", "full_name", "is_read_only"]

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


def call(caller: "Caller", name: str, arguments: Optional["Json"], seconds: float) -> "Json":
    """Run a tool and return its MCP result. This never raises, and it is cancelled by killing its greenlet."""
    from reticle.tools import dispatch

    return dispatch.call(caller, name, arguments, seconds)
