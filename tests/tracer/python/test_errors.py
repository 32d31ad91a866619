"""Exceptions that are uncaught, logged or swallowed, and those that only look so."""

import sys

import pytest

from tests.support.traced import Server, line_at, needs

pytestmark = pytest.mark.process

PRELUDE = """
import contextlib, logging, sys, traceback
def fail():
    return {}["name"]
"""


def handler(clause, *body):
    return "\n".join(
        ["def handle():", "    try:", "        fail()", f"    {clause}", *(f"        {line}" for line in body)]
    )


def test_an_exception_that_ends_a_request_is_uncaught(wsgi):
    path = wsgi.module(PRELUDE, "def handle():\n    fail()")
    assert wsgi.request(path).response.status == 500
    raised = wsgi.last_request(path).one("raised")
    assert (raised["how"], raised["type"], raised["message"]) == ("uncaught", "KeyError", "'name'")
    assert [line_at(place) for place in raised["frames"]] == ['return {}["name"]', "fail()"]


@pytest.mark.parametrize("clause", ["except:", "except Exception:", "except BaseException as error:", "except (OSError, Exception):"])  # fmt: skip
def test_a_catch_all_swallows(wsgi, clause):
    trace = wsgi.run(PRELUDE, handler(clause, "return 'Saved'"))
    raised = trace.one("raised")
    assert (trace.result, raised["how"], line_at(raised["caughtAt"])) == ("Saved", "swallowed", clause)
    assert line_at(raised["frames"][0]) == 'return {}["name"]'


@pytest.mark.parametrize("kind, count", [("Exception", 1), ("KeyError", 0)])
def test_suppress_swallows_only_as_a_catch_all(wsgi, kind, count):
    assert (
        len(wsgi.run(PRELUDE, f"def handle():\n    with contextlib.suppress({kind}):\n        fail()").all("raised"))
        == count
    )


@pytest.mark.parametrize(
    "clause, body",
    [
        ("except KeyError:", "pass"),
        ("except KeyError:", "logging.error('No name was given')"),
        ("except KeyError:", "logging.getLogger().debug('No name', exc_info=True)"),
        ("except KeyError:", "traceback.format_exc()"),
        ("except KeyError: pass\n    except Exception:", "pass"),
    ],
)
def test_an_exception_that_was_expected_is_not_reported(wsgi, clause, body):
    assert wsgi.run(PRELUDE, handler(clause, body)).kinds == []


@pytest.mark.parametrize("body, count", [("raise", 0), ("raise KeyError from None", 0), ("if fail: raise", 0), ("if not fail: raise", 1)])  # fmt: skip
def test_a_catch_all_that_raises_has_not_swallowed(wsgi, body, count):
    trace = wsgi.run(PRELUDE, f"""
        def work():
            try:
                fail()
            except Exception:
                {body}
        def handle():
            with contextlib.suppress(KeyError):
                work()
    """)  # fmt: skip
    assert len(trace.all("raised")) == count


@pytest.mark.parametrize("call", ["logging.exception('No')", "logging.warning('No: %s', error)", "logging.error(error)", "traceback.print_exc()", "import loguru; loguru.logger.exception('No')"])  # fmt: skip
def test_an_exception_that_is_logged_as_an_object(wsgi, call):
    raised = wsgi.run(PRELUDE, handler("except KeyError as error:", call)).one("raised")
    assert (raised["how"], line_at(raised["caughtAt"])) == ("logged", call)


def test_one_exception_has_one_key(wsgi):
    swallowed, logged = wsgi.run(PRELUDE, handler("except Exception:", "logging.exception('No')")).all("raised")
    assert (swallowed["how"], logged["how"], swallowed["key"]) == ("swallowed", "logged", logged["key"])


def test_an_optional_import_and_a_librarys_catch_all_are_not_reported(wsgi):
    wsgi.write(
        "site-packages/forgiving.py", "def call(work):\n    try:\n        work()\n    except Exception:\n        pass"
    )
    trace = wsgi.run(PRELUDE, """
        try:
            import missing
        except Exception:
            missing = None
        sys.path.append("site-packages")
        import forgiving
        def handle():
            forgiving.call(fail)
    """)  # fmt: skip
    assert (trace.result, trace.kinds) == (None, [])


@pytest.mark.parametrize(
    "command", ["main.py", "-m main", "-c __import__('runpy').run_path('main.py',run_name='__main__')"]
)
def test_the_main_scripts_catch_alls_are_seen(command):
    script = """
        import os, sys
        from wsgiref.simple_server import make_server
        def app(environ, start_response):
            def inner():
                try:
                    int("x")
                except Exception:
                    pass
            inner()
            start_response("200 OK", [])
            return [b"1"]
        make_server("127.0.0.1", int(sys.argv[-1]), app).serve_forever()
    """
    with Server(f"{command} PORT", {"main.py": script}) as server:
        assert server.request("/").one("raised")["type"] == "ValueError"


LINES = """
import sys, traceback
def work(kind):
    try:
        raise kind("x")
    except KeyError:
        return 1
    except Exception as error:
        if kind is OSError:
            raise
        print(repr(error))
    try:
        raise kind("y")
    except:
        print(traceback.format_exc())
def trace(frame, event, argument):
    if frame.f_code.co_name == "work":
        print(event, frame.f_lineno)
        return trace
sys.settrace(trace)
for kind in (KeyError, ValueError, OSError):
    work(kind)
"""


def test_line_events_tracebacks_and_the_bytecode_cache_are_as_without(sandbox):
    (sandbox.project / "lines.py").write_text(LINES)
    sandbox.env.pop("PYTHONDONTWRITEBYTECODE", None)
    command = ["--", sys.executable, "-c", "import lines"]
    first, cached, plain = (
        sandbox.run("run", *command),
        sandbox.run("run", *command),
        sandbox.run("run", "--no-trace", *command),
    )
    assert (first.stdout, first.stderr) == (cached.stdout, cached.stderr) == (plain.stdout, plain.stderr)
    assert "line 9" in plain.stdout
    (cache,) = (sandbox.project / "__pycache__").iterdir()
    assert b"__reticle__" not in cache.read_bytes()
    (rewritten,) = (sandbox.state / "tracing" / "bytecode").iterdir()
    assert b"__reticle__" in rewritten.read_bytes()


def test_the_line_that_started_the_server_is_no_part_of_a_units_stack():
    needs("uvicorn")
    library = """
        import logging, sqlite3
        def app_for(callback):
            async def app(scope, receive, send):
                sqlite3.connect(":memory:").execute("select 1")
                open("cache", "w").close()
                try:
                    callback()
                except Exception:
                    logging.exception("A callback failed")
                await send({"type": "http.response.start", "status": 200})
                await send({"type": "http.response.body"})
            return app
    """
    main = """
        import sys, uvicorn
        sys.path.append("site-packages")
        import library
        def serve():
            uvicorn.run(library.app_for(lambda: 1 / 0), port=int(sys.argv[1]), lifespan="off")
        serve()
    """
    with Server("main.py PORT", {"main.py": main, "site-packages/library.py": library}) as server:
        trace = server.request("/")
        assert (trace.kinds, trace.one("sql")["frames"], trace.one("raised")["how"]) == (
            ["sql", "raised"],
            [],
            "uncaught",
        )
