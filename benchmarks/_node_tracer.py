"""Node's rows of the tracer's benchmark."""

import contextlib
import http.client
import os
import subprocess

import psutil

from benchmarks._measure import report, timed
from benchmarks._tracing import Drain, compare, is_asked_for, report_requests, report_start
from reticle.backend.process.environment import node_options
from tests.support.databases import run_postgres
from tests.support.npm import install_packages
from tests.support.sandbox import Sandbox
from tests.tracer.node_server import SERVERS, path_with_node, serving

WARM_UP = 1000
# Node's own maxRSS begins at the size of the process that started it.
PEAK_KILOBYTES = "console.log(parseInt(fs.readFileSync('/proc/self/status', 'utf8').split('VmHWM:')[1]))"

APP = """
const app = require("express")();
const TABLE = "drop table if exists memo; create table memo (id int, text text); insert into memo values (1, 'a')";
%s
app.post("/", async (_request, response) => {
  for (let number = 0; number < 9; number++) await read(number);
  await write(String(Math.random()));
  response.send("Saved");
});
app.post("/many", (_request, response) => {
  for (let number = 0; number < 100_000; number++) write(number);
  response.end();
});
app.post("/large", (_request, response) => response.end(void write("x".repeat(1e8))));
Promise.resolve(ready).then(() => app.listen(process.env.PORT, "127.0.0.1"));
"""
POOL = """
const pool = new (require("pg").Pool)({ connectionString: process.env.DATABASE_URL });
const ready = pool.query(TABLE);
"""
PG = """
const read = (id) => pool.query("select text from memo where id = $1", [id]);
const write = (text) => pool.query("update memo set text = $1 where id = 1", [text]);
"""
DRIZZLE = """
const { eq } = require("drizzle-orm"), { integer, pgTable, text } = require("drizzle-orm/pg-core");
const db = require("drizzle-orm/node-postgres").drizzle({ client: pool });
const memo = pgTable("memo", { id: integer(), text: text() });
const read = async (id) => await db.select().from(memo).where(eq(memo.id, id));
const write = async (text) => await db.update(memo).set({ text }).where(eq(memo.id, 1));
"""
SQLITE = """
const db = new (require("better-sqlite3"))(":memory:");
const ready = db.exec(TABLE);
const read = (id) => db.prepare("select text from memo where id = ?").all(id);
const write = (text) => db.prepare("update memo set text = ? where id = 1").run(text);
"""
APPS = {"Express, pg": POOL + PG, "Express, Drizzle, pg": POOL + DRIZZLE, "Express, better-sqlite3": SQLITE}


@contextlib.contextmanager
def both(queries, database_url=""):
    """Give a server without the tracer and one with it, each with a connection to it."""

    def prepare(project):
        (project / "app.js").write_text(APP % queries)
        (project / "node_modules").symlink_to(SERVERS / "node_modules")

    with Sandbox() as box, Drain(box.tmp), contextlib.ExitStack() as stack:
        servers = []
        for env in ({"NODE_OPTIONS": ""}, {"RETICLE_TRACE_DIR": str(box.tmp)}):
            server = stack.enter_context(serving("node app.js", prepare=prepare, DATABASE_URL=database_url, **env))
            server.connection = stack.enter_context(
                contextlib.closing(http.client.HTTPConnection("127.0.0.1", server.port))
            )
            servers.append(server)
        assert [post(server) for server in servers] == [False, True]
        yield servers


def post(server, path="/"):
    """Return whether the request was traced."""
    server.connection.request("POST", path)
    response = server.connection.getresponse()
    assert (response.read(), response.status)[1] == 200
    return "Server-Timing" in response.headers


def measure_requests(name, servers):
    for server in servers * WARM_UP:
        post(server)
    report_requests(name, post, servers, [[psutil.Process(server.process.pid)] for server in servers])


def measure_start(source):
    with Sandbox() as box:
        plain = {**box.env, "PATH": path_with_node(22)}
        traced = {**plain, "RETICLE_TRACE_DIR": str(box.tmp), "NODE_OPTIONS": node_options("")}
        command = ["node", "-e", f"{source}; {PEAK_KILOBYTES}"]
        report_start(source, command, (plain, traced), cwd=str(SERVERS))


def measure_large():
    with both(SQLITE) as servers:
        for name, path in (("100,000 statements", "/many"), ("a value of 100 MB", "/large")):
            times = []
            for server in servers:
                server.connection.close()  # The server may have closed it while the other was at work.
                times.append(min(timed(post, server, path)[0] for _ in range(3)))
            report(f"A request with {name}", compare(*times))


def measure(words):
    install_packages(SERVERS)
    version = subprocess.check_output(["node", "--version"], env={"PATH": path_with_node(22)}).decode().strip()
    report("Node", f"{version}, load {os.getloadavg()[0]:.1f}")
    if is_asked_for("start", words):
        for source in ("0", "require('express'); require('pg')"):
            measure_start(source)
    with run_postgres() as postgres:
        for name, queries in APPS.items():
            if is_asked_for(name, words):
                with both(queries, postgres.url) as servers:
                    measure_requests(name, servers)
    if is_asked_for("large", words):
        measure_large()
