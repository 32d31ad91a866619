"""The same work through reticle, Playwright MCP and Chrome DevTools MCP, in turn. Needs npm and Chromium.

Each peer takes the leanest route that its own tools offer. On a relaunch reticle finds its page warm and they start
cold: that is what the daemon is for, and its cost is in the last row.
"""

import json
import re
import shutil
import statistics
import subprocess
import time
from pathlib import Path

import psutil

from benchmarks._measure import ORDER, megabytes, prove_click, table, timed
from tests.support.client import failed, text_of
from tests.support.driving import QUIET_CHROMIUM
from tests.support.sandbox import RETICLE, Sandbox
from tests.support.site import Site
from tests.support.waiting import until

PACKAGES = ("@playwright/mcp@0.0.86", "chrome-devtools-mcp@1.13.0")
CACHE = Path(__file__).resolve().parents[1] / ".cache" / "peers"
ROUNDS, CLICKS, SNAPSHOTS = 5, 10, 7


class Server:
    def __init__(self, sandbox, url):
        self.url = url
        self.client = sandbox.client(self.command(), CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS="1")
        self.client.initialize()

    def say(self, tool, **arguments):
        response = self.client.call(tool, arguments)
        assert not failed(response), text_of(response)
        return "".join(block.get("text", "") for block in response["result"]["content"])

    def first_look(self):
        self.visit("/")
        return self.look()


class Reticle(Server):
    def command(self):
        return [*RETICLE, "mcp", "--drive", self.url]

    def first_look(self):
        return self.look()

    def visit(self, path):
        self.say("reticle_navigate", url=self.url + path)

    def look(self):
        return self.say("reticle_snapshot")

    def prove(self, _snapshot, number):
        return prove_click(self.client, number)


class Playwright(Server):
    def command(self):
        lean = ["--timeout-settle=0", "--snapshot-mode=none", "--codegen=none"]
        return [
            program("playwright-mcp"),
            "--headless",
            "--isolated",
            "--no-sandbox",
            *lean,
            "--executable-path",
            chromium(),
        ]

    def visit(self, path):
        self.say("browser_navigate", url=self.url + path)

    def look(self):
        return self.say("browser_snapshot")

    def prove(self, snapshot, number):
        said = [self.say("browser_click", target=re.search(r'button "Save".*?ref=(\w+)', snapshot).group(1)), ""]
        while f"Saved {number}." not in said[-1]:
            said[-1] = self.look()
        said.append(self.say("browser_network_requests", static=False, filter=f"n={number}$"))
        return "".join(said) + self.say("browser_console_messages", level="error")


class DevTools(Server):
    def command(self):
        quiet = ["--no-usageStatistics", "--no-performanceCrux", *(f"--chromeArg={flag}" for flag in QUIET_CHROMIUM)]
        return [program("chrome-devtools-mcp"), "--headless", "--isolated", "-e", chromium(), *quiet]

    def visit(self, path):
        self.say("navigate_page", pageId=1, url=self.url + path)

    def look(self):
        return self.say("take_snapshot", pageId=1)

    def prove(self, snapshot, number):
        said = self.say(
            "click", pageId=1, uid=re.search(r'uid=(\S+) button "Save"', snapshot).group(1), includeSnapshot=True
        )
        if f"Saved {number}." not in said:
            said += self.say("wait_for", pageId=1, text=[f"Saved {number}."])
        said += self.say("list_network_requests", pageId=1, resourceTypes=["fetch"])
        return said + self.say("list_console_messages", pageId=1, types=["error"])


def program(name):
    return str(CACHE / "node_modules" / ".bin" / name)


def chromium():
    return until(lambda: shutil.which("chromium") or shutil.which("google-chrome"), "Chromium on PATH", 0)


def launch(kind, sandbox, site):
    """Return the server, its first snapshot, its tool list, and the milliseconds to each of those two."""
    start = time.perf_counter()
    server = kind(sandbox, site.url)
    tools = server.client.request("tools/list")["result"]["tools"]
    listed = time.perf_counter()
    snapshot = server.first_look()
    return server, snapshot, tools, 1000 * (listed - start), 1000 * (time.perf_counter() - start)


def one_round(kind, site):
    with Sandbox() as sandbox:
        server, _, tools, to_list, to_snapshot = launch(kind, sandbox, site)
        server.client.finish()
        server, snapshot, _, _, again = launch(kind, sandbox, site)
        clicks = [timed(server.prove, snapshot, number) for number in range(1, CLICKS + 1)]
        server.visit("/table")
        looks = [timed(server.look) for _ in range(SNAPSHOTS)]
        assert "Open 99" in looks[0][1]
        ours = [
            each for each in sandbox.processes() if each.name() not in ("chromium", "chrome", "chrome_crashpad_handler")
        ]
        return {
            "Launch to tool list, ms": to_list,
            "Launch to first snapshot, ms": to_snapshot,
            "Relaunch to first snapshot, ms": again,
            "Click and prove, ms": statistics.median(ms for ms, _ in clicks),
            "Click and prove, bytes": len(clicks[0][1].encode()),
            "Snapshot of 100 rows, ms": statistics.median(ms for ms, _ in looks),
            "Snapshot of 100 rows, bytes": len(looks[0][1].encode()),
            "Tool list, bytes": len(json.dumps(tools, separators=(",", ":"))),
            "Memory of the stdio process, MB": megabytes(psutil.Process(server.client.process.pid)),
            "Memory of all but the browser, MB": megabytes(*ours),
        }


def main(_arguments):
    CACHE.mkdir(parents=True, exist_ok=True)
    subprocess.run(
        [
            "npm",
            "install",
            "--prefix",
            str(CACHE),
            "--silent",
            "--no-audit",
            "--no-fund",
            "--ignore-scripts",
            *PACKAGES,
        ],
        check=True,
    )
    kinds = (Reticle, Playwright, DevTools)
    with Site({"/": ORDER, "/table": table(100)}) as site:
        rounds = [[one_round(kind, site) for kind in kinds] for _ in range(ROUNDS)]
    print("| Work | reticle | Playwright MCP | DevTools MCP | Share of the best peer |\n|---|--:|--:|--:|--:|")
    for name in rounds[0][0]:
        ours, *peers = (statistics.median(each[index][name] for each in rounds) for index in range(len(kinds)))
        print(
            f"| {name} | " + " | ".join(f"{figure:,.0f}" for figure in (ours, *peers)) + f" | {ours / min(peers):.2f} |"
        )
    return 0
