"""A proved click through the Python API, through MCP and in Playwright for Python, in turn; and a call from a shell."""

import os
import statistics
import subprocess
import sys
from pathlib import Path

from benchmarks._measure import ORDER, median_ms, prove_click, report, table, timed
from benchmarks._peers import chromium
from reticle.api import connect, console, net, text
from tests.support.driving import QUIET_CHROMIUM
from tests.support.sandbox import Sandbox
from tests.support.site import Site

PLAYWRIGHT = "playwright==1.66.1"
CACHE = Path(__file__).resolve().parents[1] / ".cache" / "playwright"
CLICKS, SHELL_CALLS = 60, 21


def prove_through_api(page, number):
    claim = net("/api/save", status=200, count=1) & text(f"Saved {number}.") & console(level="error", absent=True)
    assert page.click(role="button", name="Save", until=claim)


def playwrights_proof(playwright, url):
    from playwright.sync_api import expect

    page = playwright.chromium.launch(executable_path=chromium(), args=QUIET_CHROMIUM).new_page()
    responses, errors = [], []
    page.goto(url)
    page.on("response", lambda response: "/api/save" in response.url and responses.append(response.status))
    page.on("console", lambda line: line.type == "error" and errors.append(line))
    page.on("pageerror", lambda error: errors.append(error))

    def prove(number):
        page.get_by_role("button", name="Save").click()
        expect(page.get_by_text(f"Saved {number}.")).to_be_visible()
        assert responses == [200] * number and not errors

    return prove


def compare_clicks(sandbox, url):
    from playwright.sync_api import sync_playwright

    client = sandbox.mcp("--drive", url)
    with connect(url, project=sandbox.project) as page, sync_playwright() as playwright:
        ways = (
            lambda number: prove_through_api(page, number),
            lambda number: prove_click(client, number),
            playwrights_proof(playwright, url),
        )
        rounds = [[timed(way, number)[0] for way in ways] for number in range(1, CLICKS + 1)]
    api, mcp, peer = map(statistics.median, zip(*rounds))
    report("A proved click through the API", f"{api:.1f} ms")
    report("Through MCP (the API may take 1.2 times as long)", f"{mcp:.1f} ms ({api / mcp:.2f})")
    report("In Playwright for Python (the API must take less)", f"{peer:.1f} ms ({api / peer:.2f})")
    return api <= 1.2 * mcp and api < peer


def time_a_shell(sandbox, url):
    def call(*arguments):
        command = [str(Path(sys.executable).with_name("reticle")), "call", *arguments]
        subprocess.run(command, cwd=str(sandbox.project), stdout=subprocess.DEVNULL, check=True)

    call("navigate", f'{{"url": "{url}"}}')
    report("A snapshot of 100 rows from a shell", f"{median_ms(lambda _: call('snapshot'), SHELL_CALLS):.0f} ms")


def main(_arguments):
    if not CACHE.exists():
        subprocess.run([sys.executable, "-m", "pip", "install", "--quiet", "--target", CACHE, PLAYWRIGHT], check=True)
    sys.path.append(str(CACHE))
    with Site({"/": ORDER, "/table": table(100)}) as site, Sandbox() as sandbox:
        os.environ.clear()
        os.environ.update(sandbox.env)
        is_met = compare_clicks(sandbox, site.url)
        time_a_shell(sandbox, site.url + "/table")
    return 0 if is_met else 1
