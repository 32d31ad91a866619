"""A dev server shows that the app does not compile, so what the page does is not what its source says."""

import re
from typing import Optional

from reticle.model.screen.build_error import BuildError
from reticle.model.steps.claim import Predicate
from reticle.model.verdict import Verdict
from reticle.verdict import steps
from reticle.verdict.case import Case
from reticle.verdict.predicates.console import Console

_OVERLAY = re.compile(r"vite-error-overlay|nextjs|dev-server-client-overlay")
_FILE_OR_PLUGIN = re.compile(r"\w[.:][A-Za-z]")


def apply(case: Case) -> Optional[Verdict]:
    error = case.evidence.build_error
    if error is None or _is_claimed(error, case):
        return None
    # After an action this is final. A claim with no action waits, as a fix may be being compiled.
    return steps.does_not_compile(error, final=case.evidence.acted)


def _is_claimed(error: BuildError, case: Case) -> bool:
    leaves = case.claim.signed_leaves() if case.claim else ()
    unbuilt = [
        request for request in case.evidence.requests if request.via in ("document", "script") and request.status == 500
    ]
    return any(map(case.expects, unbuilt)) or any(
        _is_about(leaf, error) for leaf, affirmed in leaves if affirmed != leaf.is_negative
    )


def _is_about(leaf: Predicate, error: BuildError) -> bool:
    if isinstance(leaf, Console):
        return _quotes(leaf.contains or "", error)
    return any(
        _OVERLAY.search(f"{target.css} {target.scope}") or any(_quotes(words, error) for words in target.words)
        for target in leaf.targets
    )


def _quotes(words: str, error: BuildError) -> bool:
    """Return whether the words are from the overlay.

    One word must stand alone or name a file or plugin: "Cart" is the app's own, though the error is in Cart.jsx.
    """
    words, wording = " ".join(words.split()), " ".join(error.wording.split())
    if " " in words or _FILE_OR_PLUGIN.search(words):
        return words in wording
    return bool(words and re.search(rf"(?<![^\s\[]){re.escape(words)}(?![^\s:,\]])", wording))
