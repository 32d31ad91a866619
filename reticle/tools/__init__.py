"""The tools, one module to a topic.

The proxy lists tools on its start-up path, so a handler imports the layers below only when it is called.
"""

from reticle.tools import act, claim, control, events, flows, look, meta, pictures, sessions  # noqa: F401
from reticle.tools.registry import call, catalog, exists, is_read_only
from reticle.tools.results import failure

INSTRUCTIONS = (
    "Reticle proves that a change to a web app works, in a real browser. "
    "1. Look: reticle_navigate opens a URL; reticle_snapshot shows roles, names and refs. "
    "2. Act with a claim: reticle_act_and_wait takes a target, an action, and in `until` what must follow, such as "
    '{"kind":"allOf","predicates":[{"kind":"net","method":"POST","urlContains":"/api/save","status":200,"count":1},'
    '{"kind":"text","contains":"Saved"}]}. It waits for the work that the action set off; never sleep or poll. '
    "3. Read the verdict. yes is proof. no gives the cause and often the file:line to fix. "
    "unknown is not a pass: it says what could not be seen. "
    "Claim something that the action changes. reticle_act_sequence fills a form in one call. "
    "reticle_tools lists more: screenshots, mocks, a clock, parallel sessions, and flows that replay in CI."
)

__all__ = ["INSTRUCTIONS", "call", "catalog", "exists", "failure", "is_read_only"]
