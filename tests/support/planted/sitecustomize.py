"""Loaded into the proxy and the daemon by the `rig` fixture: tools whose timing a test controls, and faults.

`rig_read` and `rig_write` add a line to the file `<name>.started`, wait for the file `<name>.go` if `hold` is set,
and return their arguments. A call that is killed while it waits leaves `<name>.killed`.
"""

import functools
import json
import os
import signal
import sys
import time
from importlib.machinery import PathFinder
from pathlib import Path

import reticle


class Constants:
    """Sets what RIG_CONSTANTS names as each module loads. Importing one here would come before gevent's patch."""

    wanted = json.loads(os.environ.get("RIG_CONSTANTS", "{}"))

    def find_spec(self, name, path, _target=None):
        if name not in self.wanted:
            return None
        spec = PathFinder.find_spec(name, path)
        execute = spec.loader.exec_module

        def execute_and_set(module):
            execute(module)
            assert set(self.wanted[name]) <= set(vars(module))
            vars(module).update(self.wanted[name])

        spec.loader.exec_module = execute_and_set
        return spec


sys.meta_path.insert(0, Constants())

reticle.__version__ = os.environ.get("RIG_VERSION", reticle.__version__)

from reticle import tools  # noqa: E402

FOLDER = Path(os.environ["RIG_FOLDER"])
REAL = {name: getattr(tools, name) for name in ("call", "catalog", "exists", "is_read_only")}


def call(caller, tool, arguments, seconds):
    if not tool.startswith("rig_"):
        return REAL["call"](caller, tool, arguments, seconds)
    name = arguments.get("name", "call")
    with (FOLDER / f"{name}.started").open("a") as file:
        file.write(f"{os.getpid()}\n")
    try:
        while arguments.get("hold") and not (FOLDER / f"{name}.go").exists():
            time.sleep(0.01)
    except BaseException:
        (FOLDER / f"{name}.killed").touch()
        raise
    if arguments.get("crash"):
        raise RuntimeError(arguments["crash"])
    return {"content": [{"type": "text", "text": json.dumps(arguments)}]}


def planted_fault():
    value = "canary".upper()
    raise RuntimeError(len(value))


@functools.lru_cache(maxsize=None)
def record_joins():
    """Write down what each connection brings. It is planted late, as the workspace must load after the patch."""
    from reticle.workspace import Workspaces

    real_join = Workspaces.join

    def join(self, settings, resumed=False, **more):
        with (FOLDER / "joins").open("a") as file:
            file.write(json.dumps({**vars(settings), "resumed": resumed}) + "\n")
        return real_join(self, settings, resumed, **more)

    Workspaces.join = join


def catalog():
    if "reticle.workspace" in sys.modules:
        record_joins()
    return REAL["catalog"]()


def exists(tool):
    return tool.startswith("rig_") or REAL["exists"](tool)


def is_read_only(tool, arguments):
    return tool == "rig_read" if tool.startswith("rig_") else REAL["is_read_only"](tool, arguments)


tools.call, tools.catalog, tools.exists, tools.is_read_only = call, catalog, exists, is_read_only
tools.listing.exists = exists  # `full_name` asks it there.
signal.signal(signal.SIGUSR2, lambda *_: sys.modules["gevent"].spawn(planted_fault))
