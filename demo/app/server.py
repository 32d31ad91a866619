"""A notes app. Usage: python server.py PORT"""

import json
import re
import sqlite3
import sys
import tempfile
from contextlib import closing
from pathlib import Path
from socketserver import ThreadingMixIn
from wsgiref.simple_server import WSGIServer, make_server

FOLDER = tempfile.TemporaryDirectory()


def connect():
    return closing(sqlite3.connect(f"{FOLDER.name}/notes.db"))


def store(text):
    tags = re.findall(r"#(\w+)", text)
    with connect() as db:
        note = db.execute("INSERT INTO note (text) VALUES (?)", [text]).lastrowid
        if tags:  # The bug: this branch does not commit.
            db.executemany("INSERT INTO tag (note, name) VALUES (?, ?)", [(note, tag) for tag in tags])
        else:
            db.commit()


def app(request, respond):
    if request["REQUEST_METHOD"] == "POST":
        store(json.loads(request["wsgi.input"].read(int(request["CONTENT_LENGTH"])))["text"])
        respond("200 OK", [])
        return [b""]
    respond("200 OK", [("Content-Type", "text/html; charset=utf-8")])
    return [Path(__file__).with_name("index.html").read_bytes()]


class Server(ThreadingMixIn, WSGIServer):
    daemon_threads = True


with connect() as db:
    db.executescript("CREATE TABLE note (id INTEGER PRIMARY KEY, text); CREATE TABLE tag (note, name)")
make_server("127.0.0.1", int(sys.argv[1]), app, Server).serve_forever()
