"""`reticle status`: exits 0 if the daemon runs, 1 if the port is empty, and 2 if something else holds it."""

import json

from reticle import __version__
from reticle.base.errors import ReticleError
from reticle.cli import usage
from reticle.cli.invocation import Invocation
from reticle.daemon import wire
from reticle.host import log
from reticle.link import presence


def run(invocation: Invocation) -> int:
    port, as_json = invocation.port(), invocation.arguments["--json"]
    absent = {"product": wire.PRODUCT, "running": False, "port": port}
    try:
        status = presence.status_of(port)
    except ReticleError as error:
        if as_json:
            print(json.dumps({**absent, "error": error.code, "message": error.message}))
        raise
    if as_json:
        fields = {**absent, **(status or {})}
        if status and presence.is_outdated(status):
            fields["outdated"] = True
        print(json.dumps(fields))
    elif status:
        print("reticle {version} is running on port {0} (pid {pid}, sessions: {sessionCount}).".format(port, **status))
        if status["version"] != __version__:
            print(f"Note: {presence.describe_version(status)}")
        print(f"Logs: {log.path_of('daemon', port)} and {log.path_of('proxy', port)}")
    else:
        print(f"reticle is not running on port {port}. An editor's first call starts it, as does `reticle serve`.")
    return usage.EXIT_YES if status else usage.EXIT_NO
