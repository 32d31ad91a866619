"""The Node tracer's drivers, each against its real database."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.tracer.node_server import serving, top

pytestmark = [pytest.mark.process, pytest.mark.one_python]

SQLITE = ["better-sqlite3", "libsql", "node:sqlite"]
POSTGRES = ["pg", "postgres", "postgres3"]
NAMES = {"postgres": "postgres.js", "postgres3": "postgres.js"}
ON_NODE_18 = ["libsql", "pg", "postgres3", "mysql2"]


def database_url(request, driver):
    return "" if driver in SQLITE else request.getfixturevalue("postgres" if driver in POSTGRES else "mariadb").url


def schema(driver):
    key = "INTEGER" if driver in SQLITE else "SERIAL"
    return [
        ["DROP TABLE IF EXISTS note"],
        [f"CREATE TABLE note (id {key} PRIMARY KEY, title VARCHAR(99) NOT NULL)"],
        ["INSERT INTO note (title) VALUES ('First'), ('Second')"],
    ]


@pytest.fixture(
    scope="module",
    params=[f"{driver} 22" for driver in [*SQLITE, *POSTGRES, "mysql2"]] + [f"{driver} 18" for driver in ON_NODE_18],
)
def started(request):
    driver, node = request.param.split()
    with serving(
        "node --expose-gc databases.mjs", node, DRIVER=driver, DATABASE_URL=database_url(request, driver)
    ) as server:
        server.driver = driver
        server.insert = f"INSERT INTO note (title) VALUES ({'$1' if driver in POSTGRES else '?'})"
        server.rows_by = ["all"] if driver in SQLITE else []
        yield server


@pytest.fixture
def app(started):
    started.call("/pooled", json=schema(started.driver))
    return started


def only_for(*drivers):
    """Mark a test of some drivers' own API."""
    return pytest.mark.parametrize("started", [f"{driver} 22" for driver in drivers], indirect=True)


def line_that_runs(app):
    return app.place(
        "databases.mjs", f"// {'sqlite' if app.driver in SQLITE else NAMES.get(app.driver, app.driver)} runs"
    )


def test_statement_has_its_values_rows_and_line(app):
    exchange = app.call("/pooled", json=[[app.insert, ["Grüße"]]])
    assert exchange.kinds == ["begin", "sql", "end"]
    record = exchange.one("sql")
    assert (record["sql"], record["values"], record["rows"], record["open"]) == (app.insert, [["Grüße"]], 1, False)
    assert (top(record), "valuesCut" in record) == (line_that_runs(app), False)
    assert (app.state()["databases"], app.state()["gaps"]) == ([NAMES.get(app.driver, app.driver)], [])


def test_rows_are_those_that_changed(app):
    statements = [
        ["UPDATE note SET title = 'Same'"],
        ["UPDATE note SET title = 'Same'"],
        ["SELECT * FROM note", [], *app.rows_by],
        ["UPDATE note SET title = 'None' WHERE id = 0"],
        ["INSERT INTO note (title) VALUES ('A'), ('B'), ('C') RETURNING id", [], *app.rows_by],
        ["DELETE FROM note"],
    ]
    records = app.call("/pooled", json=statements).all("sql")
    assert [record.get("rows", "absent") for record in records] == [2, 2, "absent", 0, 3, 5]


def test_transaction_is_followed(app):
    statements = [["BEGIN"], ["SAVEPOINT one"], [app.insert, ["A"]], ["ROLLBACK TO SAVEPOINT one"], ["COMMIT"]]
    exchange = app.call("/alone", json=statements)
    assert [record["open"] for record in exchange.all("sql")[-5:]] == [True, True, True, True, False]
    assert len({record["connection"] for record in exchange.all("sql")}) == 1
    assert not exchange.all("rollback", "gap")


def test_transaction_that_is_left_open_shows(app):
    exchange = app.call("/alone", json=[["BEGIN"], [app.insert, ["A"]]])
    assert exchange.all("sql")[-1]["open"]
    if app.driver not in NAMES:  # postgres.js does not show the closing of a connection.
        rollback = exchange.one("rollback")
        assert (rollback["closed"], rollback["connection"]) == (True, exchange.all("sql")[-1]["connection"])
        assert app.place("databases.mjs", "// closes") in [frame[:2] for frame in rollback["frames"]]


def test_failure_dooms_a_transaction_only_in_postgresql(app):
    records = app.call("/alone", json=[["BEGIN"], [app.insert, [None]], ["ROLLBACK"]]).all("sql")
    failed, rollback = records[-2:]
    assert "null" in failed["error"].lower()
    assert (failed["open"], failed.get("aborts", False), rollback["open"]) == (True, app.driver in POSTGRES, False)


def test_statement_that_cannot_be_prepared_is_a_failure(app):
    method = ["execute"] if app.driver == "mysql2" else []
    record = app.call("/pooled", json=[[app.insert.replace("title", "pinned"), ["A"], *method]]).one("sql")
    assert "pinned" in record["error"]
    assert (top(record), record["open"], "aborts" in record) == (line_that_runs(app), False, False)


def test_requests_that_queue_for_a_pool_keep_their_own_statements(app):
    titles = [f"Note {number}" for number in range(12)]
    with ThreadPoolExecutor(len(titles)) as threads:
        exchanges = threads.map(lambda title: app.call("/pooled", json=[[app.insert, [title]]] * 3), titles)
    for title, exchange in zip(titles, exchanges):
        assert [record["values"] for record in exchange.all("sql")] == [[[title]]] * 3
        assert [top(record) for record in exchange.all("sql")] == [line_that_runs(app)] * 3
        assert not exchange.all("gap")


def test_app_sees_the_same_results_and_errors(app):
    statements = [
        *schema(app.driver)[1:],
        [app.insert, [None]],
        ["SELECT * FROM nowhere"],
        ["SELECT * FROM note", [], *app.rows_by],
        ["DELETE FROM note RETURNING id", [], *app.rows_by],
    ]

    def answers(server):
        server.send("/pooled", json=schema(app.driver)[:1])
        return json.loads(server.send("/alone", json=statements).text, object_hook=without_duration)

    def without_duration(result):
        return {key: value for key, value in result.items() if key != "duration"}

    same = {name: app.env[name] for name in ("DRIVER", "DATABASE_URL", "PATH")}
    with serving("node databases.mjs", NODE_OPTIONS="", **same) as untraced:
        assert answers(app) == answers(untraced)


@only_for(*SQLITE)
def test_sqlite_counts_rows_however_a_write_is_run(app):
    returning = "INSERT INTO note (title) VALUES ('A'), ('B') RETURNING id"
    statements = [
        [returning, [], "get"],
        ["UPDATE note SET title = 'C' WHERE id = 0", [], "exec"],
        ["UPDATE note SET title = :title RETURNING id", [{"title": "D"}], "all"],
        ["DELETE FROM note WHERE id = 1; DELETE FROM note", [], "exec"],
    ]
    records = app.call("/pooled", json=statements).all("sql")
    assert [record["rows"] for record in records] == [2, 0, 4, None]
    assert records[2]["values"] == [{"title": "D"}]


@only_for(*SQLITE)
def test_closed_connection_keeps_no_lock(app):
    assert app.call("/abandon", json=0).response.json() == 2


@only_for("libsql", "node:sqlite")
def test_collected_connection_is_rolled_back(app):
    unit = app.call("/collect", json=0).one("begin")["id"]
    assert app.listener.first("rollback", id=unit)["closed"]


@only_for("better-sqlite3", "libsql", *NAMES)
def test_drivers_own_transaction_shows_its_end(app):
    for titles, last in ((["A", "B"], "commit"), (["A", None], "rollback")):
        records = app.call("/transaction", json=titles).all("sql")
        assert [record["sql"].split()[0].lower() for record in records] == ["begin", "insert", "insert", last]
        assert [record["open"] for record in records] == [True, True, True, False]


@only_for("pg", "mysql2")
def test_callbacks_stay_in_their_request(app):
    titles = [f"Note {number}" for number in range(8)]
    with ThreadPoolExecutor(len(titles)) as threads:
        exchanges = threads.map(lambda title: app.call("/callbacks", json=title), titles)
    for title, exchange in zip(titles, exchanges):
        assert [record["values"] for record in exchange.all("sql")] == [[[title]], [[f"{title} again"]]]


@only_for(*POSTGRES, "mysql2")
def test_unit_waits_for_statements_that_nobody_awaits(app):
    exchange = app.call("/unawaited", json="A")
    assert [kind for kind in exchange.kinds if kind != "answered"] == ["begin", "sql", "sql", "end"]


@only_for("pg", "mysql2")
def test_statement_that_gets_no_connection_has_failed(app):
    record = app.call("/unreachable", json="A").one("sql")
    assert "ENOENT" in record["error"]
    assert record["values"] == [["A"]]


@only_for("pg", "mysql2")
def test_streamed_query_is_one_statement(app):
    exchange = app.call("/stream", json="SELECT title FROM note ORDER BY id")
    assert exchange.response.json()[0] == {"title": "First"}
    assert exchange.one("sql")["sql"] == "SELECT title FROM note ORDER BY id"


@only_for("mysql2")
def test_mysql_values_that_are_clauses_are_filled_in(app):
    record = app.call("/pooled", json=[["INSERT INTO ?? SET ?", ["note", {"title": "A"}]]]).one("sql")
    assert (record["sql"], record["rows"], "values" in record) == ("INSERT INTO `note` SET `title` = 'A'", 1, False)


@only_for(*NAMES)
def test_tagged_template_gives_the_statement_that_was_sent(app):
    record = app.call("/tagged", json="A").one("sql")
    assert (record["sql"].replace(" ", ""), record["values"]) == ('INSERTINTOnote("title")values($1)', [["A"]])
    assert top(record) == app.place("databases.mjs", "// postgres.js tag")


@only_for("postgres")
def test_batch_gives_each_of_its_statements(app):
    records = app.call("/batch", json="A").all("sql")
    assert sorted((record["sql"].split()[0], record["rows"]) for record in records) == [("DELETE", 0), ("INSERT", 1)]


@only_for("better-sqlite3", "libsql", *POSTGRES, "mysql2")
def test_drizzle_statement_has_the_line_that_awaited_it(app):
    app.call("/drizzle", json="Shows that the lines must be looked for")
    exchange = app.call("/drizzle", json="A")
    lines = [app.place("databases.mjs", f"// drizzle {verb}") for verb in ("reads", "writes")]
    assert [top(record) for record in exchange.all("sql")[-2:]] == lines
    assert (exchange.all("sql")[-1]["rows"], exchange.all("gap")) == (1, [])


@only_for("pg")
def test_values_are_read_without_running_the_apps_code(app):
    exchange = app.call("/odd", json=0)
    assert exchange.response.json() == 1  # The driver's own call.
    assert exchange.one("sql")["values"][0][1:] == [str(2**70), "NaN", "1970-01-01T00:00:00.000Z", '{"a":[1]}']


@only_for("better-sqlite3")
def test_many_statements_are_summed_before_their_commit(app):
    exchange = app.call("/many", json={"count": 100_000})
    records = exchange.all("sql")
    assert (len(records), records[-1]["sql"], exchange.all("gap")) == (1002, "COMMIT", [])
    assert sum(record.get("rows", 0) for record in records) == 100_000
    assert (records[-2]["times"], top(records[-2]), "values" in records[-2]) == (99_001, line_that_runs(app), False)


@only_for("better-sqlite3")
def test_too_many_different_statements_are_a_gap(app):
    exchange = app.call("/many", json={"count": 2000, "isVaried": True})
    assert len(exchange.all("sql")) == 1201
    assert "too many" in exchange.one("gap")["why"]


@only_for("better-sqlite3")
def test_huge_values_and_statements_are_cut(app):
    record = app.call("/huge", json=0).one("sql")
    assert (record["values"], record["valuesCut"]) == ([["\x01" * 1000, "<100000000 bytes>"]], True)
    record = app.call("/pooled", json=[[f"SELECT '{'x' * 20_000}'", [], "get"]]).one("sql")
    assert (len(record["sql"]), record["cut"]) == (10_000, True)
