"""Mail, requests, files, and what must be named as a gap."""

import socketserver
import threading

import pytest

from tests.support.ports import free_port
from tests.support.sandbox import Sandbox
from tests.support.traced import WSGI, Server, line_at, needs
from tests.support.tracing import of_kind


class Mailbox(socketserver.StreamRequestHandler):
    """Takes mail for anyone but nobody@."""

    def handle(self):
        self.wfile.write(b"220 ready\r\n")
        for line in self.rfile:
            if line.upper().startswith(b"DATA"):
                self.wfile.write(b"354 go on\r\n")
                while self.rfile.readline() not in (b".\r\n", b""):
                    pass
            self.wfile.write(
                b"550 no\r\n"
                if b"nobody@" in line
                else b"221 bye\r\n"
                if line.upper().startswith(b"QUIT")
                else b"250 ok\r\n"
            )


@pytest.fixture(scope="module")
def mailbox():
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Mailbox) as server:
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server.server_address[1]
        server.shutdown()


def send(wsgi, port, to):
    return wsgi.run(f"""
        import email.message, smtplib
        def handle():
            mail = email.message.EmailMessage()
            mail["From"], mail["To"], mail["Subject"] = "app@example.test", "{to}", "Thé"
            mail.set_content("Welcome, Zoë", cte="base64")
            mail.add_attachment("Not this", filename="a.txt")
            try:
                with smtplib.SMTP("127.0.0.1", {port}, "localhost") as smtp:
                    smtp.send_message(mail)
            except OSError:
                pass
    """)


def test_a_mail_is_decoded(wsgi, mailbox):
    trace = send(wsgi, mailbox, "ada@example.test")
    mail = trace.one("mail")
    assert (mail["to"], mail["subject"], mail["text"].strip()) == (["ada@example.test"], "Thé", "Welcome, Zoë")
    assert (trace.kinds, "error" in mail, line_at(mail["frames"][0])) == (["mail"], False, "smtp.send_message(mail)")


@pytest.mark.parametrize("to", ["nobody@example.test", "ada@example.test, nobody@example.test"])
def test_a_refused_recipient_is_an_error(wsgi, mailbox, to):
    assert "nobody@example.test" in send(wsgi, mailbox, to).one("mail")["error"]


def test_a_mail_server_that_is_down_is_an_error(wsgi):
    assert send(wsgi, free_port(), "ada@example.test").one("mail")["error"].startswith("ConnectionRefusedError")


CLIENTS = {
    "urllib.request": "urllib.request.urlopen(url, b'Tea').read()",
    "requests": "requests.post(url, 'Tea')",
    "httpx": "httpx.post(url, content='Tea')",
    "httpx ": "async with httpx.AsyncClient() as client: await asyncio.gather(client.post(url, content='Tea'))",
    "aiohttp": "async with aiohttp.ClientSession() as client: await client.post(url, data='Tea')",
}


@pytest.mark.parametrize("client", CLIENTS)
def test_a_request_to_another_service_is_recorded_once(asgi, wsgi, client):
    needs(client.split(".")[0].strip())
    source = f"import asyncio, contextlib, {client}\nasync def handle():\n    with contextlib.suppress(OSError, *errors):\n        {CLIENTS[client]}"
    errors = "errors = [__import__('httpx').TransportError]" if "httpx" in client else "errors = []"
    path = wsgi.module("def handle(): pass")
    url = f"http://127.0.0.1:{wsgi.port}{path}"
    trace = asgi.run(f"url = '{url}'", errors, source)
    call = trace.one("http")
    assert (trace.kinds, call["method"], call["url"], call["status"], call["body"]) == (
        ["http"],
        "POST",
        url,
        200,
        "Tea",
    )
    assert (call["children"], line_at(call["frames"][0])) == ([wsgi.last_request(path).id], CLIENTS[client])
    trace = asgi.run(f"url = 'http://127.0.0.1:{free_port()}/'", errors, source)
    assert (trace.kinds, "status" in trace.one("http"), "Error" in trace.one("http")["error"]) == (
        ["http"],
        False,
        True,
    )


@pytest.mark.parametrize(
    "action, stored",
    [
        ("open('a.txt', 'w').close()", ["a.txt"]),
        ("pathlib.Path('b.txt').write_text('1'); os.remove('b.txt')", ["b.txt"]),
        ("os.close(os.open('c.txt', os.O_WRONLY | os.O_CREAT))", ["c.txt"]),
        ("os.replace(tempfile.mkstemp(dir='.')[1], 'd.txt')", ["d.txt"]),
        ("open(__file__).close()", []),
        ("open('app.log', 'a').close(); logging.FileHandler('events').close(); tempfile.TemporaryFile().close()", []),
    ],
)
def test_a_file_that_the_project_writes_is_stored(wsgi, action, stored):
    trace = wsgi.run(f"import logging, os, pathlib, tempfile\ndef handle():\n    {action}")
    assert [record["what"] for record in trace.all("stored")] == [str(wsgi.sandbox.project / name) for name in stored]


@pytest.mark.process
def test_the_lines_that_coverage_writes_are_not_stored():
    sandbox = Sandbox()
    sandbox.env["RETICLE_COVERAGE"] = "true"
    with sandbox, Server(WSGI, sandbox=sandbox) as server:
        assert server.run("def handle():\n    return 1").kinds == []
        assert any("case0.py" in lines.read_text() for lines in sandbox.state.glob("servers/*/lines"))


def test_an_unknown_service_is_a_gap_for_each_unit_that_writes_to_it(wsgi, mailbox):
    path = wsgi.module(f"""
        import socket
        service, steps = socket.create_connection(("127.0.0.1", {mailbox})), iter([False, True, False])
        def handle():
            if next(steps):
                service.sendall(b"SET a 1")
    """)
    assert [wsgi.request(path).kinds for _ in range(3)] == [[], ["gap"], []]


def test_an_unknown_service_on_an_asyncio_stream_is_a_gap(asgi, mailbox):
    path = asgi.module(f"""
        import asyncio
        streams = []
        async def handle():
            streams[:] = streams or await asyncio.open_connection("127.0.0.1", {mailbox})
            streams[1].write(b"SET a 1")
    """)
    assert [asgi.request(path).kinds for _ in range(2)] == [["gap"], ["gap"]]


@pytest.mark.parametrize(
    "action, kinds",
    [
        ("subprocess.run(['true'])", ["gap"]),
        ("os.system('true')", ["gap"]),
        ("with concurrent.futures.ProcessPoolExecutor(1) as pool: pool.submit(int).result()", ["gap"]),
        ("ctypes.util.find_library('c')", []),
    ],
)
def test_a_process_is_a_gap(wsgi, action, kinds):
    trace = wsgi.run(f"import concurrent.futures, ctypes.util, os, subprocess\ndef handle():\n    {action}")
    assert set(trace.kinds) == set(kinds)


def test_a_driver_that_is_not_traced_is_a_gap_of_the_process(wsgi):
    wsgi.write("pymssql.py", "")
    assert wsgi.run("import pymssql\ndef handle(): pass").kinds == []
    assert "pymssql is not traced" in of_kind(wsgi.listener.records, "state")[-1]["gaps"]


FIRST_USES = {
    "apsw": (
        "def typed(db: apsw.Connection): apsw.apswversion()",
        "apsw.Connection(':memory:').execute('select 7').get",
    ),
    "duckdb": ("duckdb.__version__, duckdb.Error", "duckdb.sql('select i from seven').fetchall()[0][0]"),
    "grpc": ("class Ours(grpc.Channel): pass", "grpc.insecure_channel('127.0.0.1:9').close() or 7"),
    "pycurl": ("pycurl.Curl, pycurl.version_info()", "pycurl.Curl().close() or 7"),
    "_dbm": ("import shelve", "_dbm.open('notes', 'c').close() or 7"),
    "_gdbm": ("import shelve", "_gdbm.open('notes', 'c').close() or 7"),
}


@pytest.mark.one_python
@pytest.mark.parametrize("driver", FIRST_USES)
def test_a_driver_whose_ways_in_are_known_is_a_gap_only_once_it_is_used(wsgi, driver):
    if driver.endswith("dbm"):
        pytest.importorskip(driver)  # A Python may be built without it.
    needs(driver)
    at_import, use = FIRST_USES[driver]
    gap = f"{driver.lstrip('_')} is not traced"

    def is_a_gap():
        return any(gap in state["gaps"] for state in of_kind(wsgi.listener.records, "state"))

    assert wsgi.run(f"import {driver}\n{at_import}\ndef handle(): pass").kinds == []
    assert not is_a_gap()
    local = "seven = duckdb.sql('select 7 as i')" if driver == "duckdb" else ""  # A query may name a local variable.
    trace = wsgi.run(f"import {driver}\ndef handle():\n    {local}\n    return {use}")
    assert (trace.result, trace.one("end")["status"], is_a_gap()) == (7, 200, True)
