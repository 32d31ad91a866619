"""One project's browser, sessions and leases, and each connection's view of them."""

from reticle.workspace.caller import Caller
from reticle.workspace.workspaces import Workspaces

__all__ = ["Caller", "Workspaces"]
