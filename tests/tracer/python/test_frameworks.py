"""A framework's own way to steer a request is no exception of the app's, and one that it catches still is."""

import json
import os

import pytest

from tests.support.traced import SAVE, Server, line_at, needs, saved

pytestmark = pytest.mark.process

DJANGO = """
import sys
from django.conf import settings
from django.core.management import execute_from_command_line
settings.configure(
    DEBUG=True, SECRET_KEY="test", ROOT_URLCONF="views", EMAIL_BACKEND="django.core.mail.backends.console.EmailBackend",
    DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": "notes.db"}},
    TEMPLATES=[{"BACKEND": "django.template.backends.django.DjangoTemplates", "DIRS": ["."]}],
)
execute_from_command_line(sys.argv)
"""
VIEWS = """
from django.core import exceptions, mail
from django.db import connection, models, transaction
from django.http import Http404
from django.shortcuts import render
from django.urls import path
class Note(models.Model):
    text = models.TextField()
    class Meta:
        app_label = "notes"
def add(request):
    with connection.schema_editor() as editor:
        editor.create_model(Note)
    with transaction.atomic():
        Note.objects.create(text="Tea")
    mail.send_mail("Saved", "Your tea", "app@example.test", ["ada@example.test"])
    return render(request, "page.html")
def fail(request, name):
    raise {"missing": Http404, "denied": exceptions.PermissionDenied, "suspicious": exceptions.SuspiciousOperation, "invalid": exceptions.ValidationError}[name]("No")
urlpatterns = [path("add", add), path("<name>", fail)]
"""
FLASK = """
import flask, flask_socketio, sys
app = flask.Flask(__name__)
io = flask_socketio.SocketIO(app, async_mode=sys.argv[2])
io.on_error_default(lambda error: None)
@io.on("save")
def on_save(text):
    io.sleep(0.1)
    save(text["title"])
class Invalid(Exception):
    pass
app.register_error_handler(Invalid, lambda error: ("Invalid", 200))
@app.errorhandler(Exception)
def on_any(error):
    return "Sorry"
@app.post("/<name>")
def view(name):
    if name == "page":
        return flask.render_template("page.html")
    raise {"invalid": Invalid, "missing": lambda: flask.abort(404)}[name]()
io.run(app, port=int(sys.argv[1]), **({"allow_unsafe_werkzeug": True} if sys.argv[2] == "threading" else {}))
"""
FASTAPI = """
import asyncio, fastapi, socketio, time
api = fastapi.FastAPI()
io = socketio.AsyncServer(async_mode="asgi")
app = socketio.ASGIApp(io, api)
@io.on("save")
async def on_save(sid, text):
    await asyncio.sleep(0.1)
    save(text["title"])
@api.middleware("http")
async def see_headers(request, call_next):
    response = await call_next(request)
    response.headers["Seen"] = response.headers.get("Server-Timing", "nothing")
    return response
@api.post("/add")
def add(tasks: fastapi.BackgroundTasks):
    save("Tea")
    tasks.add_task(lambda: (time.sleep(0.1), save("Later"), {}["name"]))
@api.post("/missing")
def missing():
    raise fastapi.HTTPException(404)
@api.post("/invalid")
def invalid(number: int):
    pass
@api.websocket("/socket")
async def serve(socket: fastapi.WebSocket):
    await socket.accept()
    while True:
        await asyncio.to_thread(save, await socket.receive_text())
"""


def names(trace):
    return [os.path.basename(record["file"]) for record in trace.all("template")]


def check_socket_io(server):
    with server.socket("/socket.io/?EIO=4&transport=websocket") as socket:
        socket.recv()
        server.message(socket, "40")
        socket.recv()
        socket.send("3")
        first, second = (server.message(socket, f'42["save",{{"title":"{text}"}}]') for text in ("Tea", "Milk"))
        assert (saved(first), saved(second), first.all("gap", "raised")) == (["Tea"], ["Milk"], [])
        raised = server.message(socket, '42["save",{}]').one("raised")
        assert (raised["how"], line_at(raised["frames"][0])) == ("uncaught", 'save(text["title"])')
    assert len([record for record in server.listener.records if "digest" in record]) == 4
    polling = "/socket.io/?EIO=4&transport=polling"
    polling += "&sid=" + json.loads(server.request(polling, "GET").body[1:])["sid"]
    server.request(polling, body="40")
    assert saved(server.request(polling, body='42["save",{"title":"Rice"}]')) == ["Rice"]


def test_django():
    needs("django")
    files = {"manage.py": DJANGO, "views.py": VIEWS, "page.html": '{% extends "base.html" %}', "base.html": "1"}
    with Server("manage.py runserver 127.0.0.1:PORT", files) as server:
        trace = server.request("/add")
        (insert,) = [record for record in trace.all("sql") if record["sql"].startswith("INSERT")]
        assert (insert["rows"], insert["values"], line_at(insert["frames"][0])) == (
            1,
            [["Tea"]],
            'Note.objects.create(text="Tea")',
        )
        assert trace.records[trace.records.index(insert) + 1]["t"] == "commit"
        assert [trace.one("mail")[key] for key in ("to", "subject", "text")] == [
            ["ada@example.test"],
            "Saved",
            "Your tea",
        ]
        assert (names(trace), trace.all("gap", "raised", "rollback", "stored")) == (["page.html", "base.html"], [])
        assert [server.request(path).kinds for path in ("/missing", "/denied", "/suspicious")] == [[], [], []]
        assert [server.request(path).one("raised")["type"] for path in ("/invalid", "/other")] == [
            "ValidationError",
            "KeyError",
        ]


@pytest.mark.parametrize("mode", ["threading", "gevent"])
def test_flask_and_its_socket_io(mode):
    needs("flask_socketio")
    files = {"main.py": SAVE + FLASK, "templates/page.html": '{% include "part.html" %}', "templates/part.html": "1"}
    with Server(f"main.py PORT {mode}", files) as server:
        assert [names(server.request("/page")) for _ in range(2)] == [["page.html", "part.html"]] * 2
        assert [server.request(path).kinds for path in ("/invalid", "/missing")] == [[], []]
        assert server.request("/other").one("raised")["how"] == "swallowed"
        check_socket_io(server)


def test_fastapi_and_python_socketio():
    needs("fastapi", "socketio")
    with Server("-m uvicorn --port PORT main:app", {"main.py": SAVE + FASTAPI}) as server:
        trace = server.request("/add")
        assert (saved(trace), trace.one("raised")["how"], trace.one("answered")["status"]) == (
            ["Tea", "Later"],
            "uncaught",
            200,
        )
        assert trace.response.getheader("Seen") == "nothing"
        assert [server.request(path).kinds for path in ("/missing", "/invalid")] == [[], []]
        check_socket_io(server)
        with server.socket("/socket") as socket:
            trace = server.message(socket, "Tea")
            assert saved(trace) == ["Tea"]
        assert server.request("/missing").kinds == []
        assert trace.all("raised") == []


def test_django_under_asgi_keeps_the_unit_and_the_line_across_its_threads():
    needs("django", "uvicorn")
    app = DJANGO.replace(
        "execute_from_command_line(sys.argv)",
        "from django.core.asgi import get_asgi_application\napp = get_asgi_application()",
    )
    views = (
        VIEWS
        + """
from django.http import HttpResponse
async def add_async(request):
    await Note.objects.acreate(text="Milk")
    return HttpResponse()
urlpatterns.insert(0, path("async", add_async))
"""
    )
    with Server("-m uvicorn --port PORT main:app", {"main.py": app, "views.py": views, "page.html": "1"}) as server:
        for path, line in (
            ("/add", 'Note.objects.create(text="Tea")'),
            ("/async", 'await Note.objects.acreate(text="Milk")'),
        ):
            trace = server.request(path)
            (insert,) = [record for record in trace.before_end("sql") if record["sql"].startswith("INSERT")]
            assert (insert["rows"], line_at(insert["frames"][0]), trace.all("gap", "raised")) == (1, line, [])
        assert server.request("/other").one("raised")["type"] == "KeyError"
