"""Django answers an exception with its own 500."""

from typing import Any

from ..errors import report
from ..hooks import before


def patch_errors(module: Any) -> None:
    before(module, "handle_uncaught_exception", lambda _request, _resolver, exc_info: report.uncaught(exc_info[1]))
