"""The environment that loads the tracers, and the recorder of lines, into the app's server."""

import contextlib
import os
import re
import sys
from typing import Dict, Mapping, Optional, Sequence

from reticle import tracer
from reticle.backend.coverage import python_server
from reticle.backend.logs.runs import Run
from reticle.backend.traces.folder import socket_folder

_TRACERS = os.path.dirname(os.path.abspath(tracer.__file__))
PYTHON_STARTUP = os.path.join(_TRACERS, "python", "startup")
_NODE_PRELOAD = os.path.join(_TRACERS, "node", "preload.cjs")


def environment_for(run: Run, inherited: Mapping[str, str], trace: bool, coverage: bool) -> Dict[str, str]:
    """Return the environment for the command of `reticle run` or --app."""
    environment = {"PYTHONUNBUFFERED": "1", **inherited}
    if trace and sys.platform != "win32":  # The tracers report through Unix sockets.
        with contextlib.suppress(OSError):  # The server must start even if the state folder cannot be written.
            environment.update(RETICLE_TRACE_DIR=str(socket_folder()), RETICLE_TRACE_PROJECT=run.project)
    if coverage:
        environment.update(python_server.recorder_variables(run))
    if trace or coverage:
        environment["PYTHONPATH"] = os.pathsep.join(filter(None, [PYTHON_STARTUP, inherited.get("PYTHONPATH")]))
        environment["NODE_OPTIONS"] = node_options(inherited.get("NODE_OPTIONS", ""))
    return environment


def node_options(inherited: str) -> str:
    """Return NODE_OPTIONS that load the tracer, and then do what the user's own do."""
    escaped = re.sub(r'(["\\])', r"\\\1", _NODE_PRELOAD)
    option = f'--require "{escaped}"'
    return inherited if option in inherited else f"{option} {inherited}".rstrip()


def why_not_loaded(command: Sequence[str]) -> Optional[str]:
    """Return a warning if the command's own words show that it will keep a tracer out."""
    line = " ".join(command)
    for variable, runtime in (("PYTHONPATH", "Python"), ("NODE_OPTIONS", "Node")):
        assignment = re.search(rf"(?<![\w$]){variable}=(\"[^\"]*\"|\S*)", line)
        if assignment and variable not in assignment.group(1):
            return (
                f"this command replaces {variable}, so a {runtime} server will not be traced. "
                f"Set it before reticle instead, as in `{variable}={assignment.group(1)} reticle run -- COMMAND`."
            )
    if re.search(r"(?:^|[\s/])node (?:-\S+ )*--(?:experimental-)?permission\b", line):
        return "Node's permission model keeps the tracer from loading, and Node may not start. Use --no-trace."
    flag = re.search(r"(?:^|[\s/])python[\d.]*(?: -[bBdOqsu]+)* (-[bBdOqsu]*[EIS])", line)
    if flag:
        return f"Python's {flag.group(1)} keeps the tracer from loading, so this server will not be traced."
    return None
