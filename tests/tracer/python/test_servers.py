"""Each server makes a unit of a request, and of a message on a socket."""

import concurrent.futures
import contextlib
import http.client
import os
import signal
import time

import pytest

from tests.support.traced import SAVE, WSGI, Server, line_at, needs, saved
from tests.support.waiting import until

pytestmark = pytest.mark.process

WSGI_SERVERS = {
    "wsgiref": WSGI,
    "werkzeug": "-c __import__('werkzeug').run_simple('127.0.0.1',PORT,__import__('host').wsgi,threaded=True)",
    "gunicorn sync": "-m gunicorn -b 127.0.0.1:PORT -w 2 --preload host:wsgi",
    "gunicorn threads": "-m gunicorn -b 127.0.0.1:PORT --threads 4 host:wsgi",
    "gunicorn gevent": "-m gunicorn -b 127.0.0.1:PORT -k gevent host:wsgi",
    "gunicorn pywsgi": "-m gunicorn -b 127.0.0.1:PORT -k gevent_pywsgi host:wsgi",
    "waitress": "-m waitress --listen 127.0.0.1:PORT host:wsgi",
    "hypercorn": "-m hypercorn -b 127.0.0.1:PORT host:wsgi",
}
ASGI_SERVERS = {
    "uvicorn asyncio": "-m uvicorn --port PORT --loop asyncio --ws wsproto --lifespan off host:asgi",
    "uvloop": "-m uvicorn --port PORT --loop uvloop --ws wsproto --lifespan off --workers 2 host:asgi",
    "hypercorn": "-m hypercorn -b 127.0.0.1:PORT host:asgi",
    "daphne": "-m daphne -b 127.0.0.1 -p PORT host:asgi",
    "gunicorn asgi": "-m gunicorn -b 127.0.0.1:PORT -k asgi host:asgi",
    "gunicorn uvicorn": "-m gunicorn -b 127.0.0.1:PORT -k uvicorn.workers.UvicornWorker host:asgi",
    "tornado": "on_tornado.py PORT",
    "aiohttp": "on_aiohttp.py PORT",
}
FILES = {
    "on_tornado.py": """
        import asyncio, json, sys, tornado.web, tornado.websocket
        from host import _handler
        class Both(tornado.websocket.WebSocketHandler):
            async def post(self):
                self.set_header("Server-Timing", "app;dur=1")
                self.write(json.dumps(await _handler(self.request.path)()))
            async def on_message(self, message):
                await _handler(self.request.path)(message)
        async def main():
            tornado.web.Application([("/.*", Both)]).listen(int(sys.argv[1]), "127.0.0.1")
            await asyncio.Event().wait()
        asyncio.run(main())
    """,
    "on_aiohttp.py": """
        import sys
        from aiohttp import web
        from host import _handler
        async def post(request):
            return web.json_response(await _handler(request.path)(), headers={"Server-Timing": "app;dur=1"})
        async def socket(request):
            response = web.WebSocketResponse()
            await response.prepare(request)
            async for message in response:
                await _handler(request.path)(message.data)
            return response
        app = web.Application()
        app.add_routes([web.post("/{name}", post), web.get("/{name}", socket)])
        web.run_app(app, host="127.0.0.1", port=int(sys.argv[1]))
    """,
}


def check_requests(server, keyword, pause):
    paths = [
        server.module(SAVE, f"import asyncio, time\n{keyword} handle():\n    {pause}(0.05)\n    save('{n}')")
        for n in range(4)
    ]
    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        traces = list(pool.map(server.request, paths))
    assert [saved(trace) for trace in traces] == [["0"], ["1"], ["2"], ["3"]]
    for path, trace in zip(paths, traces):
        assert (trace.result, trace.kinds, trace.one("end")["status"]) == (None, ["sql", "sql", "commit"], 200)
        assert (trace.records[0]["method"], trace.records[0]["path"]) == ("POST", path)
        assert "app;dur=1" in trace.response.getheader("Server-Timing")
    path = server.module(f"{keyword} handle():\n    raise KeyError('name')")
    assert server.request(path).response.status == 500
    assert line_at(server.last_request(path).one("raised")["frames"][0]) == "raise KeyError('name')"
    assert [record for record in server.listener.records if record.get("gaps") or record["t"] == "gap"] == []


@pytest.mark.parametrize("name", WSGI_SERVERS)
def test_wsgi_requests(name):
    needs(name.split()[0])
    with Server(WSGI_SERVERS[name]) as server:
        check_requests(server, "def", "time.sleep")


@pytest.mark.parametrize("name", ASGI_SERVERS)
def test_async_requests_and_messages(name):
    needs(name.split()[0], *(["uvloop"] if name.startswith("gunicorn") else []))
    with Server(ASGI_SERVERS[name], FILES) as server:
        check_requests(server, "async def", "await asyncio.sleep")
        path = server.module(SAVE, """
            import asyncio
            async def later(text, seconds=0.1):
                await asyncio.sleep(seconds)
                save(text)
            async def handle(message):
                asyncio.ensure_future(later(message if message != "fail" else {}["name"]))
                if message == "soon":
                    asyncio.get_event_loop().call_soon(lambda: asyncio.ensure_future(later("next", 0.2)))
                if message == "timer":
                    asyncio.get_event_loop().call_later(0.2, save, "later")
        """)  # fmt: skip
        with server.socket(path) as socket:
            traces = [server.message(socket, payload) for payload in ("Thé", b"bytes", "timer", "soon")]
            assert [saved(trace) for trace in traces] == [["Thé"], ["bytes"], ["timer", "later"], ["soon", "next"]]
            assert len({trace.records[0]["connection"] for trace in traces}) == 1
            assert server.message(socket, "fail").one("raised")["how"] == "uncaught"


@pytest.mark.parametrize("command", ["main.py PORT", "-m gunicorn -b 127.0.0.1:PORT --threads 2 main:app"])
def test_an_event_stream_ends_its_unit_and_a_download_does_not(command):
    needs("gunicorn")
    app = (
        SAVE
        + """
import flask, sys, time
app = flask.Flask(__name__)
@app.route("/<kind>")
def stream(kind):
    def chunks():
        yield "first"
        time.sleep(600 if kind == "event-stream" else 0.1)
        save("Tea")
    return flask.Response(chunks(), mimetype="text/" + kind)
if __name__ == "__main__":
    app.run(port=int(sys.argv[1]))
"""
    )
    with Server(command, {"main.py": app}) as server:
        assert server.request("/event-stream", "GET", read=False).kinds == []
        assert saved(server.request("/csv", "GET")) == ["Tea"]


def test_a_plain_http_server_is_traced():
    app = """
        import sys
        from http import server
        server.HTTPServer(("127.0.0.1", int(sys.argv[1])), server.SimpleHTTPRequestHandler).serve_forever()
    """
    with Server("main.py PORT", {"main.py": app}) as server:
        assert server.request("/missing?token=1", "GET").one("end")["status"] == 404
        assert server.listener.first("begin")["path"] == "/missing"


def test_a_forked_worker_and_its_successor_each_connect():
    needs("gunicorn")
    files = {"seeding.py": f"{SAVE}\nsave('Before the fork')\nfrom host import wsgi"}
    with Server("-m gunicorn -b 127.0.0.1:PORT --preload seeding:wsgi", files) as server:
        path = server.module(SAVE, "import os\ndef handle():\n    save('Tea')\n    return os.getpid()")
        first = server.request(path)
        assert saved(first) == ["Tea"]
        os.kill(first.result, signal.SIGKILL)
        second = server.request(path)
        assert saved(second) == ["Tea"]
        pids = [record["pid"] for record in server.listener.records if record["t"] == "state"]
        assert (len(set(pids)), second.result in pids) == (3, True)


def test_a_reloaded_server_is_traced():
    app = """
        import flask, sys
        app = flask.Flask(__name__)
        app.route("/", methods=["POST"])(lambda: "VERSION")
        app.run(port=int(sys.argv[1]), debug=True)
    """

    def new_version():
        with contextlib.suppress(OSError, ValueError, http.client.HTTPException):  # The old one ends in mid-answer.
            trace = server.request("/")
            return trace if trace.result == 2 else None

    with Server("main.py PORT", {"main.py": app.replace("VERSION", "1")}) as server:
        assert server.request("/").result == 1
        until(lambda: "Debugger PIN" in server.output())
        time.sleep(1.1)  # The reloader notes each file's time in its first round.
        server.write("main.py", app.replace("VERSION", "2"))
        assert until(new_version).one("end")["status"] == 200
