"""`reticle serve`: start the daemon by hand, or hand these settings to the one that runs."""

import os
from typing import NoReturn

from reticle.base.errors import ReticleError
from reticle.cli.invocation import Invocation
from reticle.daemon.identity import pidfile
from reticle.host import log, system
from reticle.link import presence
from reticle.link.joining import Joining
from reticle.link.session import Session
from reticle.link.starter import Starter
from reticle.model.client import ClientKind
from reticle.settings import Settings, is_private_variable


def run(invocation: Invocation) -> int:
    settings = invocation.settings()
    if invocation.arguments.get("--foreground"):
        _serve_here(settings)

    starter = Starter()
    status = starter.ensure(settings)
    starter.join(Joining(settings=settings, client=ClientKind.SHELL), Session).close()
    print(f"reticle is running on port {settings.port} (pid {status['pid']}).")
    return 0


def _serve_here(settings: Settings) -> NoReturn:
    from reticle.daemon.server import serve

    port = settings.port
    try:
        listener = system.listen(port)
    except OSError as error:
        status = presence.status_of(port)
        cause = f"a daemon already runs there (pid {status['pid']}). Run `reticle stop`" if status else error.strerror
        raise ReticleError("port_taken", f"cannot listen on port {port}: {cause}.") from None
    print(f"reticle is running on port {port}, and logs to {log.path_of('daemon', port)}. Ctrl-C stops it.", flush=True)
    for name in filter(is_private_variable, list(os.environ)):  # Browsers inherit what is left.
        del os.environ[name]
    serve(listener, pidfile.claim(port), settings, join_now=True)
