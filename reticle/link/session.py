"""A blocking client of the daemon, for the commands and the Python API. It needs only the standard library.

It has one request open at a time, so it needs no greenlet or thread.
"""

import io
import json
from typing import Any, Dict, Iterator, Optional

from reticle.base.deadline import Deadline
from reticle.base.errors import ReticleError
from reticle.daemon import wire
from reticle.link import waits
from reticle.link.dial import Broken
from reticle.link.joining import Joining
from reticle.link.streams import Streams
from reticle.mcp import jsonrpc
from reticle.mcp.jsonrpc import Message

_CALL_SECONDS = wire.MAX_CALL_SECONDS + 8


class Session:
    def __init__(self, joining: Joining, dial_seconds: Optional[float] = None) -> None:
        self._port = joining.settings.port
        self._serial = 0
        self._deadline = Deadline(waits.STRANGER_SECONDS)
        self._streams = Streams(self._port, _parse_events, dial_seconds or waits.STRANGER_SECONDS, self._patience)
        try:
            self._streams.upward.settimeout(waits.STRANGER_SECONDS + waits.FROZEN_SECONDS)
            self.instance = joining.ask(self._ask)
        except BaseException:
            self.close()
            raise

    def call(self, tool: str, arguments: Dict[str, Any]) -> Message:
        """Return a tool's MCP result, or raise `Broken` if the daemon went away or froze."""
        result: Message = self._ask("tools/call", {"name": tool, "arguments": arguments})
        return result

    @property
    def is_open(self) -> bool:
        return self._streams.is_open

    def close(self) -> None:
        self._streams.close()

    def _ask(self, method: str, params: Message) -> Any:
        self._serial += 1
        line = _encode(jsonrpc.request(self._serial, method, params)) + b"\n"
        try:
            response = self._exchange(line)
        except BaseException as error:  # After Ctrl-C too, the stream is in no known state. Closing cancels the call.
            self.close()
            if isinstance(error, OSError):
                raise Broken() from None
            raise
        if "error" in response:
            raise ReticleError("refused", response["error"]["message"])
        return response["result"]

    def _exchange(self, line: bytes) -> Message:
        self._deadline = Deadline(_CALL_SECONDS)
        self._streams.send(line)
        for data in self._streams.events:
            message: Message = json.loads(data)
            if message.get("id") == self._serial:
                return message
        raise Broken()

    def _patience(self, is_overdue: bool) -> float:
        if is_overdue:
            from reticle.link import presence

            if self._deadline.passed or not presence.still_answers(self._port):
                raise Broken()
        return waits.WATCH_SECONDS


def reply_of(result: Message) -> Dict[str, Any]:
    """Return the JSON of a tool's result, or raise the tool's error."""
    reply: Dict[str, Any] = json.loads(result["content"][0]["text"])
    if result.get("isError"):
        raise ReticleError(reply["error"], reply["message"])
    return reply


def outcome_unknown(tool: str) -> ReticleError:
    return ReticleError(
        "outcome_unknown",
        f"the daemon went away while {tool} was under way, so its outcome is unknown: it may or may not have "
        "happened. It was not sent again. Look at the app before you repeat it.",
    )


def _parse_events(body: io.BufferedIOBase) -> Iterator[str]:
    """Yield each event's data, which the daemon writes on one line. sseclient would add a sixth to a shell's call."""
    for line in body:
        if line.startswith(b"data: ") and line.endswith(b"\n"):
            yield line[len(b"data: ") : -1].decode()


def _encode(request: Message) -> bytes:
    """Return a request's line. One that the daemon could not read is refused here, as its answer would have no id."""
    try:
        line = jsonrpc.encode(request)
        if len(line) > jsonrpc.MAX_MESSAGE_BYTES:
            raise jsonrpc.too_large()
        jsonrpc.decode(line)
    except (jsonrpc.RpcError, TypeError, ValueError, RecursionError) as error:
        raise ReticleError("bad_argument", f"the arguments cannot be sent. {error}") from None
    return line
