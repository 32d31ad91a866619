"""Connects to a new session's browser: at its WebSockets, or through the pipe that its driver held."""

import contextlib
from typing import NamedTuple, Optional, Sequence

from reticle.base.errors import ReticleError
from reticle.browser.protocol.rpc import Refused, Rpc
from reticle.browser.protocol.translator import Translator, adjust_translator, attach_to_translator
from reticle.browser.protocol.transport import Pipe


class Protocols(NamedTuple):
    bidi: Rpc
    cdp: Optional[Rpc]  # Chromium's own protocol. Everything works without it, only more slowly.
    coverage: Optional[Rpc]  # CDP again. Where it can, it has a socket of its own, as scripts and maps are large.
    translator: Optional[str]  # The session of `cdp` with the translating tab.

    def close(self) -> None:
        for rpc in filter(None, (self.bidi, self.cdp, self.coverage)):
            rpc.close("the browser was closed")


class Sockets(NamedTuple):
    bidi: str
    cdp: Optional[str] = None
    headers: Sequence[str] = ()


def dial(offers: Sequence[Sockets], peer: str, with_coverage: bool) -> Protocols:
    """Connect to the first of these whose BiDi socket opens."""
    for sockets in offers:
        try:
            bidi = _dial(sockets.bidi, sockets.headers, peer)
        except OSError as error:
            cause = error.strerror or str(error)
        else:
            cdp = _dial_cdp(sockets, peer)
            coverage = _dial_cdp(sockets, peer) if cdp and with_coverage else None
            return Protocols(bidi, cdp, coverage, _reach_translator(cdp) if cdp else None)
    raise ReticleError("no_bidi", f"{peer} did not open its BiDi socket ({cause}). Let WebSockets through to it.")


def over_pipe(pipe: Pipe, peer: str, with_coverage: bool) -> Protocols:
    """Go on with the session of a driver that has ended."""
    cdp = Rpc(pipe, peer)
    try:
        session = attach_to_translator(cdp)
        if session is None:
            raise ReticleError("no_bidi", f"{peer} has no tab that translates BiDi. Update it and its driver.")
        bidi = Rpc(Translator(cdp, session), peer)
        adjust_translator(cdp, session)
        _detach_driver(cdp)
    except BaseException:
        cdp.close("the browser was closed")
        raise
    return Protocols(bidi, cdp, cdp if with_coverage else None, session)


def _reach_translator(cdp: Rpc) -> Optional[str]:
    """Return a session with the translating tab of a driver that still runs. The browser works without one."""
    with contextlib.suppress(ReticleError):
        session = attach_to_translator(cdp)
        if session:
            adjust_translator(cdp, session)
        return session
    return None


def _dial_cdp(sockets: Sockets, peer: str) -> Optional[Rpc]:
    with contextlib.suppress(OSError):
        return _dial(sockets.cdp, sockets.headers, peer) if sockets.cdp else None
    return None


def _dial(url: str, headers: Sequence[str], peer: str) -> Rpc:
    from reticle.browser.protocol.web_socket import WebSocket  # A local Chromium starts sooner without it.

    return Rpc(WebSocket(url, headers), peer)


def _detach_driver(cdp: Rpc) -> None:
    """End the driver's sessions with its tabs, which would copy each console line of the first page to the pipe."""
    tabs = cdp.call("Target.getTargets", {"filter": [{"type": "tab"}]})["targetInfos"]
    with contextlib.suppress(Refused):  # It had no session with one of them.
        cdp.calls([("Target.detachFromTarget", {"targetId": tab["targetId"]}) for tab in tabs])
