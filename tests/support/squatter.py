"""A program that is not a daemon, on a daemon's port."""

import contextlib
import socket
import threading


def http_answer(body):
    return b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%s" % (len(body), body)


class Squatter:
    """Gives each caller `answer` and hangs up; with None it stays silent. `heard` is all that callers sent."""

    def __init__(self, port, answer):
        self.heard = b""
        self._answer = answer
        self._callers = []
        self._listener = socket.socket()
        self._listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        self._listener.bind(("127.0.0.1", port))
        self._listener.listen(16)
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._thread.start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._listener.shutdown(socket.SHUT_RDWR)
        self._thread.join()
        for connection in (self._listener, *self._callers):
            connection.close()

    def answer_to(self, _request):
        return self._answer

    def _serve(self):
        with contextlib.suppress(OSError):
            while True:
                caller = self._listener.accept()[0]
                self._callers.append(caller)
                if self._answer is not None:
                    with contextlib.suppress(OSError), caller:
                        request = caller.recv(2**16)
                        self.heard += request
                        caller.sendall(self.answer_to(request))
