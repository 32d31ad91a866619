"""The parsers, on what real servers printed and answered.

Each folder in `servers` is a small app. Its `captured` folder has its output and its debug pages for one request, from a
run in /srv/shop. Styles, scripts and tables were cut from the pages. A line that fails ends in the request's name.
"""

import json
import re
import subprocess
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reticle.backend.logs.entries import Grouper
from reticle.backend.logs.splitter import LineSplitter
from reticle.backend.tracebacks import debug_pages, places
from reticle.backend.tracebacks.blame import blame
from reticle.model.server import Frame
from tests.verdict.test_judge import request

SERVERS = Path(__file__).with_name("servers").resolve()
ESBUILD = Path(__file__).resolve().parents[2] / "node_modules/.bin/esbuild"
needs_esbuild = pytest.mark.skipif(not ESBUILD.exists(), reason="esbuild is not installed")
UNDEFINED = "TypeError: Cannot read properties of undefined"
EXCEPTIONS = {
    "django/report": "NoReverseMatch",
    "django/share": "MultiValueDictKeyError: 'email'",
    "express/json": "RangeError: too many guests",
    "express/share": UNDEFINED,
    "fastapi/group": "LookupError: no such inbox",
    "fastapi/share": "KeyError: 'email'",
    "flask/chain": "ValueError: nobody to share with",
    "flask/pin": "ValueError: invalid literal",
    "flask/report": "UndefinedError: 'totals' is undefined",
    "flask/share": "KeyError: 'email'",
    "go/share": "panic: assignment to entry in nil map",
    "java/share": 'NumberFormatException: For input string: "many"',
    "laravel/share": "RuntimeException: nobody to share with",
    "next/report": UNDEFINED,
    "next/share": UNDEFINED,
    "rails/share": "NoMethodError (undefined method `email' for nil",
    "sveltekit/share": UNDEFINED,
}
CAPTURED = sorted(SERVERS.glob("*/captured/*"))
LOGS, PAGES = ([file for file in CAPTURED if (file.suffix == ".log") == is_log] for is_log in (True, False))
PREFIXES = [
    "",
    "web-1  | ",
    "\x1b[36mweb-1  |\x1b[0m 2026-01-01T10:00:00.123456789Z ",
    "[api] ",
    "10:00:00 web.1  | ",
    "shop:dev: ",
]


def name_of(path):
    return f"{path.parents[1].name}/{path.name}"


def read(path):
    return path.read_bytes().decode()


def entries_of(*pieces):
    grouper = Grouper("")
    return [grouped.read(str) for grouped in [entry for piece in pieces for entry in grouper.feed(piece, 1.8e9)]]


def log_of(name):
    server, stem = name.split("/")
    return read(SERVERS / server / "captured" / f"{stem}.log")


def assert_is_found(traceback, captured):
    project = captured.parents[1]
    assert EXCEPTIONS[name_of(captured.with_suffix(""))] in traceback.exception
    file, line = places.own_place(traceback.frames, str(project), "")
    marked = read(project / file).splitlines()[line - 1]
    # Only Django's debug page knows the line of a template.
    expected = "return render" if name_of(captured) == "django/report.log" else rf"(#|//|<!--) {captured.stem}"
    assert re.search(expected, marked)


@pytest.mark.parametrize("captured", LOGS, ids=name_of)
def test_a_servers_output_gives_its_exception_and_its_line_in_any_dress(captured):
    plain = read(captured)
    texts = ["".join(f"{prefix}{line}\r\n" for line in plain.splitlines()) for prefix in PREFIXES]
    for text in [*texts, plain.replace("/srv/shop", str(captured.parents[1]))]:
        (entry,) = [found for found in entries_of(text) if found.traceback]
        assert entry.level == "error"
        assert_is_found(entry.traceback, captured)


@pytest.mark.parametrize("captured", PAGES, ids=name_of)
def test_a_debug_page_gives_the_same(captured):
    assert_is_found(debug_pages.traceback_in(read(captured)), captured)


def test_a_place_at_the_end_of_a_pythons_message_is_its_innermost_frame():
    (entry,) = entries_of(
        'Traceback (most recent call last):\n  File "/lib/routing.py", line 360, in serialize\n    raise Invalid(\n'
        "fastapi.exceptions.ResponseValidationError: 1 validation error:\n  {'type': 'int_parsing'}\n\n"
        '  File "/srv/main.py", line 51, in share\n    POST /share\n'
    )
    assert "ResponseValidationError" in entry.traceback.exception
    assert entry.traceback.frames[0] == Frame("/srv/main.py", 51)


def test_an_ejs_templates_line_is_its_innermost_frame():
    (entry,) = entries_of(
        "ReferenceError: /srv/page.ejs:1\n >> 1| <%- include('row') %>\n\n/srv/row.ejs:2\n    1| a\n >> 2| <%= x.y %>\n\n"
        'x is not defined\n    at eval ("/srv/row.ejs":12:26)\n    at render (/srv/app.js:16:34)\n'
    )
    assert entry.traceback.exception == "ReferenceError: x is not defined"
    assert [frame[:2] for frame in entry.traceback.frames[:2]] == [("/srv/row.ejs", 2), ("/srv/page.ejs", 1)]


def test_what_node_prints_right_after_a_traceback_is_no_part_of_it():
    entries = entries_of(
        "Oops: one\n    at a (/srv/a.js:1:1) {\n  code: 7\n}\nnot saved: Error: two\n    at b (/srv/b.js:2:1)\nMail sent\n"
    )
    assert [entry.traceback and entry.traceback.exception for entry in entries] == ["Oops: one", "Error: two", None]


def test_two_services_that_print_at_once_are_kept_apart():
    logs = [[f"{name} | {line}\n" for line in log_of(f"{name}/share").splitlines()] for name in ("flask", "express")]
    mixed = [line for at in range(99) for log in logs for line in log[at : at + 1]]
    found = sorted(entry.traceback.exception[:9] for entry in entries_of("".join(mixed)) if entry.traceback)
    assert found == ["KeyError:", "TypeError"]


@pytest.mark.parametrize(
    ("line", "level"),
    [
        ('127.0.0.1 - - [01/Jan/2026 10:00:00] "GET /ERROR/errors HTTP/1.1" 200 -', "info"),
        ('INFO:     127.0.0.1:5 - "POST /share HTTP/1.1" 500 Internal Server Error', "error"),
        ("Found 0 errors. Watching for file changes.", "info"),
        ("INFO retrying after ERROR", "info"),
        ("WARNING: This is a development server.", "warn"),
        ('{"level": "error", "msg": "no inbox"}', "error"),
        ("time=10:00 level=error msg=full", "error"),
        ("Error: connect ECONNREFUSED", "error"),
        ("app.py:12: DeprecationWarning: soon", "warn"),
        ("notes.txt:12", "info"),
    ],
)
def test_a_line_has_the_level_that_it_names(line, level):
    assert [entry.level for entry in entries_of(f"{line}\n")] == [level]


@given(st.sampled_from(LOGS), st.binary(max_size=40), st.lists(st.integers(0, 6000), max_size=6), st.integers(0, 6000))
def test_any_bytes_cut_anywhere_give_the_same_entries(captured, noise, cuts, at):
    data = captured.read_bytes()
    data = data[:at] + noise + data[at:]

    def entries(pieces):
        splitter = LineSplitter()
        texts = [splitter.feed(piece).decode("utf-8", "replace") for piece in [*filter(None, pieces), b""]]
        return [(entry.level, entry.text, entry.traceback) for entry in entries_of(*texts)]

    edges = [0, *sorted(cuts), len(data) + 6000]
    assert entries([data[start:end] for start, end in zip(edges, edges[1:])]) == entries([data])


@given(st.sampled_from(CAPTURED), st.text(max_size=20), st.floats(0, 1), st.floats(0, 1))
def test_a_damaged_page_gives_a_real_place_or_none(captured, noise, start, end):
    text = read(captured)
    found = debug_pages.traceback_in(text[: int(start * len(text))] + noise + text[int(end * len(text)) :])
    place = found and places.own_place(found.frames, str(captured.parents[1]), "")
    assert not place or (captured.parents[1] / place.file).is_file()


def test_of_two_failures_at_once_the_right_one_is_blamed_or_none():
    share, chain = request("/share", 500), request("/chain", 500)
    named = entries_of(log_of("flask/share"), log_of("flask/chain"))
    assert "KeyError" in blame(share, named, [chain]).culprit.traceback.exception
    assert "ValueError" in blame(chain, named, [share]).culprit.traceback.exception
    assert blame(request("/other", 500), named, []) == (None, [])
    unnamed = entries_of(log_of("fastapi/share"), log_of("fastapi/group"))
    assert (blame(share, unnamed, []).culprit, len(blame(share, unnamed, []).suspects)) == (None, 2)
    assert blame(share, entries_of(log_of("fastapi/share")), []).culprit
    assert not blame(share, entries_of(log_of("express/share")), [chain]).culprit


def test_a_file_that_is_not_clearly_the_projects_gives_no_line(tmp_path):
    for file in ("a/server.py", "b/server.py", ".venv/lib/python3.9/site-packages/web.py", "dist/main.js"):
        (tmp_path / file).parent.mkdir(parents=True)
        (tmp_path / file).write_text("serve()\n")

    def place(*frames):
        return places.own_place(frames, str(tmp_path), "")

    assert place(Frame("/code/a/server.py", 1, code="serve()")) == ("a/server.py", 1)
    assert place(Frame(str(tmp_path / "a/server.py"), 1, code="edited()")) == ("a/server.py", None)
    assert place(Frame("/code/a/server.py", 1, code="another()")) is None
    assert place(Frame("/code/server.py", 1), Frame("a/server.py", 1)) is None
    assert place(Frame("/usr/local/lib/python3.9/http/a/server.py", 1)) is None
    assert place(Frame(str(tmp_path / ".venv/lib/python3.9/site-packages/web.py"), 1)) is None
    assert place(Frame("dist/main.js", 1), Frame("a/server.py", 1)) is None


@needs_esbuild
@pytest.mark.parametrize("flag", ["--sourcemap", "--sourcemap=inline"])
@pytest.mark.process
def test_a_frame_in_a_bundle_is_taken_back_to_its_source(tmp_path, flag):
    (tmp_path / "main.ts").write_text('import {to} from "./share";\ntype A = 1;\nto({});\n')
    (tmp_path / "share.ts").write_text("// One.\n// Two.\nexport const to = (user: any) =>\n  user.inbox.name;\n")
    build = [str(ESBUILD), "main.ts", "--bundle", "--minify", flag, "--outfile=dist/main.js", "--log-level=error"]
    subprocess.run(build, cwd=str(tmp_path), check=True)
    printed = subprocess.run(["node", "dist/main.js"], cwd=str(tmp_path), stderr=subprocess.PIPE, check=False).stderr
    (entry,) = [
        found for found in entries_of(printed.decode()) if found.traceback and UNDEFINED in found.traceback.exception
    ]
    assert places.own_place(entry.traceback.frames, str(tmp_path), "") == ("share.ts", 4)
    if "inline" not in flag:  # Turbopack writes its maps in sections.
        whole = tmp_path / "dist/main.js.map"
        whole.write_text(
            json.dumps({"sections": [{"offset": {"line": 0, "column": 0}, "map": json.loads(whole.read_text())}]})
        )
        assert places.own_place(entry.traceback.frames, str(tmp_path), "") == ("share.ts", 4)
