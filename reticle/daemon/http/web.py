"""HTTP for the daemon's listeners: a request, a reply, a table of routes and the server that runs them."""

import contextlib
import socket
from http import HTTPStatus
from typing import Any, Callable, Dict, Iterable, Iterator, List, Mapping, NamedTuple, Optional, Tuple
from urllib.parse import parse_qsl

from gevent import pywsgi

from reticle.host import log
from reticle.mcp import jsonrpc

_SOCKET_KEY = "reticle.socket"


class HttpError(Exception):
    """Ends a request with an HTTP error."""

    def __init__(self, status: int, message: str, headers: Optional[Dict[str, str]] = None) -> None:
        super().__init__(message)
        self.status = status
        self.message = message
        self.headers = headers or {}


class HttpRequest:
    def __init__(self, environ: Dict[str, Any]) -> None:
        self.environ = environ
        self.method: str = environ["REQUEST_METHOD"]
        self.path: str = environ["PATH_INFO"]

    @property
    def socket(self) -> "socket.socket":
        connection: socket.socket = self.environ[_SOCKET_KEY]
        return connection

    def header(self, name: str) -> Optional[str]:
        key = name.upper().replace("-", "_")
        value = self.environ.get(key if key in ("CONTENT_TYPE", "CONTENT_LENGTH") else f"HTTP_{key}")
        return None if value is None else str(value).strip()

    def query(self, name: str) -> Optional[str]:
        return dict(parse_qsl(self.environ.get("QUERY_STRING", ""))).get(name)

    def body(self, limit: int) -> bytes:
        """Read the whole body, or refuse one of more than `limit` bytes."""
        if (self.environ["wsgi.input"].content_length or 0) <= limit:
            try:
                data: bytes = self.environ["wsgi.input"].read(limit + 1)
            except OSError:
                raise HttpError(400, "The body ended early.") from None
            if len(data) <= limit:
                return data
        raise HttpError(413, f"The body is larger than {limit} bytes. Send less at once.")

    def lines(self, limit: int) -> Iterator[bytes]:
        """Yield each line of the body as it arrives, until the body or the connection ends."""
        with contextlib.suppress(OSError):
            for line in iter(lambda: self.environ["wsgi.input"].readline(limit), b""):
                if len(line) == limit:
                    raise HttpError(413, f"A line is longer than {limit} bytes. Send less at once.")
                yield line

    def wait_for_hangup(self) -> None:
        """Block until the client closes the connection. Call it only after reading the body."""
        with contextlib.suppress(OSError):
            while self.socket.recv(4096):
                pass


class Reply(NamedTuple):
    status: int
    headers: Dict[str, str]
    body: Iterable[bytes]


class Route(NamedTuple):
    """`guard` raises an HttpError to keep a request from `handle`."""

    guard: Callable[[HttpRequest], None]
    handle: Callable[[HttpRequest], Reply]


Routes = Mapping[Tuple[str, str], Route]  # By method and path.


def json_reply(payload: Any, status: int = 200, headers: Optional[Dict[str, str]] = None) -> Reply:
    return Reply(status, {"Content-Type": "application/json", **(headers or {})}, [jsonrpc.encode(payload)])


def empty_reply(status: int) -> Reply:
    return Reply(status, {}, [])


def start_server(listener: socket.socket, routes: Routes) -> Any:
    """Serve `routes` on a listening socket. `close()` on the result stops accepting."""

    def application(environ: Dict[str, Any], start_response: Callable[[str, List[Tuple[str, str]]], Any]) -> Any:
        reply = _dispatch(routes, HttpRequest(environ))
        start_response(f"{reply.status} {HTTPStatus(reply.status).phrase}", list(reply.headers.items()))
        return reply.body

    # A fixed SERVER_NAME spares a reverse look-up, which can take seconds.
    environ = {"SERVER_NAME": "localhost"}
    server = pywsgi.WSGIServer(listener, application, handler_class=_Handler, log=None, error_log=None, environ=environ)
    server.start()
    return server


def _dispatch(routes: Routes, request: HttpRequest) -> Reply:
    try:
        route = _route_for(routes, request)
        route.guard(request)
        return route.handle(request)
    except HttpError as error:
        return json_reply({"error": error.message}, error.status, error.headers)
    except Exception:
        log.crash(f"{request.method} {request.path}")
        return json_reply({"error": "The daemon failed on this request; the trace is in its log."}, 500)


def _route_for(routes: Routes, request: HttpRequest) -> Route:
    route = routes.get((request.method, request.path))
    if route is not None:
        return route
    allowed = ", ".join(method for method, path in routes if path == request.path)
    if allowed:
        raise HttpError(405, f"This path takes {allowed}.", {"Allow": allowed})
    raise HttpError(404, "There is nothing at this path.")


class _Handler(pywsgi.WSGIHandler):  # type: ignore[misc]
    def handle(self) -> None:
        with contextlib.suppress(OSError):
            self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # Nagle adds 40 ms to a reply.
        super().handle()

    def get_environ(self) -> Any:
        environ = super().get_environ()
        environ[_SOCKET_KEY] = self.socket
        return environ

    def log_request(self) -> None:
        """Log nothing, as a URL can hold a key."""
