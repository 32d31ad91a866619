"""The Node tracer in dev servers, which compile or bundle the app, and under Prisma."""

import json
import os
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.ports import free_port
from tests.support.tracing import unit_ids
from tests.support.waiting import until
from tests.tracer.node_server import DEV_SERVERS, QUIET, dev_server, framework_project, path_with_node, serving, top

pytestmark = [pytest.mark.process, pytest.mark.one_python]


@pytest.fixture(scope="module", params=DEV_SERVERS)
def app(request, postgres, mariadb):
    urls = {"POSTGRES_URL": postgres.url, "MYSQL_URL": mariadb.url, "SERVICE_URL": f"http://127.0.0.1:{free_port()}/"}
    with dev_server(request.param, **urls) as server:
        yield server


def line(app, mark):
    return app.place("jobs.ts", f"; // {mark}")


def test_page_has_no_gap_and_no_fault(app):
    exchange = app.call("/", "GET")
    assert exchange.response.status_code == 200
    assert not exchange.all("gap", "raised", "stored", "http")
    assert not [record for record in app.listener.records if record["t"] in ("gap", "raised") or record.get("gaps")]


@pytest.mark.parametrize("job", ["sqlite", "pg", "postgres", "mysql", "mail"])
def test_record_has_the_authors_line(app, job):
    exchange = app.act(job)
    record = exchange.all("sql", "mail")[-1]
    assert top(record) == line(app, job)
    assert job == "mail" or record["values"] == [["Milk"]]
    assert not exchange.all("gap", "raised", "stored", "http")


def test_failed_request_has_the_authors_line(app):
    record = app.act("fetches").one("http")
    assert (top(record), record["body"], "ECONNREFUSED" in record["error"]) == (line(app, "fetches"), "Milk", True)


def test_exception_that_the_framework_catches_is_uncaught(app):
    records = app.act("throws").all("raised")
    assert {(record["how"], record["type"], *top(record)) for record in records} == {
        ("uncaught", "TypeError", *line(app, "throws"))
    }
    assert len({record["key"] for record in records}) == 1


def test_logged_exception_has_the_authors_lines(app):
    record = app.act("logs").one("raised")
    assert (record["how"], top(record), record["caughtAt"][:2]) == ("logged", line(app, "fails"), line(app, "logs"))


def test_redirect_and_refusal_are_no_exceptions(app):
    for job in ["redirects"] if app.is_next else ["redirects", "refuses"]:
        assert not app.act(job).all("raised", "gap")


def test_unit_waits_for_a_timer(app):
    assert app.act("after" if app.is_next else "later").kinds == ["begin", "answered", "sql", "sql", "end"]


def test_lines_follow_an_edit(app):
    source = app.project / "jobs.ts"
    source.write_text(
        source.read_text()
        .replace("  sqlite() {", "  // One\n  // Two\n  sqlite() {")
        .replace('run("Milk")', 'run("Rice")')
    )

    def edited():
        app.send("/", "GET")
        return [record for record in app.act("sqlite").all("sql") if record.get("values") == [["Rice"]]]

    try:
        assert top(until(edited, "the edit")[0]) == line(app, "sqlite")
        assert top(app.act("throws").all("raised")[0]) == line(app, "throws")
    finally:
        source.write_text(source.read_text().replace('run("Rice")', 'run("Milk")'))


def test_typescript_loader_gives_the_authors_lines():
    def prepare(project):
        framework_project("shared", project)
        handler = "(request, response) => response.end(void jobs[request.url.slice(1)]())"
        server = f'import http from "node:http"; import {{ jobs }} from "./jobs.ts"; http.createServer({handler})'
        (project / "server.ts").write_text(server + '.listen(Number(process.env.PORT), "127.0.0.1");')

    with serving("node node_modules/tsx/dist/cli.mjs server.ts", prepare=prepare) as server:
        assert top(server.call("/sqlite").all("sql")[-1]) == line(server, "sqlite")
        assert top(server.call("/logs").one("raised")) == line(server, "fails")


def test_write_that_a_dev_server_passes_on_is_a_gap_unless_it_is_traced_there():
    with serving("node web.cjs") as traced, serving("node web.cjs", NODE_OPTIONS="") as untraced:

        def prepare(project):
            framework_project("shared", project)
            proxy = {"/save": traced.url, "/body": untraced.url, "/headers": untraced.url}
            (project / "vite.config.js").write_text(f"export default {json.dumps({'server': {'proxy': proxy}})};")

        with serving("node node_modules/.bin/vite --host 127.0.0.1 --port {port}", prepare=prepare) as vite:
            passed_on = vite.call("/save", json={"title": "Milk"})
            assert passed_on.one("http")["children"] == unit_ids(passed_on.response.headers["Server-Timing"])[1:] != []
            assert not passed_on.all("gap")
            assert "not traced" in vite.call("/body").one("gap")["why"]
            assert not vite.call("/headers", "GET").all("gap", "http")


@pytest.fixture(scope="module")
def prisma(postgres):
    def prepare(project):
        framework_project("prisma", project)
        # To make a client needs no engine, but Prisma would download one.
        env = {**os.environ, **QUIET, "PATH": path_with_node(22), "PRISMA_SCHEMA_ENGINE_BINARY": shutil.which("true")}
        subprocess.run(
            ["node", "node_modules/prisma/build/index.js", "generate"], cwd=str(project), env=env, check=True
        )

    with serving("node server.js", prepare=prepare, POSTGRES_URL=postgres.url) as server:
        yield server


def test_prisma_statements_have_their_request_and_line(prisma):
    titles = [f"Note{number}" for number in range(6)]
    with ThreadPoolExecutor(len(titles)) as threads:
        exchanges = threads.map(lambda title: prisma.call(f"/save/{title}"), titles)
    for title, exchange in zip(titles, exchanges):
        read, write = exchange.all("sql")
        assert (read["values"][0][0], write["values"], write["rows"]) == (title, [[title]], 1)
        assert [top(read), top(write)] == [prisma.place("server.js", mark) for mark in ("// reads", "// writes")]
        assert not exchange.all("gap", "answered")


def test_prisma_transaction_shows_its_failure_and_rollback(prisma):
    records = prisma.call("/twice/Same").all("sql")
    assert [(record["sql"].split()[0], record["open"]) for record in records] == [
        ("BEGIN", True),
        ("INSERT", True),
        ("INSERT", True),
        ("ROLLBACK", False),
    ]
    assert (records[2]["aborts"], top(records[2])) == (True, prisma.place("server.js", "// second"))
