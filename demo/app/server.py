"""A notes app. Usage: python server.py PORT"""

import json
import re
import sys
from pathlib import Path
from socketserver import ThreadingMixIn
from wsgiref.simple_server import WSGIServer, make_server

notes_by_tag = {"all": []}


class Server(ThreadingMixIn, WSGIServer):
    daemon_threads = True


def store(text):
    for tag in ["all", *re.findall(r"#(\w+)", text)]:
        notes_by_tag[tag].append(text)  # The server's bug: a new tag has no list.


def app(request, respond):
    if request["REQUEST_METHOD"] == "POST":
        store(json.loads(request["wsgi.input"].read(int(request["CONTENT_LENGTH"])))["text"])
        respond("201 Created", [])
        return [b""]
    respond("200 OK", [("Content-Type", "text/html; charset=utf-8")])
    return [Path(__file__).with_name("index.html").read_bytes()]


make_server("127.0.0.1", int(sys.argv[1]), app, Server).serve_forever()
