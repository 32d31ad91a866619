"""One client's exchange with a server of tools, over any transport.

Every request gets exactly one response, unless it is cancelled or is a subscription: one table holds the open
requests, and a response is sent only by taking its request out of that table.
"""

from typing import Any, Callable, Dict, List, Optional

from reticle.host import log
from reticle.mcp import eras, jsonrpc
from reticle.mcp.jsonrpc import Id, Message, Request, RpcError

Send = Callable[[Any], None]

PROGRESS_SECONDS = 2.0


class _Envelope:
    """What arrived in one piece: a message or a batch. Its responses leave together, once all members are settled."""

    __slots__ = ("_awaited", "_on_settled", "_responses", "is_batch", "send")

    def __init__(self, send: Send, size: int, is_batch: bool, on_settled: Optional[Callable[[], None]]) -> None:
        self.send = send
        self.is_batch = is_batch
        self._awaited = size
        self._on_settled = on_settled
        self._responses: List[Message] = []

    def settle(self, response: Optional[Message]) -> None:
        if response is not None:
            self._responses.append(response)
        self._awaited -= 1
        if self._awaited:
            return
        if self._responses:
            self.send(self._responses if self.is_batch else self._responses[0])
        if self._on_settled is not None:
            self._on_settled()


class Exchange:
    """A request that has not been answered yet."""

    __slots__ = ("envelope", "request", "ticks")

    def __init__(self, request: Request, envelope: _Envelope) -> None:
        self.request = request
        self.envelope = envelope
        self.ticks = 0

    @property
    def tool(self) -> str:
        return str(self.request.params["name"])

    @property
    def arguments(self) -> Dict[str, Any]:
        return self.request.params.get("arguments") or {}

    def notify(self, method: str, params: Message) -> None:
        self.envelope.send(jsonrpc.notification(method, params))


class Conversation:
    """Answers all but tool calls. A subclass starts those in `start_call` and ends them with `answer`."""

    def __init__(self, instructions: str, catalog: List[Message]) -> None:
        self.catalog = catalog
        self.version: Optional[str] = None
        self.client_capabilities: Dict[str, Any] = {}
        self._instructions = instructions
        self._open: Dict[Id, Exchange] = {}
        # A method returns its result, or None to leave the request open.
        common = {"tools/list": self.list_tools, "tools/call": self._call_tool}
        self.legacy_methods: Dict[str, Callable[[Exchange], Optional[Message]]] = {
            "initialize": self._initialize,
            "ping": lambda _: {},
            **common,
        }
        self._modern_methods: Dict[str, Callable[[Exchange], Optional[Message]]] = {
            "server/discover": self._discover,
            "subscriptions/listen": self._listen,
            **common,
        }

    def start_call(self, call: Exchange) -> None:
        raise NotImplementedError

    def cancel_call(self, call: Exchange) -> None:
        raise NotImplementedError

    def on_notification(self, notification: Request) -> None:
        """Handle a notification other than a cancellation. By default it is ignored."""

    def on_response(self, response: Message) -> None:
        """Handle the client's answer to a request of ours. By default it is ignored."""

    def receive_bytes(self, data: bytes, send: Send) -> None:
        try:
            payload = jsonrpc.decode(data)
        except RpcError as error:
            send(jsonrpc.response(None, error.outcome()))
        else:
            self.receive(payload, send)

    def receive(self, payload: Any, send: Send, on_settled: Optional[Callable[[], None]] = None) -> None:
        """Take a message or a batch. All that belongs to it goes to `send`, now or later; then `on_settled` runs."""
        is_batch = isinstance(payload, list) and bool(payload) and self.version == eras.BATCHING_VERSION
        members = payload if is_batch else [payload]
        envelope = _Envelope(send, len(members), is_batch, on_settled)
        for member in members:
            self._receive_one(member, envelope)

    def answer(self, exchange: Exchange, outcome: Message) -> None:
        """Respond, unless the request has been answered or cancelled."""
        response = jsonrpc.response(exchange.request.id, eras.with_era_fields(exchange.request, outcome))
        if self._close(exchange):
            exchange.envelope.settle(response)

    def cancel(self, id: Any) -> None:
        exchange = self._open.get(id) if jsonrpc.is_id(id) else None
        if exchange is not None and self._close(exchange):
            exchange.envelope.settle(None)
            if exchange.request.method == "tools/call":
                self.cancel_call(exchange)

    def cancel_all(self) -> None:
        for id in list(self._open):
            self.cancel(id)

    def is_open(self, id: Any) -> bool:
        return jsonrpc.is_id(id) and id in self._open

    def open_calls(self) -> List[Exchange]:
        return self._open_for("tools/call")

    def report_progress(self) -> None:
        """Tell the client that each call which asked is still running. Call it every PROGRESS_SECONDS."""
        for call in self.open_calls():
            token = call.request.meta.get("progressToken")
            if jsonrpc.is_id(token):
                call.ticks += 1
                progress = {"progressToken": token, "progress": call.ticks, "message": f"{call.tool} is running"}
                call.notify("notifications/progress", progress)

    def list_tools(self, exchange: Exchange) -> Message:
        if exchange.request.params.get("cursor"):
            raise RpcError(jsonrpc.INVALID_PARAMS, "Unknown cursor: the tool list has one page.")
        return {"tools": self.catalog, **(eras.NOT_CACHED if eras.is_modern(exchange.request) else {})}

    def _receive_one(self, payload: Any, envelope: _Envelope) -> None:
        if jsonrpc.is_response(payload):
            envelope.settle(None)
            self.on_response(payload)
            return
        try:
            request = jsonrpc.read_request(payload)
            if request.id in self._open:
                raise RpcError(jsonrpc.INVALID_REQUEST, "A request with this id is still open. Use a new id.")
        except RpcError as error:
            envelope.settle(jsonrpc.response(jsonrpc.id_of(payload), error.outcome()))
            return
        if request.id is None:
            envelope.settle(None)
            self._take_notification(request)
        else:
            self._open[request.id] = exchange = Exchange(request, envelope)
            self._serve(exchange)

    def _take_notification(self, notification: Request) -> None:
        if notification.method == "notifications/cancelled":
            self.cancel(notification.params.get("requestId"))
        else:
            self.on_notification(notification)

    def _serve(self, exchange: Exchange) -> None:
        try:
            result = self._method_for(exchange.request)(exchange)
        except RpcError as error:
            self.answer(exchange, error.outcome())
        except Exception:
            log.crash(exchange.request.method)
            self.answer(exchange, internal_error())
        else:
            if result is not None:
                self.answer(exchange, {"result": result})

    def _method_for(self, request: Request) -> Callable[[Exchange], Optional[Message]]:
        methods = self.legacy_methods
        if eras.is_modern(request) or request.method == "server/discover":
            eras.check_meta(request)
            eras.check_version(request)
            methods = self._modern_methods
        if request.method not in methods:
            raise RpcError(jsonrpc.METHOD_NOT_FOUND, f"No method {request.method[:80]!r}. This server has tools only.")
        return methods[request.method]

    def _close(self, exchange: Exchange) -> bool:
        id = exchange.request.id
        if id is None or self._open.get(id) is not exchange:
            return False
        del self._open[id]
        return True

    def _open_for(self, method: str) -> List[Exchange]:
        return [exchange for exchange in self._open.values() if exchange.request.method == method]

    def _initialize(self, exchange: Exchange) -> Message:
        if exchange.envelope.is_batch:
            raise RpcError(jsonrpc.INVALID_REQUEST, "initialize cannot be part of a batch.")
        capabilities = exchange.request.params.get("capabilities")
        self.client_capabilities = capabilities if isinstance(capabilities, dict) else {}
        self.version = eras.agree_on(exchange.request.params.get("protocolVersion"))
        return {"protocolVersion": self.version, "serverInfo": eras.SERVER_INFO, **self._about()}

    def _discover(self, _exchange: Exchange) -> Message:
        return {"supportedVersions": list(eras.MODERN_VERSIONS), **self._about(), **eras.NOT_CACHED}

    def _about(self) -> Message:
        return {"capabilities": eras.CAPABILITIES, "instructions": self._instructions}

    def _listen(self, exchange: Exchange) -> None:
        params = {**_subscription(exchange.request), "notifications": _honoured(exchange.request)}
        exchange.notify("notifications/subscriptions/acknowledged", params)

    def _call_tool(self, exchange: Exchange) -> None:
        name, arguments = exchange.request.params.get("name"), exchange.request.params.get("arguments")
        if not isinstance(name, str) or not (arguments is None or isinstance(arguments, dict)):
            raise RpcError(jsonrpc.INVALID_PARAMS, 'tools/call takes a "name" string and an "arguments" object.')
        self.start_call(exchange)


def internal_error() -> Message:
    message = "reticle failed on this request; the trace is in its log (see `reticle status`). Try again."
    return RpcError(jsonrpc.INTERNAL_ERROR, message).outcome()


def _subscription(listen: Request) -> Message:
    return {"_meta": {eras.SUBSCRIPTION_KEY: listen.id}}


def _honoured(listen: Request) -> Message:
    wanted = listen.params.get("notifications")
    return {"toolsListChanged": True} if isinstance(wanted, dict) and wanted.get("toolsListChanged") is True else {}
