"""What stays the same of a write's address from one run to the next."""

import re
from typing import List, Optional
from urllib.parse import urlsplit

from reticle.model.network.request import Request
from reticle.redact import redact_url
from reticle.traffic.formats import graphql

_IDENTIFIER = re.compile(r".*\d.*\d.*|\d|[\w-]{20,}|.*%.*")


def route_of(request: Request) -> str:
    """Return its method, its path without ids, and its GraphQL operations. Flows store this."""
    url = urlsplit(request.url)
    path = "/".join("*" if step is None else step for step in path_without_ids(request))
    action = redact_url(f"?{url.query.partition('&')[0]}") if url.query[:1] == "/" else ""  # SvelteKit's.
    operations = request.payload.calls if request.payload.protocol == graphql.NAME else ()
    return " ".join([request.method, path + action, *(call.name for call in operations if call.name)])


def path_without_ids(request: Request) -> List[Optional[str]]:
    """Return the steps of its path, with None for each id."""
    return [None if _IDENTIFIER.fullmatch(step) else step for step in urlsplit(request.url).path.split("/")]


def lasting_part(request: Request) -> str:
    """Return the last stretch of its path that has no id, which a claim can name it by."""
    path = "/".join("\0" if step is None else step for step in path_without_ids(request))
    return next((stretch for stretch in reversed(path.split("\0")) if stretch.strip("/")), "/")
