"""What the tracers cost: at start-up, on a request with 10 queries, and on very large work.

It needs the extra `traced`, and PostgreSQL for the rows that name it.
`python` or `node` as the first word runs one of them. More words pick rows: `start`, `large`, or part of an app's name.
"""

import contextlib
import os
import sys

import psutil

from benchmarks import _node_tracer
from benchmarks._measure import report, timed
from benchmarks._tracing import Drain, compare, is_asked_for, report_requests, report_start
from reticle.backend.process import environment
from tests.support.databases import run_postgres
from tests.support.sandbox import Sandbox
from tests.support.traced import WSGI, Server

IMPORTS = "import asyncio, sqlite3, flask"
PEAK_KILOBYTES = "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"

FLASK = """
import flask, {driver}
app = flask.Flask(__name__)
@app.post("/")
def view():
    db = {connect}
    for number in range(9):
        db.execute("select text from note where id = {mark}", [number]).fetchall()
    db.execute("update note set text = {mark} where id = 1", [os.urandom(4).hex()])
    db.commit()
    return "Saved"
"""
DJANGO = """
import django
from django.conf import settings
settings.configure(SECRET_KEY="1", ALLOWED_HOSTS=["*"], ROOT_URLCONF="app", DATABASES={{"default": {database}}})
django.setup()
from django.core.wsgi import get_wsgi_application
from django.db import models
from django.http import HttpResponse
from django.urls import path
class Note(models.Model):
    text = models.TextField()
    class Meta:
        app_label, db_table = "notes", "note"
def view(request):
    for number in range(9):
        list(Note.objects.filter(id=number))
    Note.objects.filter(id=1).update(text=os.urandom(4).hex())
    return HttpResponse("Saved")
urlpatterns = [path("", view)]
app = get_wsgi_application()
"""
TABLE = "create table if not exists note (id integer primary key, text text); insert into note values (1, 'a')"
SQLITE = f"import os, sqlite3\nsqlite3.connect('notes.db').executescript({TABLE!r})\n"
LARGE = {
    "100,000 statements": "for number in range(100_000): db.execute('insert into note values (?)', [number])",
    "a value of 100 MB": "db.execute('insert into note values (?)', ['x' * 100_000_000])",
}


def apps(postgres):
    import psycopg

    with psycopg.connect(postgres.url) as db:
        db.execute(TABLE)
    on_sqlite = {"ENGINE": "django.db.backends.sqlite3", "NAME": "notes.db"}
    on_postgres = {"ENGINE": "django.db.backends.postgresql", "NAME": postgres.name, "USER": postgres.user}
    on_postgres.update(HOST="127.0.0.1", PORT=postgres.port, CONN_MAX_AGE=None)
    kept = f"import os, psycopg\nkept = psycopg.connect({postgres.url!r})\n"
    return {
        "Django, PostgreSQL": "import os\n" + DJANGO.format(database=on_postgres),
        "Django, SQLite": SQLITE + DJANGO.format(database=on_sqlite),
        "Flask, psycopg": kept + FLASK.format(driver="psycopg", connect="kept", mark="%s"),
        "Flask, sqlite3": SQLITE + FLASK.format(driver="sqlite3", connect="sqlite3.connect('notes.db')", mark="?"),
    }


@contextlib.contextmanager
def both(command, files=None):
    """Give a server without the tracer and one with it. Another process is the listener, as the daemon would be."""
    with contextlib.ExitStack() as stack:
        servers = []
        for trace in ("false", "true"):
            sandbox = stack.enter_context(Sandbox())
            sandbox.env["RETICLE_TRACE"] = trace
            servers.append(stack.enter_context(Server(command, files, sandbox=sandbox)))
        servers[1].listener.close()
        servers[1].listener = stack.enter_context(Drain(servers[1].sandbox.state / "tracing"))
        yield servers


def measure_requests(name, source):
    with both("-m gunicorn -b 127.0.0.1:PORT app:app", {"app.py": source}) as servers:
        assert [server.request("/").id is None for server in servers] == [True, False]
        workers = [psutil.Process(server.process.pid).children(recursive=True) for server in servers]
        report_requests(name, lambda server: server.request("/"), servers, workers)


def measure_start(source):
    with Sandbox() as sandbox:
        plain = {name: value for name, value in sandbox.env.items() if name != "PYTHONDONTWRITEBYTECODE"}
        traced = {**plain, "RETICLE_TRACE_DIR": str(sandbox.tmp), "RETICLE_TRACE_PROJECT": str(sandbox.project)}
        traced["PYTHONPATH"] = environment.PYTHON_STARTUP
        report_start(source, [sys.executable, "-c", f"{source}; {PEAK_KILOBYTES}"], (plain, traced))


def measure_large():
    with both(WSGI) as servers:
        for name, work in LARGE.items():
            source = f"import sqlite3\ndef handle():\n db = sqlite3.connect(':memory:')\n db.execute('create table note(a)')\n {work}\n db.close()"  # noqa: E501
            times = [min(timed(server.run, source)[0] for _ in range(3)) for server in servers]
            report(f"A request with {name}", compare(*times))


def measure_python(words):
    report("Python", sys.version.split()[0] + f", load {os.getloadavg()[0]:.1f}")
    if is_asked_for("start", words):
        for source in ("pass", IMPORTS):
            measure_start(source)
    with run_postgres() as postgres:
        for name, source in apps(postgres).items():
            if is_asked_for(name, words):
                measure_requests(name, source)
    if is_asked_for("large", words):
        measure_large()


def main(arguments):
    runtimes = {"python": measure_python, "node": _node_tracer.measure}
    if arguments and arguments[0] in runtimes:
        runtimes[arguments[0]](arguments[1:])
        return
    for measure in runtimes.values():
        measure(arguments)
