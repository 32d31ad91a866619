"""NiceGUI gathers its callbacks' exceptions in one place, and runs its timers as tasks of its own."""

from typing import Any

from ..errors import report
from ..hooks import before
from ..work import idle


def patch_errors(module: Any) -> None:
    before(module.App, "handle_exception", lambda _app, exception: report.uncaught(exception))


def patch_timer(module: Any) -> None:
    idle.works_for_project.add(module.Timer._run_once.__code__)
