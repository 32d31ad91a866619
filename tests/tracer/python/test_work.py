"""A unit lasts as long as the work that it started, and no longer."""

import sys

import pytest

from tests.support.traced import SAVE, Server, line_at, needs, saved
from tests.support.waiting import until

IMPORTS = "import asyncio, concurrent.futures, queue, threading, time"
SLOW_SAVE = """
def slow_save(text="Tea"):
    time.sleep(0.15)
    save(text)
async def async_save():
    await asyncio.sleep(0.15)
    save("Tea")
def fail():
    time.sleep(0.05)
    raise KeyError("name")
async def async_fail():
    fail()
pool = concurrent.futures.ThreadPoolExecutor(1)
"""
LIBRARY = """
import asyncio, threading, time
def call_in_thread(callback):
    threading.Thread(target=lambda: callback(), daemon=True).start()
def start_keeper(wait):
    threading.Thread(target=lambda: wait(600), daemon=True).start()
def call_in_task(callback):
    async def run():
        await asyncio.get_event_loop().run_in_executor(None, time.sleep, 0.1)
        await callback()
    asyncio.ensure_future(run())
def start_async_keeper(wait):
    async def keep():
        await wait()
    asyncio.ensure_future(keep())
"""
PRELUDE = (IMPORTS, SAVE, SLOW_SAVE, "import sys; sys.path.append('site-packages'); import library")


@pytest.fixture(autouse=True)
def library(request, process):
    for name in {"wsgi", "asgi"} & set(request.fixturenames):
        request.getfixturevalue(name).write("site-packages/library.py", LIBRARY)


@pytest.mark.parametrize(
    "start",
    [
        "threading.Thread(target=slow_save).start()",
        "threading.Timer(0.15, save, ['Tea']).start()",
        "pool.submit(slow_save)",
        "threading.Thread(target=lambda: pool.submit(slow_save)).start()",
        "library.call_in_thread(slow_save)",
    ],
)
def test_a_request_waits_for_its_threads(wsgi, start):
    path = wsgi.module(*PRELUDE, f"def handle():\n    {start}")
    for trace in (wsgi.request(path), wsgi.request(path)):
        assert (saved(trace), trace.all("gap", "raised")) == (["Tea"], [])


@pytest.mark.parametrize(
    "start",
    [
        "asyncio.ensure_future(async_save())",
        "loop.call_later(0.15, save, 'Tea')",
        "loop.call_at(loop.time() + 0.15, save, 'Tea')",
        "loop.run_in_executor(None, slow_save)",
        "library.call_in_task(async_save)",
    ],
)
def test_a_request_waits_for_its_tasks_and_timers(asgi, start):
    trace = asgi.run(*PRELUDE, f"async def handle():\n    loop = asyncio.get_event_loop()\n    {start}")
    assert (saved(trace), trace.all("gap", "raised")) == (["Tea"], [])


@pytest.mark.parametrize(
    "start",
    [
        "library.start_keeper(time.sleep)",
        "library.start_keeper(threading.Event().wait)",
        "timer = threading.Timer(600, save, ['Late']); timer.daemon = True; timer.start()",
        "timer = threading.Timer(20, save, ['Late']); timer.start(); timer.cancel()",
        "queue.Queue().put('Nobody takes this')",
    ],
)
def test_a_request_does_not_wait_for_a_thread_that_idles(wsgi, start):
    assert wsgi.run(*PRELUDE, f"def handle():\n    {start}").kinds == []


@pytest.mark.parametrize(
    "start",
    [
        "library.start_async_keeper(lambda: asyncio.sleep(25))",
        "library.start_async_keeper(loop.create_future)",
        "library.start_async_keeper(asyncio.Event().wait)",
        "asyncio.ensure_future(much_later())",
        "loop.call_later(600, save, 'Late')",
        "loop.call_later(25, save, 'Late').cancel()",
        "tick()",
    ],
)
def test_a_request_does_not_wait_for_a_task_that_idles(asgi, start):
    trace = asgi.run(*PRELUDE, f"""
        async def much_later():
            await asyncio.sleep(600)
        def tick():
            asyncio.get_event_loop().call_later(0.2, tick)
        async def handle():
            loop = asyncio.get_event_loop()
            {start}
    """)  # fmt: skip
    assert trace.kinds == []


@pytest.mark.skipif(sys.version_info < (3, 10), reason="an older compiler keeps the unreachable return")
def test_a_request_does_not_wait_for_a_poller_of_the_projects(asgi):
    trace = asgi.run(*PRELUDE, """
        def poll():
            while True:
                time.sleep(5)
        async def async_poll():
            while True:
                await asyncio.sleep(5)
        async def handle():
            threading.Thread(target=poll, daemon=True).start()
            asyncio.ensure_future(async_poll())
    """)  # fmt: skip
    assert trace.kinds == []


def test_a_unit_is_answered_while_its_thread_goes_on(wsgi):
    trace = wsgi.run(*PRELUDE, """
        import os
        def wait():
            while not os.path.exists("go"):
                time.sleep(0.01)
        def handle():
            threading.Thread(target=wait).start()
    """)  # fmt: skip
    answered = wsgi.listener.first("answered", id=trace.id)
    assert (answered["status"], answered["waiting"], wsgi.listener.of(trace.id)[-1]) == (200, "a thread", answered)
    wsgi.write("go", "")
    assert trace.one("end")["status"] == 200


@pytest.mark.parametrize("kind", ["Queue", "SimpleQueue"])
def test_a_worker_that_a_request_started_works_for_each_items_unit(wsgi, kind):
    if kind == "SimpleQueue" and sys.version_info < (3, 7):
        pytest.skip("Python 3.6 has no SimpleQueue")
    path = wsgi.module(*PRELUDE, f"""
        jobs, texts, started = queue.{kind}(), iter(["Tea", "Milk", "Rice"]), []
        def work():
            for text in iter(jobs.get, None):
                slow_save(text)
        def handle():
            if not started:
                started.append(threading.Thread(target=work, daemon=True).start())
            jobs.put(next(texts))
    """)  # fmt: skip
    assert [saved(trace) for trace in [wsgi.request(path) for _ in range(3)]] == [["Tea"], ["Milk"], ["Rice"]]


def test_an_async_worker_works_for_each_items_unit(asgi):
    path = asgi.module(*PRELUDE, """
        jobs, texts, started = asyncio.Queue(), iter(["Tea", "Milk", "Rice"]), []
        async def work():
            while True:
                text = await jobs.get()
                await asyncio.sleep(0.1)
                save(text)
        async def handle():
            if not started:
                started.append(asyncio.ensure_future(work()))
            await jobs.put(next(texts))
    """)  # fmt: skip
    assert [saved(trace) for trace in [asgi.request(path) for _ in range(3)]] == [["Tea"], ["Milk"], ["Rice"]]


def test_a_queue_that_is_a_pool_passes_no_unit_on(wsgi):
    path = wsgi.module(*PRELUDE, """
        connections, texts = queue.Queue(), iter(["Tea", "Milk"])
        connections.put(object())
        def borrow():
            for attempt in range(3):
                return connections.get()
        def work():
            connection = borrow()
            save(next(texts))
            connections.put(connection)
        def handle():
            connections.put(connections.get())
            threading.Thread(target=work).start()
    """)  # fmt: skip
    assert [saved(wsgi.request(path)) for _ in range(2)] == [["Tea"], ["Milk"]]


@pytest.mark.parametrize(
    "start",
    [
        "threading.Thread(target=fail).start()",
        "pool.submit(fail)",
        "kept.append(asyncio.ensure_future(async_fail()))",
        "loop.call_later(0.01, fail)",
        "loop.run_in_executor(None, fail)",
    ],
)
def test_work_that_dies_unnoticed_is_uncaught(asgi, start):
    trace = asgi.run(*PRELUDE, f"kept = []\nasync def handle():\n    loop = asyncio.get_event_loop()\n    {start}")
    (raised,) = trace.before_end("raised")
    assert (raised["how"], raised["type"], line_at(raised["frames"][0])) == (
        "uncaught",
        "KeyError",
        'raise KeyError("name")',
    )


@pytest.mark.parametrize(
    "work",
    [
        "pool.submit(fail).result()",
        "pool.submit(fail).exception()",
        "task = asyncio.ensure_future(async_fail()); await asyncio.sleep(0.2); await task",
        "await asyncio.gather(async_fail(), loop.run_in_executor(None, fail), return_exceptions=True)",
        "asyncio.ensure_future(async_save()).cancel()",
    ],
)
def test_a_failure_that_is_asked_for_is_the_askers_to_handle(asgi, work):
    trace = asgi.run(*PRELUDE, f"""
        async def handle():
            loop = asyncio.get_event_loop()
            try:
                {work}
            except KeyError:
                pass
    """)  # fmt: skip
    assert (trace.result, trace.kinds) == (None, [])


def test_greenlets_keep_their_units_apart():
    needs("gunicorn")
    with Server("-m gunicorn -b 127.0.0.1:PORT -k gevent host:wsgi") as server:
        path = server.module(IMPORTS, SAVE, SLOW_SAVE, """
            import gevent
            texts = iter(["Tea", "Milk"])
            def handle():
                text = next(texts)
                gevent.spawn(slow_save, text)
                threading.Thread(target=slow_save, args=[text]).start()
                pool.submit(slow_save, text)
        """)  # fmt: skip
        assert [saved(trace) for trace in [server.request(path), server.request(path)]] == [["Tea"] * 3, ["Milk"] * 3]
        trace = server.run(IMPORTS, SLOW_SAVE, """
            import gevent
            def handle():
                gevent.spawn(fail)
                try:
                    gevent.spawn(int, "x").get()
                except ValueError:
                    pass
        """)  # fmt: skip
        assert [raised["type"] for raised in trace.all("raised")] == ["KeyError"]


def test_work_outside_any_unit_sends_its_writes_and_no_reads():
    script = f"{SAVE}\nsave('Seed')\nsqlite3.connect(':memory:').execute('select 1')\nsave('Last')"
    server = Server("seed.py", {"seed.py": script})
    try:
        until(lambda: [record["t"] for record in server.listener.of(None)].count("commit") == 2)
        assert [record["sql"].split()[0] for record in server.listener.of(None) if "sql" in record] == [
            "create",
            "insert",
        ] * 2
    finally:
        server.__exit__()
