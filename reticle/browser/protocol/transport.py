"""What carries a protocol's messages to a browser and back: the interface, and Chromium's debugging pipe."""

import os
from abc import ABC, abstractmethod
from typing import Any, Iterator, List

import gevent

_READ_BYTES = 2**16
# Waking for each of a flood's events costs as much as reading them, and takes that time from the page that is loading.
_FLOOD_READS = 50
_FLOOD_PAUSE_SECONDS = 0.005
_COMMANDS_DESCRIPTOR, _REPLIES_DESCRIPTOR = 3, 4  # Fixed by --remote-debugging-pipe.


class Transport(ABC):
    """Each method raises OSError when the connection breaks."""

    @abstractmethod
    def send(self, message: bytes) -> None:
        """Write one message. The caller sends one at a time."""

    @abstractmethod
    def messages(self) -> Iterator[bytes]:
        """Yield each message that arrives, until either side closes."""

    @abstractmethod
    def close(self) -> None:
        """End the connection, without waiting."""


class Pipe(Transport):
    """CDP over the pipe of a running Chromium, which exits when its last writer closes. A NUL ends each message.

    Linux lets a process open another's pipe through /proc, if both belong to the same user.
    """

    def __init__(self, browser_pid: int) -> None:
        self._replies = _open_end(browser_pid, _REPLIES_DESCRIPTOR, "rb", os.O_RDONLY)
        self._commands = _open_end(browser_pid, _COMMANDS_DESCRIPTOR, "wb", os.O_WRONLY)
        self._reads_since_sending = 0

    def send(self, message: bytes) -> None:
        self._reads_since_sending = 0
        unsent = memoryview(message + b"\0")
        while unsent:
            if self._commands.closed:
                raise BrokenPipeError()
            unsent = unsent[self._commands.write(unsent) :]

    def messages(self) -> Iterator[bytes]:
        # The last reader may have taken half of the first message, so that one is dropped. This makes sure of one.
        self.send(b'{"id":0,"method":"Browser.getVersion"}')
        messages = split_messages(self._chunks())
        next(messages, None)
        return messages

    def close(self) -> None:
        self._commands.close()
        self._replies.close()

    def _chunks(self) -> Iterator[bytes]:
        while not self._replies.closed:
            chunk = self._replies.read(_READ_BYTES)
            if not chunk:
                return
            yield chunk
            self._reads_since_sending += 1
            if self._reads_since_sending > _FLOOD_READS and len(chunk) < _READ_BYTES // 2:
                gevent.sleep(_FLOOD_PAUSE_SECONDS)


def split_messages(chunks: Iterator[bytes]) -> Iterator[bytes]:
    """Yield each NUL-ended message of a stream, wherever its chunks were cut."""
    unfinished: List[bytes] = []
    for chunk in chunks:
        *endings, rest = chunk.split(b"\0")
        for ending in endings:
            yield b"".join([*unfinished, ending])
            unfinished = []
        unfinished.append(rest)


def _open_end(pid: int, descriptor: int, mode: str, flags: int) -> Any:
    from gevent.fileobject import FileObjectPosix  # Windows has none.

    return FileObjectPosix(os.open(f"/proc/{pid}/fd/{descriptor}", flags | os.O_NONBLOCK), mode, 0)
