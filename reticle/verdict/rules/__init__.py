"""One file for each rule of the judge. Its `apply` gives a verdict, or None to leave the case to the next rule."""

import importlib
from typing import Callable, Dict, Optional

from reticle.model.verdict import Verdict
from reticle.verdict.case import Case

_ORDER = (
    "lost_window",
    "build_error",
    "unanswered",
    "forgery_check",
    "contradicted",
    "uncaught_error",
    "write_in_flight",
    "page_pending",
    "failed_write",
    "failed_page",
    "rollback",
    "undone",
    "refused_write",
    "throttled",
    "unseen",
    "unfinished",
    "job_running",
    "cut_short",
    "not_met",
    "dropped_work",
    "write_cut_off",
    "rows_differ",
    "doubled_insert",
    "nothing_stored",
    "nothing_new",
    "proved",
)
RULES: Dict[str, Callable[[Case], Optional[Verdict]]] = {
    name: importlib.import_module(f"{__name__}.{name}").apply for name in _ORDER
}
