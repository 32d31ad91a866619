"""Which of the tracebacks that a server logged belongs to a request. Where that cannot be told, none is blamed."""

from typing import List, NamedTuple, Optional, Sequence
from urllib.parse import unquote, urlsplit

from reticle.model.network.request import Request
from reticle.model.server import ServerLine
from reticle.redact import excerpt, fingerprinted


class Blame(NamedTuple):
    culprit: Optional[ServerLine] = None
    suspects: Sequence[ServerLine] = ()  # If there is no culprit, those that it could have been.


def blame(request: Request, lines: Sequence[ServerLine], rivals: Sequence[Request]) -> Blame:
    """Return the traceback that a failed request caused, or else those that it may have.

    `lines` were logged around its time, in which `rivals` failed too.
    """
    path = _path_of(request)
    traced = [line for line in lines if line.traceback]
    named = [line for line in traced if _is_about(line, path)]
    unnamed = [line for line in traced if line.path is None]
    others = {_path_of(rival) for rival in rivals}
    others |= {_comparable(line.path) for line in lines if (line.status or 0) >= 500}
    unexplained = others - {path} - {_comparable(line.path) for line in traced}
    suspects = _distinct(named or unnamed)
    # Two requests to one path may have failed in two ways, of which only one was logged.
    same_path = sum(_path_of(rival) == path for rival in rivals)
    is_clear = len(suspects) == 1 and (bool(named) or not unexplained) and len(named or unnamed) > same_path
    return Blame(suspects[0]) if is_clear else Blame(None, suspects)


def _path_of(request: Request) -> str:
    return _comparable(urlsplit(request.hops[len(request.redirects)].url).path)


def _comparable(path: Optional[str]) -> str:
    """Return a path as kept output has it, where a token has left only its fingerprint."""
    return fingerprinted(unquote(path or ""))


def _is_about(line: ServerLine, path: str) -> bool:
    """Return whether a line names this path.

    A proxy in front of the server may have taken a prefix such as "/api" off.
    """
    theirs = _comparable(line.path)
    return theirs == path or (len(theirs) > 1 and path.endswith(theirs))


def _distinct(lines: Sequence[ServerLine]) -> List[ServerLine]:
    """Return one line for each exception.

    One exception is often logged twice, by the framework and by the server around it.
    """
    by_origin = {
        (excerpt(line.traceback.exception), *line.traceback.frames[:1]): line for line in lines if line.traceback
    }
    return list(by_origin.values())
