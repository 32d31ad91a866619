"""Drive a page from Python, and get verdicts on claims about it.

    with connect("http://localhost:3000") as page:
        verdict = page.click(role="button", name="Save", until=net("/api/save", status=200) & text("Saved"))
        assert verdict, verdict.because

It blocks, patches nothing, and loads neither gevent nor selenium: the browser is in the daemon.
The names that this module exports are public. The modules below it are not.
"""

from reticle.api.claim import Claim
from reticle.api.fault import AppFault
from reticle.api.page import Page, connect
from reticle.api.predicates import (
    a11y,
    animation,
    console,
    db,
    download,
    element,
    layout,
    mail,
    message,
    net,
    perf,
    persists,
    route,
    server,
    settled,
    signal,
    state,
    storage,
    style,
    text,
    title,
)
from reticle.api.verdict import Verdict
from reticle.base.errors import ReticleError

__all__ = [
    "AppFault",
    "Claim",
    "Page",
    "ReticleError",
    "Verdict",
    "a11y",
    "animation",
    "connect",
    "console",
    "db",
    "download",
    "element",
    "layout",
    "mail",
    "message",
    "net",
    "perf",
    "persists",
    "route",
    "server",
    "settled",
    "signal",
    "state",
    "storage",
    "style",
    "text",
    "title",
]
