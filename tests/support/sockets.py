"""A WebSocket server on loopback that sends each message back, late, or gives each the same reply."""

import socketserver
import threading
import time

from wsproto import ConnectionType, WSConnection
from wsproto.events import AcceptConnection, Request, TextMessage


class _Echo(socketserver.BaseRequestHandler):
    def handle(self):
        connection = WSConnection(ConnectionType.SERVER)
        for data in iter(lambda: self.request.recv(4096), b""):
            connection.receive_data(data)
            for event in connection.events():
                if isinstance(event, Request):
                    self.request.sendall(connection.send(AcceptConnection()))
                elif isinstance(event, TextMessage):
                    time.sleep(self.server.delay)
                    self.request.sendall(connection.send(TextMessage(self.server.reply or event.data)))


class EchoServer(socketserver.ThreadingTCPServer):
    daemon_threads = True
    block_on_close = False

    def __init__(self, delay=0, reply=None):
        super().__init__(("127.0.0.1", 0), _Echo)
        self.delay, self.reply = delay, reply
        self.url = f"ws://127.0.0.1:{self.server_address[1]}/live"
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
