"""The verify port: `POST /verify` replays a project's flows, for a pipeline or an agent that does not speak MCP."""

from typing import Any, Dict, List, Optional, Tuple

import gevent
from gevent.lock import Semaphore

from reticle.base.deadline import Deadline
from reticle.base.errors import ReticleError
from reticle.base.origin import origin_of
from reticle.base.schema import Key, convert
from reticle.daemon.http import guard, web
from reticle.daemon.http.web import HttpError, HttpRequest, Reply, Route
from reticle.daemon.identity import token
from reticle.daemon.lifetime import Lifetime
from reticle.files.jsonfile import parse_json
from reticle.flows.library import Library
from reticle.flows.replay.outcome import Suite
from reticle.flows.replay.stage import Stage
from reticle.flows.reports import run as run_report
from reticle.host import log, system
from reticle.settings import Settings
from reticle.workspace import Caller
from reticle.workspace.replays import NO_LIMIT_SECONDS, app_url
from reticle.workspace.suites import SuiteRun

MAX_BODY_BYTES = 2**20
_MAX_NAMES = 1000


class VerifyPorts:
    def __init__(self, lifetime: Lifetime) -> None:
        self._lifetime = lifetime
        self._ports: Dict[int, _VerifyPort] = {}

    def open(self, caller: Caller) -> None:
        """Open the caller's verify port, unless it is open.

        A port belongs to one project. The last connection of that project to ask for it gives it its settings.
        """
        settings, number = caller.settings, caller.settings.http_port
        held = self._ports.get(number)
        if held is None:
            self._ports[number] = _VerifyPort(caller, self._lifetime)
        elif held.caller.settings.project == settings.project:
            held.caller = caller
        else:
            raise _clash(number, f"it is open for the project {held.caller.settings.project}")

    def close(self) -> None:
        for port in self._ports.values():
            port.server.close()


class _VerifyPort:
    def __init__(self, caller: Caller, lifetime: Lifetime) -> None:
        self.caller = caller
        self._lifetime = lifetime
        self._turn = Semaphore()  # Two runs at once would meet in the app's database.
        try:
            listener = system.listen(caller.settings.http_port)
        except OSError as error:
            raise _clash(caller.settings.http_port, str(error.strerror)) from None
        self.server = web.start_server(listener, {("POST", "/verify"): Route(self._guard, self._verify)})
        log.event("reticle_verify_port_open", port=caller.settings.http_port)

    def _guard(self, request: HttpRequest) -> None:
        settings = self.caller.settings
        guard.check_local(request, settings.allowed_origins)
        expected = settings.http_token or token.read()
        if not token.same(request.header("x-reticle-token") or "", expected):
            guard.check_bearer(request, expected)

    def _verify(self, request: HttpRequest) -> Reply:
        caller = self.caller
        names, preview = _read(request.body(MAX_BODY_BYTES))
        url = _permitted(preview, caller.settings) if preview else app_url(caller.workspace, caller.settings)
        if url is None:
            raise HttpError(
                400, 'Where the app runs is not known. Send {"project": {"previewUrl": URL}}, or use --drive.'
            )
        running, hangup = gevent.spawn(self._run, caller, names, url), gevent.spawn(request.wait_for_hangup)
        try:
            gevent.wait([running, hangup], count=1)
            if not running.ready():
                raise HttpError(400, "The connection was closed, so the run was stopped.")
            return web.json_reply(run_report.render(running.get()))
        finally:
            gevent.killall([running, hangup])

    def _run(self, caller: Caller, names: List[str], url: str) -> Suite:
        with self._lifetime.busy(), self._turn:
            stage = Stage(url, caller.settings.secrets, Deadline(NO_LIMIT_SECONDS))
            return SuiteRun(caller.workspace, caller.settings, stage).run(
                Library(caller.settings.project).select(names)
            )


def _read(body: bytes) -> Tuple[List[str], Optional[str]]:
    try:
        fields = convert(parse_json(body, "The body") if body.strip() else {}, Key("object"), "The body")
        names = _optional(fields, "names", "array") or []
        preview = _optional(_optional(fields, "project", "object") or {}, "previewUrl", "string")
    except ReticleError as error:
        raise HttpError(400, error.message) from None
    if len(names) > _MAX_NAMES:
        raise HttpError(400, f'"names" has more than {_MAX_NAMES} names. Leave it out to replay all flows.')
    return names, preview


def _optional(fields: Dict[str, Any], key: str, kind: str) -> Any:
    return None if fields.get(key) is None else convert(fields[key], Key(kind), f'"{key}"')


def _permitted(url: str, settings: Settings) -> str:
    """Return the URL if its origin is trusted, or refuse it. Flows type secrets into the page."""
    origin = origin_of(url)
    if not origin or not guard.is_trusted_origin(origin, [*settings.allowed_origins, origin_of(settings.drive or "")]):
        wanted = "an http or https URL on loopback, on the --drive origin, or on one in RETICLE_ALLOWED_ORIGINS"
        raise HttpError(403, f'"previewUrl" must be {wanted}.')
    return url


def _clash(port: int, cause: str) -> ReticleError:
    return ReticleError(
        "port_taken", f"the verify port {port} cannot be opened: {cause}. Give another with --http-port."
    )
