"""Reading a tracer's statements, and following them to their commit."""

import sqlite3

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reticle.backend.traces import sql, units
from reticle.backend.traces.reader import Reader
from reticle.backend.traces.records import REPORTS
from reticle.model.trace import ABANDONED, COMMITTED, ROLLED_BACK
from tests.support.examples import examples


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('INSERT INTO "public"."note" ("title") VALUES (%s) RETURNING id', [("insert", ["note"])]),
        ("/* app */ insert or ignore into `tag` set name = ?", [("insert", ["tag"])]),
        ("UPDATE ONLY [Order Lines] SET n = n + 1 FROM other", [("update", ["Order Lines"])]),
        ("DELETE FROM note WHERE title = 'a; INSERT INTO b'", [("delete", ["note"])]),
        ("SELECT 1 FROM a JOIN s.b ON true WHERE x IN (SELECT y FROM c) FOR UPDATE", [("select", ["a", "b", "c"])]),
        ("WITH gone AS (DELETE FROM a RETURNING *) INSERT INTO b SELECT * FROM gone", [("delete", ["a"]), ("insert", ["b"])]),
        ("WITH t AS (SELECT 1) SELECT * FROM t", [("select", ["t"])]),
        ("BEGIN; UPDATE a SET b = 1; END", [("begin", []), ("update", ["a"]), ("commit", [])]),
        ('ROLLBACK TO SAVEPOINT "s1"', [("rollback to", ["s1"])]),
        ("CREATE TRIGGER t AFTER INSERT ON a BEGIN INSERT INTO b VALUES (1); END", [("", [])]),
        ("CALL pay(1)", [("unclear", [])]),
        ("PRAGMA foreign_keys = ON", [("", [])]),
    ],
)  # fmt: skip
def test_a_statements_operation_and_tables(text, expected):
    assert [(parsed.op, list(parsed.tables)) for parsed in sql.parse(text)] == expected


@pytest.mark.parametrize(
    ("text", "parameters"),
    [
        ("INSERT INTO person (name, joined, password) VALUES (?, now(1, 2), ?)", ["Ada", "wren"]),
        ("INSERT INTO person (name, password) VALUES ($2, $1::text)", ["wren", "Ada"]),
        ("INSERT INTO person (name, password) VALUES (%(a)s, %(b)s)", {"a": "Ada", "b": "wren"}),
        ("INSERT INTO person (name, password) VALUES (:a, :b)", {":a": "Ada", ":b": "wren"}),
        ("INSERT INTO person (name, password) VALUES ('Ada', $$wren$$)", None),
        ('UPDATE person SET "password" = crypt(%s) WHERE person.name = %s', ["wren", "Ada"]),
    ],
)
def test_each_value_is_under_its_column(text, parameters):
    assert sql.parse(text)[0].bound(parameters) == {"name": "Ada", "password": "wren"}


PIECES = ["INSERT", "WITH", "UPDATE", "VALUES", "FROM", "(", ")", ",", ";", "'", "$a$", "?", "%s", "=", ".", "a", "TO"]


@examples(500)
@given(st.one_of(st.text(), st.lists(st.sampled_from(PIECES), max_size=12).map(" ".join)))
def test_any_text_is_read_without_a_crash_and_no_value_is_lost(text):
    for parsed in sql.parse(text):
        assert "kept" in parsed.bound(["kept"]).values()


def feed(*records, store=None):
    """Return the unit "u" after a tracer has sent these."""
    store = store or units.Units()
    reader = Reader(store)
    for record in ({"t": "begin"}, *records):
        reader.take(REPORTS[record["t"]].load({"id": "u", "at": 1.8e9, **record}))
    return store.get("u")


STEPS = ["BEGIN", "COMMIT", "ROLLBACK", "SAVEPOINT a", "SAVEPOINT b", "RELEASE a", "ROLLBACK TO a", "ROLLBACK TO b"]


@examples(300)
@given(
    st.lists(st.sampled_from([*STEPS, *["INSERT INTO t VALUES (?)"] * 4, "INSERT INTO t VALUES (NULL)"]), max_size=14)
)
def test_what_is_called_committed_is_what_sqlite_kept(steps):
    database, records = sqlite3.connect(":memory:", isolation_level=None), []
    database.execute("CREATE TABLE t (n NOT NULL)")
    for number, text in enumerate([*steps, "ROLLBACK"]):
        values, error = [number] * text.count("?"), ""
        try:
            database.execute(text, values)
        except sqlite3.Error as refusal:
            error = str(refusal)
        records.append({"t": "sql", "sql": text, "values": [values], "error": error, "open": database.in_transaction})
    committed = [next(iter(work.values[0].values())) for work in feed(*records).work if work.fate == COMMITTED]
    assert committed == [number for (number,) in database.execute("SELECT n FROM t")]


def insert(line, **more):
    return {"t": "sql", "sql": "INSERT INTO t VALUES (1)", "open": True, "frames": [["app.py", line, 1]], **more}


@pytest.mark.parametrize(
    ("after", "fate", "line"),
    [
        ([{"t": "rollback", "frames": [["app.py", 9, 1]]}], ROLLED_BACK, 9),
        ([{"t": "rollback", "frames": [["app.py", 9, 1]], "closed": True}], ABANDONED, 1),
        ([{"t": "rollback"}], ABANDONED, 1),
        ([insert(5, error="NotNull", aborts=True), {"t": "commit"}], ROLLED_BACK, 5),
        ([insert(5, error="NotNull"), {"t": "commit"}], COMMITTED, 1),
        ([{"t": "commit", "connection": 2}, {"t": "rollback"}], ABANDONED, 1),
    ],
)
def test_a_lost_write_is_blamed_on_the_line_that_failed_or_rolled_back(after, fate, line):
    statement = feed(insert(1), *after).work[0]
    assert (statement.fate, statement.blamed_frames[0].line) == (fate, line)


def test_a_unit_that_was_dropped_for_room_has_a_gap(monkeypatch):
    monkeypatch.setattr(units, "MAX_WORK", 2)
    store = units.Units()
    unit = feed(insert(1), store=store)
    reader = Reader(store)
    for record in ({"t": "begin"}, insert(1), insert(2)):
        reader.take(REPORTS[record["t"]].load({**record, "id": "v"}))
    assert (unit.work, unit.gap) == ([], units.DROPPED)
