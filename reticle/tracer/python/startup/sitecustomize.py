"""Starts the tracer and the recorder of lines in the app's Python, which loads this file from PYTHONPATH."""

import os
import sys

_PACKAGE = "_reticle_tracer"
_HERE = os.path.dirname(os.path.abspath(__file__))


def _load_the_apps_own() -> None:
    """Import the `sitecustomize` whose place this file has taken, if there is one."""
    sys.path[:] = [folder for folder in sys.path if os.path.abspath(folder) != _HERE]
    ours = sys.modules.pop(__name__)
    try:
        __import__(__name__)
    except ImportError as error:
        if error.name != __name__:
            raise
    finally:
        sys.modules.setdefault(__name__, ours)
        sys.modules[f"{_PACKAGE}.startup"] = ours  # Python 3.6 empties a module that nothing holds.


def _start(name: str, *variables: str) -> None:
    """Call a module's `start` with the values of some environment variables, if they are set."""
    if all(variable in os.environ for variable in variables):
        module = __import__(f"{_PACKAGE}.{name}", fromlist=["start"])
        module.start(*(os.environ[variable] for variable in variables))


if __name__ == "sitecustomize":
    try:
        _load_the_apps_own()
    finally:
        if _PACKAGE not in sys.modules:
            sys.modules[_PACKAGE] = type(sys)(_PACKAGE)
            sys.modules[_PACKAGE].__path__ = [os.path.dirname(_HERE)]
            _start("coverage", "RETICLE_LINES_FILE", "RETICLE_LINES_OF")
            _start("tracer", "RETICLE_TRACE_DIR", "RETICLE_TRACE_PROJECT")
