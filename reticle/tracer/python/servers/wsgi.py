"""WSGI servers. Werkzeug's is traced through `http_server`."""

from typing import Any, Callable, Iterator, Optional

from ..errors import report
from ..hooks import Observation, before, guarded, hide_own_frame, observe
from . import request as requests
from . import websocket
from .request import HEADER, Request

_GUNICORN_WSGI_WORKERS = {"SyncWorker", "ThreadWorker", "AsyncWorker"}


class TracedApp:
    def __init__(self, app: Callable[..., Any]) -> None:
        self._app = app

    def __getattr__(self, name: str) -> Any:
        return getattr(self._app, name)

    def __call__(self, environ: Any, start_response: Callable[..., Any]) -> Any:
        path = environ.get("SCRIPT_NAME", "") + environ.get("PATH_INFO", "")
        request = requests.begin(environ.get("REQUEST_METHOD"), path, environ.get("HTTP_UPGRADE"))
        try:
            body = self._app(environ, start_response if request is None else _StartResponse(start_response, request))
        except BaseException as error:
            hide_own_frame(error)
            if request is None:
                websocket.finish_current(error)
            else:
                request.finish(error)
            raise
        if request is None:
            websocket.finish_current(None)
            return body
        file_wrapper = environ.get("wsgi.file_wrapper")
        # A server treats these in ways of its own, and they run none of the app's code.
        if type(body) in (list, tuple) or (isinstance(file_wrapper, type) and isinstance(body, file_wrapper)):
            request.finish()
            return body
        return (_SizedBody if hasattr(body, "__len__") else _Body)(body, request)


class _StartResponse:
    def __init__(self, start_response: Callable[..., Any], request: Request) -> None:
        self._start_response = start_response
        self._request = request

    def __getattr__(self, name: str) -> Any:
        return getattr(self._start_response, name)

    def __call__(self, status: Any, headers: Any, *args: Any, **kwargs: Any) -> Any:
        return self._start_response(status, self._with_header(status, headers) or headers, *args, **kwargs)

    @guarded
    def _with_header(self, status: str, headers: Any) -> Any:
        if not isinstance(headers, list):
            return None
        content_type = next((value for name, value in headers if name.lower() == "content-type"), "")
        self._request.respond(int(status[:3]), content_type)
        return [*headers, (HEADER, self._request.unit.server_timing)]


class _Body:
    def __init__(self, body: Any, request: Request) -> None:
        self._body = body
        self._request = request

    def __getattr__(self, name: str) -> Any:
        return getattr(self._body, name)

    def __iter__(self) -> Iterator[bytes]:
        try:
            for chunk in self._body:  # noqa: UP028 (`yield from` would close the body a second time)
                yield chunk
        except Exception as error:
            hide_own_frame(error)
            report.uncaught(error, self._request.unit)
            raise

    def close(self) -> None:
        try:
            if hasattr(self._body, "close"):
                self._body.close()
        except BaseException as error:
            self._request.finish(error)
            raise
        self._request.finish()


class _SizedBody(_Body):
    def __len__(self) -> int:
        return len(self._body)


def traced(app: Any) -> Optional[TracedApp]:
    return app if app is None or isinstance(app, TracedApp) else TracedApp(app)


def patch_wsgiref(module: Any) -> None:
    """Trace wsgiref's handler, which Django's runserver is built on."""

    def on_run(handler: Any, application: Any) -> Observation:
        yield (handler, traced(application)), {}

    observe(module.BaseHandler, "run", on_run)


def patch_gunicorn(module: Any) -> None:
    def on_load(worker: Any) -> Observation:
        _, error = yield None
        if error is None and any(base.__name__ in _GUNICORN_WSGI_WORKERS for base in type(worker).__mro__):
            worker.wsgi = traced(worker.wsgi)

    observe(module.Worker, "load_wsgi", on_load)


def patch_gevent(module: Any) -> None:
    def on_run(handler: Any) -> None:
        handler.application = traced(handler.application)

    before(module.WSGIHandler, "run_application", on_run)


def patch_waitress(module: Any) -> None:
    def on_init(server: Any, *_args: Any, **_kwargs: Any) -> Observation:
        _, error = yield None
        if error is None:
            server.application = traced(server.application)

    observe(module.BaseWSGIServer, "__init__", on_init)
