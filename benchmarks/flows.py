"""Flows: 100 replays of one, a replay beside a Playwright script, and 16 at once, locally and through a Grid.

Name parts to run only those: steady, playwright, parallel, grid. Exits 1 if any replay did not pass.
"""

import json
import os
import shutil
import statistics
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

from benchmarks._measure import timed
from tests.flows.pantry import click, shows, write_flow
from tests.support.grid import Grid
from tests.support.sandbox import RETICLE, Sandbox
from tests.support.site import Site

PLAYWRIGHT = "playwright-core@1.66.1"
CACHE = Path(__file__).resolve().parents[1] / ".cache" / "playwright"
REPLAYS, WARM_ROUNDS, COLD_ROUNDS, FLOWS, PARALLEL, DELAY_MS = 100, 20, 7, 16, 8, 300
BUTTONS = ("Add", "Save", "Send")
PAGE = """<label>Name <input></label> <label>City <input></label> <p id=out></p> <script src=/app.js></script>"""
SCRIPT = """for (const name of BUTTONS) {
  const button = document.body.appendChild(document.createElement("button"));
  button.textContent = name;
  button.onclick = async () => {
    await fetch(`/api/${name}`, {method: "POST"});
    await fetch("/api/list");
    out.textContent = `${name} done`;
  };
}""".replace("BUTTONS", json.dumps(BUTTONS))
# Each line of stdin asks for one run in a fresh context.
PEER = """const [url, executablePath, buttons] = process.argv.slice(1);
(async () => {
  const browser = await require("playwright-core").chromium.launch({executablePath});
  for await (const _ of require("readline").createInterface({input: process.stdin})) {
    const context = await browser.newContext(), page = await context.newPage();
    await page.goto(url);
    await page.getByLabel("Name").fill("Ada");
    await page.getByLabel("City").fill("Turin");
    for (const name of JSON.parse(buttons)) {
      const posted = page.waitForResponse((each) => each.url().includes(`/api/${name}`) && each.status() == 200);
      await page.getByRole("button", {name}).click();
      await posted;
      await page.getByText(`${name} done`).waitFor();
    }
    await context.close();
    console.log("passed");
  }
  await browser.close();
})();"""


class SlowSite(Site):
    def respond(self, hit):
        time.sleep(DELAY_MS / 1000)
        return super().respond(hit)


def five_steps():
    fields = {"Name": "Ada", "City": "Turin"}
    steps = [
        {"tool": "act", "action": "fill", "target": {"label": key}, "args": {"value": fields[key]}} for key in fields
    ]
    for name in BUTTONS:
        parts = [{"kind": "net", "urlContains": f"/api/{name}", "status": 200}, shows(f"{name} done")]
        steps.append(click({"role": "button", "name": name}, {"kind": "allOf", "predicates": parts}, timeout_ms=20000))
    return steps


def report(name, figure):
    print(f"{name:52}{figure}  (load {os.getloadavg()[0]:.1f})", flush=True)


def seconds_for(work):
    return timed(work)[0] / 1000


def verify(box, site, *flags):
    command = [*RETICLE, "verify", site.url, *flags]
    run = subprocess.run(command, env=box.env, cwd=str(box.project), stdout=subprocess.PIPE, check=False)
    if run.returncode:
        sys.exit(run.stdout.decode())


def replay(editor, site):
    return editor.tool("reticle_flow_replay", flowName="flow-0", url=site.url)["verified"]


def steady(box, site):
    editor = box.mcp()
    verdicts = Counter(replay(editor, site) for _ in range(REPLAYS))
    report(f"{REPLAYS} replays of one flow", dict(verdicts))
    if set(verdicts) != {"yes"}:
        sys.exit(1)


def side_by_side(name, rounds, ours, theirs):
    times = [(seconds_for(ours), seconds_for(theirs)) for _ in range(rounds + 1)][1:]
    figures = [f"{1000 * statistics.median(column):.0f} ms (best {1000 * min(column):.0f})" for column in zip(*times)]
    report(f"5 steps, {name}, median of {rounds}", "reticle {}, Playwright {}".format(*figures))


def playwright(box, site):
    if not (CACHE / "node_modules" / "playwright-core").exists():
        flags = ["--prefix", str(CACHE), "--ignore-scripts", "--no-audit", "--no-fund", "--no-update-notifier"]
        subprocess.run(["npm", "install", *flags, PLAYWRIGHT], stdout=sys.stderr, check=True)
    browser = os.environ.get("RETICLE_BROWSER_PATH") or shutil.which("chromium") or shutil.which("google-chrome")
    command = ["node", "-e", PEER, site.url, browser, json.dumps(BUTTONS)]
    options = {"cwd": str(CACHE), "env": box.env, "stdout": subprocess.PIPE}

    def whole_script():
        subprocess.run(command, input=b"\n", check=True, **options)

    side_by_side("whole command", COLD_ROUNDS, lambda: verify(box, site, "flow-0"), whole_script)
    editor = box.mcp()
    with subprocess.Popen(command, stdin=subprocess.PIPE, bufsize=0, **options) as peer:

        def ours():
            assert replay(editor, site) == "yes"

        def theirs():
            peer.stdin.write(b"\n")
            assert peer.stdout.readline() == b"passed\n"

        side_by_side("browser running", WARM_ROUNDS, ours, theirs)


def parallel(box, site, *flags):
    one, many = (seconds_for(lambda n=n: verify(box, site, "--parallel", str(n), *flags)) for n in (1, PARALLEL))
    name = f"{FLOWS} flows, {DELAY_MS} ms a request" + ", two-node Grid" * bool(flags)
    report(name, f"{one:.1f} s one by one, {many:.1f} s with --parallel {PARALLEL}: {one / many:.2f} times sooner")


def grid(box, site):
    with Grid(hub=True, slots=PARALLEL // 2) as hub:
        parallel(box, site, "--grid", hub.url)
        report("slots still busy", hub.busy_slots())


PARTS = {
    "steady": (steady, Site),
    "playwright": (playwright, Site),
    "parallel": (parallel, SlowSite),
    "grid": (grid, SlowSite),
}


def main(arguments):
    if set(arguments) - set(PARTS):
        sys.exit(__doc__)
    for measure, server in (PARTS[name] for name in arguments or PARTS):
        with Sandbox() as box, server({"/": PAGE, "/app.js": SCRIPT}) as site:
            for number in range(FLOWS):
                write_flow(box.project, f"flow-{number}", *five_steps())
            measure(box, site)
    return 0
