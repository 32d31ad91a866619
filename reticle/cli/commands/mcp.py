"""`reticle mcp`: the proxy. It starts even with bad settings, and each tool call then says what is wrong."""

import contextlib
import os

from reticle import settings
from reticle.base.errors import ReticleError
from reticle.cli.invocation import Invocation
from reticle.host import green, log
from reticle.link import spawn


def run(invocation: Invocation) -> int:
    head_start = None
    with contextlib.suppress(Exception):  # A failure here is met again, and reported, on connecting.
        head_start = spawn.start_if_port_is_empty(invocation.settings())

    from reticle.proxy.greeting import Greeting  # This and the proxy load while the daemon does.

    try:
        port = invocation.port()
    except ReticleError:
        port = settings.DEFAULT_PORT
    log.write_to("proxy", port)
    ask_for_roots = settings.named_project(invocation.flags, os.environ) is None
    flat_schemas = settings.is_on("flat_schemas", invocation.flags, os.environ)
    greeting = Greeting()
    greeting.exchange(flat_schemas)
    green.patch_for_proxy()

    from reticle.proxy.server import Proxy

    Proxy(invocation.settings, ask_for_roots, head_start, flat_schemas).serve(greeting)
