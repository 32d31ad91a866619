"""Which of a step's writes get a trial, and how each is known when the step makes it again."""

import re
from typing import List, Optional, Sequence
from urllib.parse import urlsplit

from reticle.model.network.request import Request
from reticle.model.steps.claim import Claim
from reticle.traffic import routes
from reticle.verdict import guesses
from reticle.verdict.claims.search import request_has, search, url_has
from reticle.verdict.predicates.net import Net

MAX_WRITES = 5  # Of one step.
_ANY_STEP = "[^/?]+"
_PREFIX = re.compile(r"|api|rest|rpc|trpc|ajax|v\d+")


def to_try(writes: Sequence[Request], claim: Optional[Claim]) -> List[Request]:
    """Return the writes that get a trial. A form's post gets none, as the browser itself shows what came of it."""
    made = [write for write in writes if write.via != "document" and write.succeeded and not write.payload.is_query]
    saves = [write for write in made if not guesses.looks_like_logging(write)]
    tried = saves or [write for write in made if claim and _rests_on(claim, write)]
    return list({routes.route_of(write): write for write in tried}.values())[:MAX_WRITES]


def _rests_on(claim: Claim, write: Request) -> bool:
    """Return whether the claim is about this write, although it is named like a logging call.

    A calendar's save to /api/events is such a write.
    """
    if write.via == "beacon":
        return False
    leaves = claim.leaves()
    urls = [leaf.url_contains for leaf in leaves if isinstance(leaf, Net) and leaf.url_contains]
    texts = [target.text for leaf in leaves for target in leaf.targets if isinstance(target.text, str)]
    return any(url_has(write.url, url) for url in urls) or any(
        guesses.says_success(text) or search(write.sent, text, request_has) for text in texts
    )


def pattern_for(write: Request, beside: Sequence[Request]) -> str:
    """Return a pattern for the write's URL with any ids, and with another slug in one place.

    The writes `beside` it do not fit.
    """
    steps, named = _steps_of(write), urlsplit(write.url).path.split("/")
    places = [at for at, name in enumerate(named) if not _PREFIX.fullmatch(name)]
    # A lone name, as in /api/save, is no slug.
    paths = [[*steps[:at], _ANY_STEP, *steps[at + 1 :]] for at in places] if places[1:] else [steps]
    others = [_steps_of(other) for other in beside if other.method == write.method and _steps_of(other) != steps]
    excluded = f"(?!{_any_of(others)})" if others else ""
    return f"//{re.escape(urlsplit(write.url).netloc)}{excluded}{_any_of(paths)}"


def _steps_of(write: Request) -> List[str]:
    return [_ANY_STEP if step is None else re.escape(step) for step in routes.path_without_ids(write)]


def _any_of(paths: Sequence[List[str]]) -> str:
    return rf"(?:{'|'.join('/'.join(path) for path in paths)})(?:\?|$)"
