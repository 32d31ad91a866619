"""Each driver against its real server."""

import itertools
import sqlite3

import pytest

from tests.support.traced import line_at, needs

# The database, and what `connect()` returns.
DRIVERS = {
    "sqlite3": (None, "sqlite3.connect('notes.db')"),
    "psycopg": ("postgres", "psycopg.connect('{url}')"),
    "psycopg2": ("postgres", "psycopg2.connect('{url}')"),
    "pymysql": ("mariadb", "pymysql.connect(host='127.0.0.1', port={port}, user='root', database='test')"),
    "MySQLdb": ("mariadb", "MySQLdb.connect(host='127.0.0.1', port={port}, user='root', database='test')"),
}
_tables = (f"note{number}" for number in itertools.count())
returning = pytest.mark.skipif(sqlite3.sqlite_version_info < (3, 35), reason="this SQLite has no RETURNING")


@pytest.fixture
def use(request, wsgi):
    """Return a function that runs a handler with `connect`, and with a fresh table in the place of NOTE."""

    def run(driver, source):
        needs(driver)
        fixture, connect = DRIVERS[driver]
        database = fixture and request.getfixturevalue(fixture)
        connect = connect.format(url=database.url, port=database.port) if database else connect
        table = next(_tables)
        prelude = f"import {driver}\nError = {driver}.Error\ndef connect():\n    return {connect}\n"
        create = f"create table {table} (id integer primary key, text varchar(50) not null)"
        assert (
            wsgi.run(prelude, f"def handle():\n db = connect()\n db.cursor().execute({create!r})\n db.commit()").result
            is None
        )
        trace = wsgi.run(prelude, source.replace("NOTE", table).replace("?", "?" if driver == "sqlite3" else "%s"))
        assert not trace.all("gap")
        return trace

    return run


def summary(trace):
    return [
        (record["sql"].split()[0].lower(), record.get("rows"), record["open"]) if record["t"] == "sql" else record["t"]
        for record in trace.all("sql", "commit", "rollback")
    ]


@pytest.mark.parametrize("driver", ["sqlite3", "psycopg"])
def test_a_read_keeps_its_line_and_the_values_that_it_ran_with(use, driver):
    trace = use(driver, """
        def handle():
            values = ["Tea"]
            connect().execute("select * from NOTE where text = ?", values)
            values[0] = "Milk"
        """)  # fmt: skip
    record = trace.one("sql")
    assert record["values"] == [["Tea"]]
    assert line_at(record["frames"][0]).startswith("connect().execute(")


@pytest.mark.parametrize("driver", DRIVERS)
def test_statements_have_their_values_rows_line_and_commit(use, wsgi, driver):
    trace = use(driver, """
        def handle():
            db = connect()
            cursor = db.cursor()
            cursor.execute("insert into NOTE values (?, ?)", (1, "Tea"))
            cursor.executemany("insert into NOTE values (?, ?)", ((n, "Milk") for n in (2, 3)))
            cursor.execute("update NOTE set text = ? where id = 1", ["Tea"])
            cursor.execute("update NOTE set text = ? where id = 9", ["None"])
            db.commit()
            db.commit()
            db.rollback()
            db.close()
            cursor = connect().cursor()
            cursor.execute("select text from NOTE order by id")
            return [text for (text,) in cursor.fetchall()]
    """)  # fmt: skip
    assert trace.result == ["Tea", "Milk", "Milk"]
    assert summary(trace)[:5] == [
        ("insert", 1, True),
        ("insert", 2, True),
        ("update", 1, True),
        ("update", 0, True),
        "commit",
    ]
    one, many, *_, select = trace.all("sql")
    assert (one["values"], many["values"], "rows" in select) == ([[1, "Tea"]], [[2, "Milk"], [3, "Milk"]], False)
    assert '"Tea"))' in line_at(one["frames"][0])
    assert line_at(trace.one("commit")["frames"][0]) == "db.commit()"
    assert one["connection"] == trace.one("commit")["connection"] != select["connection"]
    state = [record for record in wsgi.listener.records if record["t"] == "state"][-1]
    assert ({"MySQLdb": "mysqlclient"}.get(driver, driver) in state["databases"], state["gaps"]) == (True, [])


@pytest.mark.parametrize("driver", DRIVERS)
@pytest.mark.parametrize("ending", ["db.rollback()", "db.close()", "del db; gc.collect()"])
def test_a_write_that_is_not_committed_ends_in_a_rollback(use, driver, ending):
    trace = use(driver, f"""
        import gc
        def handle():
            db = connect()
            db.cursor().execute("insert into NOTE values (1, 'Tea')")
            {ending}
    """)  # fmt: skip
    assert summary(trace) == [("insert", 1, True), "rollback"]
    assert trace.one("rollback").get("closed", False) == ("rollback" not in ending)


@pytest.mark.parametrize("driver", DRIVERS)
def test_a_failed_statement_dooms_only_a_postgres_transaction(use, driver):
    trace = use(driver, """
        def handle():
            db = connect()
            db.cursor().execute("insert into NOTE values (1, 'Tea')")
            try:
                db.cursor().execute("insert into NOTE values (1, 'Again')")
            except Error as error:
                name = type(error).__name__
            db.commit()
            cursor = db.cursor()
            cursor.execute("select count(*) from NOTE")
            count = cursor.fetchone()[0]
            db.commit()
            return name, count
    """)  # fmt: skip
    name, count = trace.result
    failed = trace.all("sql")[1]
    assert failed["error"].startswith(f"{name}: ")
    assert (failed.get("aborts", False), summary(trace)[2]) == ((False, "commit") if count else (True, "rollback"))
    assert count == (0 if "psycopg" in driver else 1)


@pytest.mark.parametrize("driver", DRIVERS)
def test_autocommit_leaves_nothing_open_but_what_begin_opens(use, driver):
    switch = (
        "db.isolation_level = None"
        if driver == "sqlite3"
        else "db.autocommit = True"
        if "psycopg" in driver
        else "db.autocommit(True)"
    )
    trace = use(driver, f"""
        def handle():
            db = connect()
            {switch}
            for sql in ("insert into NOTE values (1, 'a')", "begin", "savepoint s", "delete from NOTE", "rollback to s", "commit"):
                db.cursor().execute(sql)
            db.close()
    """)  # fmt: skip
    assert [(word, is_open) for word, _, is_open in summary(trace)] == [
        *[("insert", False), ("begin", True), ("savepoint", True)],
        *[("delete", True), ("rollback", True), ("commit", False)],
    ]


@pytest.mark.parametrize("driver", ["sqlite3", "psycopg", "psycopg2"])
def test_a_connection_as_a_context_manager_commits_or_rolls_back(use, driver):
    trace = use(driver, """
        def handle():
            with connect() as db:
                db.cursor().execute("insert into NOTE values (1, 'a')")
            try:
                with connect() as db:
                    db.cursor().execute("delete from NOTE")
                    raise KeyError
            except KeyError:
                pass
    """)  # fmt: skip
    assert summary(trace) == [("insert", 1, True), "commit", ("delete", 1, True), "rollback"]


@returning
@pytest.mark.parametrize("reading", [".fetchone()", ".fetchall()", ".fetchmany(5)", ".close()", ""])
@pytest.mark.parametrize("sql, rows", [("insert into NOTE values (2, 'b')", 1), ("update NOTE set text = 'c'", 2), ("delete from NOTE where id = 9", 0)])  # fmt: skip
def test_sqlite_counts_the_rows_of_a_write_with_returning_and_not_a_triggers(use, reading, sql, rows):
    trace = use("sqlite3", f"""
        def handle():
            db = connect()
            db.execute("insert into NOTE values (1, 'a'), (3, 'c')")
            db.execute("create temp table log(id)")
            db.execute("create temp trigger logs after insert on NOTE begin insert into log values (1); end")
            db.execute("{sql} returning id"){reading}
            db.commit()
    """)  # fmt: skip
    assert [(word, count) for word, count, _ in summary(trace)[-2:-1]] == [(sql.split()[0], rows)]


def test_sqlite_commits_before_a_script_and_on_leaving_transactions(use):
    trace = use("sqlite3", """
        def handle():
            db = connect()
            db.execute("insert into NOTE values (1, 'a')")
            db.executescript("delete from NOTE; vacuum")
            db.execute("insert into NOTE values (1, 'a')")
            db.isolation_level = None
            db.execute("with one as (select 2) insert into NOTE select *, 'b' from one")
            db.close()
    """)  # fmt: skip
    assert summary(trace) == [
        ("insert", 1, True),
        "commit",
        ("delete", None, False),
        ("insert", 1, True),
        "commit",
        ("with", 1, False),
    ]


def test_the_apps_own_classes_and_factories_are_kept_and_traced(use):
    trace = use("sqlite3", """
        class Connection(sqlite3.Connection): pass
        class Cursor(sqlite3.Cursor): pass
        def handle():
            plain, own = connect(), sqlite3.connect("notes.db", factory=Connection)
            own.row_factory = sqlite3.Row
            row = own.cursor(Cursor).execute("select 1 as one").fetchone()
            return [type(plain) is sqlite3.Connection, type(plain.execute("select 2")) is sqlite3.Cursor, type(own) is Connection, row["one"], repr(type(plain))]
    """)  # fmt: skip
    assert (trace.result, len(trace.all("sql"))) == ([True, True, True, 1, "<class 'sqlite3.Connection'>"], 2)
    trace = use("psycopg2", """
        from psycopg2 import extensions, extras, sql
        def handle():
            db = connect()
            cursor = db.cursor(cursor_factory=extras.RealDictCursor)
            cursor.execute(sql.SQL("select {} as one, %s::json as two").format(sql.Literal(1)), [extras.Json({"a": "b"})])
            return [type(db) is extensions.connection, type(db.cursor()) is extensions.cursor, db.cursor_factory, cursor.fetchone()]
    """)  # fmt: skip
    assert trace.result == [True, True, None, {"one": 1, "two": {"a": "b"}}]
    assert (trace.one("sql")["sql"], trace.one("sql")["values"]) == (
        "select 1 as one, %s::json as two",
        [['{"a": "b"}']],
    )


def test_psycopg_transaction_blocks_copy_and_async(use, postgres):
    trace = use("psycopg", f"""
        import asyncio
        async def write():
            async with await psycopg.AsyncConnection.connect("{postgres.url}") as db:
                async with db.transaction():
                    await db.execute("insert into NOTE values (1, 'a') returning id")
                    async with db.transaction(force_rollback=True):
                        await db.cursor().executemany("insert into NOTE values (?, 'b') returning id", [[2], [3]], returning=True)
        def handle():
            asyncio.run(write())
            with connect() as db, db.cursor().copy("copy NOTE from stdin") as copy:
                copy.write_row([4, "c"])
    """)  # fmt: skip
    assert summary(trace) == [
        *[("insert", 1, True), ("savepoint", None, True), ("insert", 2, True), ("rollback", None, True), ("release", None, True), "commit"],
        *[("copy", 1, True), "commit"],
    ]  # fmt: skip
    assert "await db.execute" in line_at(trace.all("sql")[0]["frames"][0])


def test_asyncpg_counts_rows_however_it_is_asked_and_returns_the_same(asgi, postgres):
    needs("asyncpg")
    trace = asgi.run(f"""
        import asyncpg
        async def handle():
            db = await asyncpg.connect("{postgres.url}")
            await db.execute("create temp table note (id integer primary key, text text)")
            async with db.transaction():
                first = await db.fetchval("insert into note values (1, $1), (2, $1) returning id", "Tea")
                none = await db.fetchrow("update note set text = $1 where id = 9 returning id", "Milk")
                empty = await db.fetch("update note set text = $1", "Rice")
                await db.executemany("insert into note values ($1, 'a')", [(3,), (4,)])
                tag = await db.execute("delete from note where id > $1", 3)
                await (await db.prepare("delete from note where id = $1")).fetch(3)
            await db.execute("begin")
            try:
                await db.execute("insert into note values ($1, 'again')", 1)
            except asyncpg.UniqueViolationError:
                await db.close()
            return first, none, empty, tag
    """)
    assert trace.result == [1, None, [], "DELETE 1"]
    assert summary(trace)[1:] == [
        *[("begin;", None, True), ("insert", 2, True), ("update", 0, True), ("update", 2, True), ("insert", None, True)],
        *[("delete", 1, True), ("delete", 1, True), ("commit;", None, False), ("begin", None, True), ("insert", None, True), "rollback"],
    ]  # fmt: skip
    assert (trace.all("sql")[-1]["aborts"], trace.all("gap")) == (True, [])


@pytest.mark.parametrize("scheme", ["sqlite+aiosqlite", "postgresql+asyncpg", "postgresql+psycopg"])
def test_sqlalchemy_async_sessions_keep_their_unit_and_line_on_a_pooled_connection(asgi, postgres, scheme):
    needs("sqlalchemy", scheme.partition("+")[2])
    url = f"{scheme}:///pooled.db" if "sqlite" in scheme else postgres.url.replace("postgresql", scheme)
    path = asgi.module(f"""
        from sqlalchemy import Column, Integer, String, orm
        from sqlalchemy.ext.asyncio import AsyncSession, create_async_engine
        engine = create_async_engine("{url}")
        class Note(orm.declarative_base()):
            __tablename__ = "{next(_tables)}"
            id = Column(Integer, primary_key=True)
            text = Column(String)
        async def handle():
            async with engine.begin() as connection:
                await connection.run_sync(Note.metadata.create_all)
            async with AsyncSession(engine) as session:
                session.add(Note(text="Tea"))
                await session.commit()
    """)
    for _ in range(2):
        trace = asgi.request(path)
        (insert,) = [record for record in trace.all("sql") if record["sql"].startswith("INSERT")]
        assert (insert["rows"], line_at(insert["frames"][0]), trace.all("gap")) == (1, "await session.commit()", [])
        after = trace.records[trace.records.index(insert) + 1]
        assert after["t"] == "commit" or after["sql"] == "COMMIT;"


def test_pymongo_has_operations_documents_and_transactions(wsgi, mongodb):
    needs("pymongo")
    connect = f"import asyncio, pymongo, time\nURL = '{mongodb.url}?directConnection=true'"
    trace = wsgi.run(connect, """
        with pymongo.MongoClient(URL) as first:
            first.admin.command("replSetInitiate")
            while not first.admin.command("hello")["isWritablePrimary"]:
                time.sleep(0.05)
        def handle():
            client = pymongo.MongoClient(URL)
            notes = client.test.note
            notes.insert_many([{"_id": 1, "text": "Tea"}, {"_id": 2}])
            notes.update_one({"_id": 9}, {"$set": {"text": "Milk"}})
            notes.update_one({"_id": 3}, {"$set": {"text": "Rice"}}, upsert=True)
            notes.find_one_and_delete({"_id": 2})
            try:
                notes.insert_one({"_id": 1})
            except pymongo.errors.DuplicateKeyError:
                pass
            with client.start_session() as session:
                with session.start_transaction():
                    notes.delete_many({"_id": 3}, session=session)
                session.start_transaction()
                notes.delete_many({}, session=session)
                session.abort_transaction()
            return asyncio.run(read())
        async def read():
            async with pymongo.AsyncMongoClient(URL) as other:
                return await other.test.note.find_one({})
    """)  # fmt: skip
    assert (trace.result, trace.all("gap")) == ({"_id": 1, "text": "Tea"}, [])
    assert [(record.get("op", record["t"]), record.get("rows"), record.get("open")) for record in trace.all("sql", "commit", "rollback")] == [
        *[("insert", 2, False), ("update", 0, False), ("insert", 1, False), ("delete", 1, False), ("insert", None, False)],
        *[("delete", 1, True), ("commit", None, None), ("delete", 1, True), ("rollback", None, None), ("select", None, False)],
    ]  # fmt: skip
    update, failed = trace.all("sql")[1], trace.all("sql")[4]
    assert (update["table"], update["values"], "E11000" in failed["error"]) == (
        "note",
        [{"_id": 9, "text": "Milk"}],
        True,
    )
    assert "Milk" in line_at(update["frames"][0])
