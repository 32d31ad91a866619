"""reticle and its peers behind one interface. Each takes the leanest route that its own tools offer."""

import math
import re
import shutil
import statistics
from pathlib import Path

from benchmarks._measure import FIELDS, SAVE, npm_install, prove_click
from tests.support.client import failed, text_of
from tests.support.driving import QUIET_CHROMIUM, text
from tests.support.sandbox import RETICLE
from tests.support.waiting import until

PACKAGES = ("@playwright/mcp@0.0.86", "chrome-devtools-mcp@1.13.0", "agent-browser@0.41.2")
CACHE = Path(__file__).resolve().parents[1] / ".cache" / "peers"


class Server:
    def __init__(self, sandbox, url):
        self.url = url
        self.client = sandbox.client(self.command(), **quiet_environment())
        self.client.initialize()

    def say(self, tool, **arguments):
        response = self.client.call(tool, arguments)
        assert not failed(response), text_of(response)
        return "".join(block.get("text", "") for block in response["result"]["content"])

    def first_look(self):
        self.visit("/")
        return self.look()

    def shell_command(self):
        """The command that takes a snapshot from a shell, if it has one."""


class Reticle(Server):
    name = "reticle"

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

    def click(self, _snapshot, words):
        verdict = self.client.tool("reticle_act_and_wait", target=SAVE, action="click", until=text(words))
        assert verdict["verified"] == "yes", verdict

    def fill_in(self, _snapshot, value, words):
        steps = [{"target": {"label": name}, "action": "fill", "args": {"value": value}} for name in FIELDS]
        steps.append({"target": SAVE, "action": "click", "until": text(words)})
        assert self.client.tool("reticle_act_sequence", steps=steps)["verified"] == "yes"

    def find(self, words):
        assert self.client.tool("reticle_wait_for", predicate=text(words))["verified"] == "yes"

    def shell_command(self):
        return [*RETICLE, "call", "reticle_snapshot"]


class Playwright(Server):
    name = "Playwright MCP"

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
        said = self.click(snapshot, f"Saved {number}.")
        said += self.say("browser_network_requests", static=False, filter=f"n={number}$")
        return said + self.say("browser_console_messages", level="error")

    def click(self, snapshot, words):
        said, page = self.say("browser_click", target=ref_of_save(snapshot)), ""
        while words not in page:
            page = self.look()
        return said + page

    def fill_in(self, snapshot, value, words):
        fields = [
            {"name": name, "type": "textbox", "target": ref_of(snapshot, name), "value": value} for name in FIELDS
        ]
        self.say("browser_fill_form", fields=fields)
        self.click(snapshot, words)

    def find(self, words):
        return self.say("browser_wait_for", text=words)


class DevTools(Server):
    name = "DevTools MCP"

    def command(self):
        quiet = ["--no-usageStatistics", "--no-performanceCrux", *(f"--chromeArg={flag}" for flag in QUIET_CHROMIUM)]
        return [program("chrome-devtools-mcp"), "--headless", "--isolated", "-e", chromium(), *quiet]

    def visit(self, path):
        self.say("navigate_page", pageId=1, url=self.url + path)

    def look(self):
        return self.say("take_snapshot", pageId=1)

    def prove(self, snapshot, number):
        said = self.click(snapshot, f"Saved {number}.")
        said += self.say("list_network_requests", pageId=1, resourceTypes=["fetch"])
        return said + self.say("list_console_messages", pageId=1, types=["error"])

    def click(self, snapshot, words):
        uid = re.search(r'uid=(\S+) button "Save"', snapshot, re.IGNORECASE).group(1)
        said = self.say("click", pageId=1, uid=uid, includeSnapshot=True)
        return said if words in said else said + self.find(words)

    def fill_in(self, snapshot, value, words):
        uids = [re.search(rf'uid=(\S+) textbox "{name} ?"', snapshot).group(1) for name in FIELDS]
        self.say("fill_form", pageId=1, elements=[{"uid": uid, "value": value} for uid in uids])
        self.click(snapshot, words)

    def find(self, words):
        return self.say("wait_for", pageId=1, text=[words])


class AgentBrowser(Server):
    """A native program, with a daemon of its own."""

    name = "agent-browser"
    binary = str(CACHE / "node_modules/agent-browser/bin/agent-browser-linux-x64")

    def command(self):
        return [self.binary, "mcp", "--tools", "core,debug"]

    def visit(self, path):
        self.say("agent_browser_open", url=self.url + path)

    def look(self):
        return self.say("agent_browser_snapshot", interactive=False)

    def prove(self, snapshot, number):
        checks = ["network", "requests", "--filter", f"n={number}"], ["errors"], ["console"]
        return self.click(snapshot, f"Saved {number}.", *checks)

    def click(self, snapshot, words, *checks):
        return self._batch(["click", f"@{ref_of_save(snapshot)}"], ["wait", "--text", words], *checks)

    def fill_in(self, snapshot, value, words):
        fills = [["fill", f"@{ref_of(snapshot, name)}", value] for name in FIELDS]
        self._batch(*fills, ["click", f"@{ref_of_save(snapshot)}"], ["wait", "--text", words])

    def find(self, words):
        return self._batch(["wait", "--text", words])

    def shell_command(self):
        return [self.binary, "snapshot"]

    def _batch(self, *commands):
        return self.say("agent_browser_batch", commands=commands, bail=True, omitCommand=True)


KINDS = (Reticle, Playwright, DevTools, AgentBrowser)


def install():
    npm_install(CACHE, PACKAGES, "--ignore-scripts")
    Path(AgentBrowser.binary).chmod(0o755)


def print_table(rounds):
    """Each round has, for each of KINDS, its figures by name."""
    print(f"| Work | {' | '.join(kind.name for kind in KINDS)} | Share of the best peer |\n|---|{'--:|' * 5}")
    for name in rounds[0][0]:
        figures = [
            statistics.median(results[index].get(name, math.inf) for results in rounds) for index in range(len(KINDS))
        ]
        cells = " | ".join("none" if figure == math.inf else f"{figure:,.0f}" for figure in figures)
        print(f"| {name} | {cells} | {figures[0] / min(figures[1:]):.2f} |", flush=True)


def quiet_environment():
    return {
        "CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS": "1",
        "AGENT_BROWSER_NO_VERSION_CHECK": "1",
        "AGENT_BROWSER_EXECUTABLE_PATH": chromium(),
        "AGENT_BROWSER_ARGS": ",".join(QUIET_CHROMIUM),
    }


def ref_of_save(snapshot):
    return re.search(r'button "Save".*?ref=(\w+)', snapshot, re.IGNORECASE).group(1)


def ref_of(snapshot, field):
    return re.search(rf'textbox "{field} ?".*?ref=(\w+)', snapshot).group(1)


def program(name):
    return str(CACHE / "node_modules" / ".bin" / name)


def chromium():
    return until(lambda: shutil.which("chromium") or shutil.which("google-chrome"), "Chromium on PATH", 0)
