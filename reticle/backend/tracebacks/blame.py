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
    """`lines` were logged around its time, in which `rivals` failed too."""
    path = _path_of(request)
    traced = [line for line in lines if line.traceback]
    named = [line for line in traced if _is_about(line, path)]
    unnamed = [line for line in traced if line.path is None]
    others = {_path_of(each) for each in rivals} | {
        _comparable(each.path) for each in lines if (each.status or 0) >= 500
    }
    unexplained = others - {path} - {_comparable(line.path) for line in traced}
    suspects = _distinct(named or unnamed)
    # Two requests to one path may have failed in two ways, of which only one was logged.
    twins = sum(_path_of(each) == path for each in rivals)
    is_clear = len(suspects) == 1 and (bool(named) or not unexplained) and len(named or unnamed) > twins
    return Blame(suspects[0]) if is_clear else Blame(None, suspects)


def _path_of(request: Request) -> str:
    return _comparable(urlsplit(request.hops[len(request.redirects)].url).path)


def _comparable(path: Optional[str]) -> str:
    """Return a path as kept output has it, where a token has left only its fingerprint."""
    return fingerprinted(unquote(path or ""))


def _is_about(line: ServerLine, path: str) -> bool:
    """A proxy in front of the server may have taken a prefix such as "/api" off."""
    theirs = _comparable(line.path)
    return theirs == path or (len(theirs) > 1 and path.endswith(theirs))


def _distinct(lines: Sequence[ServerLine]) -> List[ServerLine]:
    """One exception is often logged twice, by the framework and by the server around it."""
    by_origin = {
        (excerpt(line.traceback.exception), *line.traceback.frames[:1]): line for line in lines if line.traceback
    }
    return list(by_origin.values())
