"""The tracer is a guest: bounded, unseen, and unharmed by its listeners."""

import json
import socket
import sys

import pytest

from reticle.backend.process.environment import why_not_loaded
from tests.support.traced import SAVE, WSGI, Server, saved
from tests.support.tracing import Listener, of_kind
from tests.support.waiting import until

pytestmark = pytest.mark.process

MEMORY = "import sqlite3\ndb = sqlite3.connect(':memory:')\ndb.execute('create table note(text)')"


def test_many_statements_are_summed_before_their_commit(wsgi):
    trace = wsgi.run(MEMORY, """
        def handle():
            for number in range(100_000):
                db.execute("insert into note values (?)", [number])
            db.commit()
    """)  # fmt: skip
    inserts = trace.all("sql")[1:]
    assert (len(inserts), sum(record["rows"] for record in inserts), inserts[-1]["times"]) == (1000, 100_000, 99_001)
    assert (trace.kinds[-2:], "values" in inserts[-1], trace.all("gap")) == (["sql", "commit"], False, [])


@pytest.mark.parametrize("statement", ["db.execute(f'insert into note values ({number})')", "with db: db.execute('insert into note values (1)')"])  # fmt: skip
def test_what_cannot_be_summed_is_a_gap_and_leaves_no_write_without_its_commit(wsgi, statement):
    trace = wsgi.run(MEMORY, f"def handle():\n    for number in range(10_000):\n        {statement}\n    db.commit()")
    assert (len(trace.all("gap")), len(trace.records) < 5100, trace.all("sql", "commit")[-1]["t"]) == (
        1,
        True,
        "commit",
    )


def test_huge_values_are_cut(wsgi):
    trace = wsgi.run(MEMORY, """
        def handle():
            db.execute("select length(?), length(?) -- " + "x" * 20_000, ["é" * 50_000_000, bytes(100_000_000)])
            db.executemany("insert into note values (?)", (["\U0001f642" * 1000] for _ in range(500)))
    """)  # fmt: skip
    _, one, many = trace.all("sql")
    assert (one["values"], len(one["sql"]), one["cut"], one["valuesCut"]) == (
        [["é" * 1000, "<bytes>"]],
        10_000,
        True,
        True,
    )
    assert (many["rows"], many["valuesCut"], len(json.dumps(many)) < 256 * 1024) == (500, True, True)


def test_values_are_read_without_running_the_apps_code(wsgi):
    trace = wsgi.run(MEMORY, """
        import datetime, decimal
        calls = []
        class Loud:
            def __str__(self): calls.append("str")
            def __repr__(self): calls.append("repr")
        class Text(Loud, str): pass
        sqlite3.register_adapter(Loud, lambda _: 1)
        sqlite3.register_adapter(decimal.Decimal, float)
        def handle():
            values = dict(a=Loud(), b=Text("Tea"), c=float("inf"), d=decimal.Decimal("1.5"), e=None, f=True, g=b"Milk")
            db.execute("select :a, :b, :c, :d, :e, :f, :g", values)
            return calls
    """)  # fmt: skip
    assert trace.result == []
    assert trace.all("sql")[-1]["values"] == [
        {"a": "<Loud>", "b": "Tea", "c": "inf", "d": "1.5", "e": None, "f": True, "g": "Milk"}
    ]


def test_a_hook_that_fails_is_a_gap_and_not_the_apps_exception(wsgi):
    trace = wsgi.run(MEMORY, """
        from unittest import mock
        def handle():
            with mock.patch("_reticle_tracer.values.add_values", side_effect=MemoryError):
                return db.execute("select ?", [7.0]).fetchone()
    """)  # fmt: skip
    assert (trace.result, "MemoryError" in trace.one("gap")["why"]) == ([7], True)


def test_listeners_come_and_go():
    with Server(WSGI) as server:
        path, folder = server.module(SAVE, "def handle(): save('Tea')"), server.sandbox.state / "tracing"
        with Listener(folder, "second") as second:
            trace = server.request(path)
            assert second.ended(trace.id) == trace.records
            assert second.records[0]["t"] == "state"
        assert saved(server.request(path)) == ["Tea"]
        server.listener.close()
        until(lambda: server.request(path).id is None, "the tracer to fall silent")
        server.listener = Listener(folder)
        assert saved(server.request(path)) == ["Tea"]


def test_a_listener_that_does_not_read_loses_records_and_is_told():
    with Server(WSGI) as server, socket.socket(socket.AF_UNIX) as stalled:
        stalled.bind(str(server.sandbox.state / "tracing" / "stalled.sock"))
        stalled.listen(1)
        flood = server.run(
            MEMORY, "def handle():\n    for _ in range(990):\n        db.execute('select 1 -- ' + '\\u20ac' * 9000)"
        )
        assert flood.result is None
        connection, _ = stalled.accept()
        connection.setblocking(False)
        path, received = server.module("def handle(): pass"), bytearray()

        def once_ended():
            server.request(path)
            with connection.makefile("rb", 0) as stream:
                received.extend(stream.readall() or b"")
            records = [json.loads(line) for line in received.decode().split("\n")[:-1] if flood.id in line]
            return of_kind(records, "end") and records

        with connection:
            records = until(once_ended)
        assert "dropped" in of_kind(records, "gap")[0]["why"]
        assert (records[-1]["t"], len(of_kind(records, "sql")) < 990) == ("end", True)


UNSEEN = """
import inspect, io, os, pickle, queue, shutil, sqlite3, sys, threading
class Holder:
    opener = open
print(Holder().opener(os.devnull).close(), open is io.open, open, pickle.loads(pickle.dumps(open)) is open)
print(os.unlink in os.supports_dir_fd, shutil.rmtree.avoids_symlink_attacks, type(sqlite3.__loader__), sqlite3.Cursor)
print(inspect.signature(queue.Queue.get), sys.gettrace(), sys.getprofile(), threading.active_count(), sys.path[1:])
thread = threading.Thread(target=int)
thread.start(), thread.join()
print(sorted(vars(thread)))
db = sqlite3.connect(":memory:")
for fail in (lambda: open("/missing"), lambda: db.execute("nonsense"), lambda: open(1, 2)):
    try:
        fail()
    except Exception as error:
        print(repr(error), error.__context__)
db.close()
"""


def test_the_app_sees_what_it_would_without(sandbox):
    with Listener(sandbox.state / "tracing") as listener:
        traced, plain = (
            sandbox.run("run", *flags, "--", sys.executable, "-Wd", "-c", UNSEEN) for flags in ([], ["--no-trace"])
        )
        assert (traced.stdout, traced.stderr, plain.returncode) == (plain.stdout, "", 0)
        assert listener.first("sql")["sql"] == "nonsense"


@pytest.mark.parametrize("flags, variables, settings, is_traced", [([], {}, "{}", True), (["--no-trace"], {}, "{}", False), ([], {"RETICLE_TRACE": "0"}, "{}", False), ([], {}, '{"trace": false}', False), ([], {}, "broken", True)])  # fmt: skip
def test_the_setting_turns_it_off(sandbox, flags, variables, settings, is_traced):
    (sandbox.project / ".reticle.json").write_text(settings)
    done = sandbox.run(
        "run", *flags, "--", sys.executable, "-c", "import sys; print('_reticle_tracer' in sys.modules)", **variables
    )
    assert done.stdout == f"{is_traced}\n"


def test_a_command_that_replaces_the_path_is_warned_of(sandbox):
    assert "replaces PYTHONPATH" in sandbox.run("run", "--", "env", "PYTHONPATH=.", "true").stderr
    assert "-I" in why_not_loaded(["/bin/python3.11", "-u", "-I", "app.py"])
    assert why_not_loaded(["sh", "-c", "PYTHONPATH=.:$PYTHONPATH python -u app.py -I"]) is None
