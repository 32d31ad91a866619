"""`reticle mcp`: the proxy. It starts even with bad settings, and each tool call then says what is wrong."""

import os

from reticle import settings
from reticle.base.errors import ReticleError
from reticle.cli.invocation import Invocation
from reticle.host import log
from reticle.proxy.server import Proxy


def run(invocation: Invocation) -> int:
    try:
        port = invocation.port()
    except ReticleError:
        port = settings.DEFAULT_PORT
    log.write_to("proxy", port)
    ask_for_roots = settings.named_project(invocation.flags, os.environ) is None
    flat_schemas = settings.is_on("flat_schemas", invocation.flags, os.environ)
    Proxy(invocation.settings, ask_for_roots, invocation.head_start, flat_schemas).serve()
