"""The Node tracer's units, exceptions, mail and requests, on plain servers."""

import contextlib
import json
import re
import socket
import socketserver
import subprocess
import threading
import zlib

import pytest
import websocket

from tests.support.ports import free_port
from tests.support.tracing import Listener, of_kind, unit_ids
from tests.support.waiting import until
from tests.tracer.node_server import SERVERS, serving, top

pytestmark = [pytest.mark.process, pytest.mark.one_python]


@pytest.fixture(scope="module", params=[(22, "express"), (18, "express4")], ids=["node22", "node18"])
def web(request):
    node, express = request.param
    with serving("node web.cjs", node, EXPRESS=express) as server:
        yield server


def saved(records):
    return [record["values"][0][0] for record in of_kind(records, "sql")]


def test_header_is_added_where_the_app_cannot_see_it(web):
    exchange = web.call("/headers?a=1", "GET")
    begin, end = exchange.records
    assert (begin["method"], begin["path"], end["status"]) == ("GET", "/headers?a=1", 200)
    assert exchange.response.headers["Server-Timing"] == f'reticle;desc="{begin["id"]}", db;dur=53'
    assert exchange.response.json()["server-timing"] == "db;dur=53"


def test_events_of_the_body_are_in_the_unit(web):
    assert saved(web.call("/body", data=iter([b"x" * 100_000] * 3)).records) == ["From the body"]


@pytest.mark.parametrize("path", ["/timer", "/sleep", "/debounce", "/hash", "/read"])
def test_unit_ends_after_the_work_that_it_started(web, path):
    exchange = web.call(path)
    assert (saved(exchange.records), exchange.kinds[-1]) == (["Later"], "end")
    assert path == "/read" or exchange.one("answered")["status"] == 200


@pytest.mark.parametrize("path", ["/interval", "/long-timer", "/cleared-timer", "/sync-hash"])
def test_unit_does_not_wait_for_what_is_not_work(web, path):
    assert web.call(path).kinds == ["begin", "end"]


def test_timer_that_sets_itself_again_is_waited_for_once(web):
    assert web.call("/poll").kinds[:5] == ["begin", "sql", "answered", "sql", "end"]


def test_record_after_the_end_still_has_its_unit(web):
    unit = web.call("/late").one("begin")["id"]
    assert web.listener.first("sql", values=[["Late"]])["id"] == unit


@pytest.mark.parametrize("path", ["/events", "/lines"])
def test_endless_response_ends_its_unit(web, path):
    exchange = web.call(path, "GET", stream=True)
    with exchange.response:
        assert exchange.kinds[-1] == "end"


def test_stream_that_is_still_working_does_not_end_its_unit(web):
    assert web.call("/slow-stream").kinds == ["begin", "sql", "end"]


def test_view_is_named(web):
    assert web.call("/view", "GET").one("template")["file"] == str(SERVERS / "view.ejs")


@pytest.mark.parametrize(
    ("path", "code", "kind"),
    [
        ("/throw", "// throws at once", "TypeError"),
        ("/reject", "// rejects", "Error"),
        ("/hidden", "is hidden", "TypeError"),
    ],
)
def test_exception_that_ends_a_request_is_uncaught(web, path, code, kind):
    records = web.call(path, json={}).all("raised")
    assert {(record["how"], record["type"], record["key"]) for record in records} == {
        ("uncaught", kind, records[0]["key"])
    }
    assert top(records[0]) == web.place("web.cjs", code)


@pytest.mark.parametrize(("path", "status"), [("/not-found", 404), ("/invalid", 422), ("/caught", 200), ("/none", 404)])
def test_refusal_is_no_exception(web, path, status):
    exchange = web.call(path)
    assert (exchange.response.status_code, exchange.all("raised")) == (status, [])


def test_malformed_body_is_no_exception(web):
    exchange = web.call("/save", data="{", headers={"Content-Type": "application/json"})
    assert (exchange.response.status_code, exchange.all("raised")) == (400, [])


@pytest.mark.parametrize("logger", ["console", "stack", "pino", "winston"])
def test_logged_exception_has_both_of_its_lines(web, logger):
    record = web.call("/log", json={"logger": logger}).one("raised")
    assert (record["how"], record["type"], record["message"]) == ("logged", "RangeError", "Too far")
    assert top(record) == web.place("web.cjs", "// is logged")
    assert record["caughtAt"][:2] == web.place("web.cjs", f"// logs with {logger}")


def test_library_may_log_the_projects_exception_but_its_own_warning_is_none(web):
    (web.box.tmp / "node_modules").mkdir()
    source = (
        "exports.log = (error) => console.error(error); exports.warn = () => console.error(new Error('Deprecated'));"
    )
    (web.box.tmp / "node_modules/library.js").write_text(source)
    assert web.call("/library", json={"method": "log"}).one("raised")["how"] == "logged"
    assert not web.call("/library", json={"method": "warn"}).all("raised")


def test_exception_that_a_promise_logs_after_the_answer_is_in_the_unit(web):
    record = web.call("/log-later").one("raised")
    assert (record["how"], top(record)) == ("logged", web.place("web.cjs", "// fails later"))


@pytest.mark.parametrize("node", [18, 22])
@pytest.mark.parametrize(("path", "code"), [("/crash", "// crashes"), ("/unhandled", "// is unhandled")])
def test_crash_is_reported_and_ends_the_process_as_it_would_have(node, path, code):
    with serving("node web.cjs", node) as traced, serving("node web.cjs", node, NODE_OPTIONS="") as untraced:
        (unit,) = unit_ids(traced.send(path).headers["Server-Timing"])
        untraced.send(path)
        assert traced.process.wait(30) == untraced.process.wait(30) == 1
        printed = [re.sub(r".*\(node:internal.*\n", "", server.output()) for server in (traced, untraced)]
        assert printed[0] == printed[1]
        record = traced.listener.first("raised")
        assert (record["id"], record["how"], top(record)) == (unit, "uncaught", traced.place("web.cjs", code))


@pytest.mark.parametrize("method", ["end", "flushHeaders"])
def test_unit_that_a_response_names_is_told_of_before_the_app_goes_on(method):
    with serving("node web.cjs") as server, server.send(f"/killed/{method}", stream=True) as response:
        (unit,) = unit_ids(response.headers["Server-Timing"])
        assert server.listener.first("sql", id=unit)["values"] == [["Last"]]


class Mailbox(socketserver.StreamRequestHandler):
    """Takes mail for anyone but nobody@."""

    def handle(self):
        self.wfile.write(b"220 ready\r\n")
        for line in self.rfile:
            if line.startswith(b"DATA"):
                self.wfile.write(b"354 go on\r\n")
                while self.rfile.readline() not in (b".\r\n", b""):
                    pass
            self.wfile.write(b"550 no such user\r\n" if b"nobody@" in line else b"250 ok\r\n")


@pytest.fixture
def smtp_port():
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Mailbox) as server:
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server.server_address[1]
        server.shutdown()


def test_mail_is_recorded_and_waited_for(web, smtp_port):
    exchange = web.call("/mail", json={"port": smtp_port, "to": "Ada <ada@example.test>"})
    mail = exchange.one("mail")
    assert (mail["to"], mail["subject"], mail["text"], "error" in mail) == (
        ["ada@example.test"],
        "Hello",
        "Grüße",
        False,
    )
    assert (top(mail), exchange.all("gap")) == (web.place("web.cjs", "// mails"), [])


@pytest.mark.parametrize("to", [["nobody@example.test"], ["ada@example.test", "nobody@example.test"]])
def test_mail_with_a_refused_recipient_has_failed(web, smtp_port, to):
    mail = web.call("/mail", json={"port": smtp_port, "to": to}).one("mail")
    assert (mail["to"], "error" in mail) == (to, True)


@pytest.mark.parametrize(("path", "code"), [("/fetch", "// fetches"), ("/request", "// requests")])
def test_request_to_another_service_names_its_unit_there(web, path, code):
    exchange = web.call(path, json={})
    sent = exchange.one("http")
    assert (sent["method"], sent["url"], sent["status"]) == ("POST", f"{web.url}/save", 200)
    assert (sent["body"], top(sent), exchange.all("gap")) == ('{"title":"Sent on"}', web.place("web.cjs", code), [])
    assert saved(web.listener.ended(*sent["children"])) == ["Sent on"]
    assert "ECONNREFUSED" in web.call(path, json={"url": f"http://127.0.0.1:{free_port()}/"}).one("http")["error"]


@pytest.mark.parametrize(
    ("path", "why"),
    [("/socket", "not traced"), ("/process", "process"), ("/sync-process", "process"), ("/thread", "thread")],
)
def test_work_that_cannot_be_followed_is_a_gap(web, path, why):
    exchange = web.call(path)
    assert why in exchange.one("gap")["why"]
    assert path != "/process" or exchange.response.json() == {"stdout": "Hello\n", "stderr": ""}


def test_file_counts_as_stored_unless_it_is_a_log(web):
    assert web.call("/file", json={"name": "notes.json"}).one("stored")["what"] == str(web.box.tmp / "notes.json")
    assert not web.call("/file", json={"name": "app.log"}).all("stored")


def test_driver_that_is_not_traced_is_named():
    with serving("node web.cjs") as server:
        (server.box.tmp / "node_modules/sqlite3").mkdir(parents=True)
        (server.box.tmp / "node_modules/sqlite3/index.js").write_text("")
        server.call("/untraced")
        assert server.state()["gaps"] == ["sqlite3 is not traced"]


def connected(web, path):
    return contextlib.closing(websocket.create_connection(web.url.replace("http", "ws") + path, timeout=30))


def unit_of(web, message):
    return web.listener.ended(web.listener.first("begin", digest=zlib.crc32(message.encode()))["id"])


def test_socket_message_is_a_unit(web):
    with connected(web, "/ws") as client:
        for message in ("Grüße", "3"):
            client.send(message)
            assert client.recv() == "Saved"
    first, second = unit_of(web, "Grüße"), unit_of(web, "3")
    assert (saved(first), saved(second)) == (["Grüße"], ["3"])
    assert first[0]["connection"] == second[0]["connection"]
    assert first[0]["openedAt"] <= first[0]["at"]


def test_socketio_message_is_a_unit_and_its_pong_is_not(web):
    with connected(web, "/socket.io/?EIO=4&transport=websocket") as client:
        client.recv()
        client.send("40")
        client.recv()
        client.send("3")
        client.send('421["save","Milk"]')
        assert client.recv() == '431[{"ok":true}]'
    records = unit_of(web, '421["save","Milk"]')
    assert [record["t"] for record in records] == ["begin", "answered", "sql", "end"]
    begun = [
        record
        for record in of_kind(web.listener.records, "begin")
        if record.get("connection") == records[0]["connection"]
    ]
    assert len(begun) == 2


def test_socketio_over_polling_belongs_to_the_post(web):
    path = "/socket.io/?EIO=4&transport=polling"
    path += "&sid=" + json.loads(web.send(path, "GET").text[1:])["sid"]
    web.call(path, data="40")
    assert saved(web.call(path, data='421["save","Rice"]').records) == ["Rice"]


def test_listener_may_come_and_go(web):
    for title in ("First", "Second"):
        with Listener(web.box.state / "tracing", "other") as other:
            exchange = web.call("/save", json={"title": title})
            assert other.ended(exchange.one("begin")["id"]) == exchange.records
            assert other.records[0]["databases"] == ["libsql"]


def test_listener_that_does_not_read_holds_nothing_up_and_is_told_what_it_lost(web):
    with socket.socket(socket.AF_UNIX) as stalled:
        stalled.bind(str(web.box.state / "tracing" / "stalled.sock"))
        stalled.listen()
        stalled.settimeout(30)
        units = [web.call("/bulk").one("begin")["id"] for _ in range(3)]
        with stalled.accept()[0] as connection, connection.makefile("rb") as lines:
            gaps = (record for record in map(json.loads, lines) if record["t"] == "gap")
            assert "dropped" in next(gap for gap in gaps if gap["id"] == units[-1])["why"]


def test_without_a_listener_nothing_is_added(tmp_path):
    with serving("node web.cjs", RETICLE_TRACE_DIR=str(tmp_path)) as server:
        assert server.send("/headers", "GET").headers["Server-Timing"] == "db;dur=53"


def test_fastify_exception_is_uncaught_and_its_validation_is_not():
    with serving("node fastify.mjs") as server:
        record = server.call("/throw", json={}).one("raised")
        assert (record["how"], top(record)) == ("uncaught", server.place("fastify.mjs", "// throws"))
        refused = server.call("/checked", json={})
        assert (refused.response.status_code, refused.kinds) == (400, ["begin", "end"])


def test_http2_request_is_a_unit():
    client = """const session = require("http2").connect(process.argv[1]);
    const request = session.request({ ":method": "POST", ":path": "/throw", "content-type": "application/json" });
    request.on("response", (headers) => console.log(headers["server-timing"])).on("end", () => session.close()).resume().end("{}");"""
    with serving("node fastify.mjs", HTTP2="1") as server:
        header = subprocess.check_output(["node", "-e", client, server.url], env=server.env).decode()
        records = server.listener.ended(*unit_ids(header))
        assert ([record["t"] for record in records], records[-1]["status"]) == (["begin", "raised", "end"], 500)


@pytest.mark.parametrize("watcher", ["node --watch", f"node {SERVERS}/node_modules/nodemon/bin/nodemon.js"])
def test_server_is_traced_again_after_a_restart(watcher):
    source = 'require("http").createServer((_, response) => response.end("{}")).listen(process.env.PORT, "127.0.0.1");'

    def answers(server, text):
        with contextlib.suppress(OSError):
            return server.send("/").text == text
        return False

    def restarted(server):
        (server.project / "app.js").write_text(source.format("New"))  # A watcher may miss an edit as it starts.
        with contextlib.suppress(AssertionError):
            return until(lambda: answers(server, "New"), seconds=5)
        return False

    with serving(
        f"{watcher} app.js", prepare=lambda project: (project / "app.js").write_text(source.format("Old"))
    ) as server:
        server.call("/")
        until(lambda: restarted(server), "the restart")
        assert server.call("/").kinds == ["begin", "end"]
        assert len({record["pid"] for record in of_kind(server.listener.records, "state")}) >= 2
