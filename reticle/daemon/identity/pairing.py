"""The key in a project's script tag.

It opens that project's tab socket and nothing else, and outlives any one daemon.
"""

import hashlib
import hmac
from typing import Optional

from reticle.daemon.identity import token
from reticle.host.home import project_id

SCRIPT_PATH = "/reticle/probe.js"
SOCKET_PATH = "/reticle/tab"


def key_for(project: str) -> str:
    return _signed(project_id(project))


def project_id_in(key: str) -> Optional[str]:
    claimed = key.partition("-")[0]
    return claimed if claimed.isalnum() and token.same(key, _signed(claimed)) else None


def _signed(project: str) -> str:
    signature = hmac.new(token.read().encode(), f"tab {project}".encode(), hashlib.sha256).hexdigest()
    return f"{project}-{signature[:32]}"
