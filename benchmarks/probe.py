"""What the probe costs a busy React page. Needs npm and Chromium.

The busy page runs in a plain Chromium, by turns with the probe and without it, and times a fixed amount of work.
Then it is profiled, which a machine's changing speed disturbs far less.
"""

import shutil
import statistics
import subprocess
from pathlib import Path

from benchmarks._bare import BareBrowser
from benchmarks._measure import npm_install, report
from reticle.browser.probe import probe_function
from tests.support.driving import QUIET_CHROMIUM
from tests.support.sandbox import Sandbox
from tests.support.site import Site
from tests.support.waiting import until

PACKAGES = ("esbuild@0.28.2", "react@19.3.1", "react-dom@19.3.1")
CACHE = Path(__file__).resolve().parents[1] / ".cache" / "probe"
ROUNDS, PROFILED_LOADS = 50, 10

# 200 rows render 60 times, as fast as React can. Each render sets a timer and asks for a frame; every tenth fetches.
BUSY = """import { useEffect, useState } from "react";
import { createRoot } from "react-dom/client";
const Row = ({ n, tick }) => <li>Row {n}: <b>{(n * tick) % 97}</b></li>;
const query = new URLSearchParams(location.search);
let start;
function Board() {
  const [tick, setTick] = useState(0);
  useEffect(() => {
    start ??= performance.now();
    const timer = setTimeout(() => {}, 50), frame = requestAnimationFrame(() => {});
    if (tick % 10 == 0) fetch("/api/poll").then((response) => response.json());
    if (tick < 60) scheduler.postTask(() => setTick(tick + 1));
    else {
      const ms = performance.now() - start, round = +query.get("round") + 1;
      const next = query.has("round") ? `/${["without", "hooked", "with"][round % 3]}?round=${round}` : "/with";
      fetch(`/api/time?page=${location.pathname}&ms=${ms}`).then(() => location.replace(next));
    }
    return () => (clearTimeout(timer), cancelAnimationFrame(frame));
  }, [tick]);
  return <ul>{Array.from({ length: 200 }, (_, n) => <Row key={n} n={n} tick={tick} />)}</ul>;
}
createRoot(root).render(<Board />);"""
# React does more bookkeeping when it finds this hook. The probe brings one, as does a dev server with Fast Refresh.
HOOK = (
    "<script>__REACT_DEVTOOLS_GLOBAL_HOOK__ = {supportsFiber: true, inject: () => 1, onCommitFiberRoot() {}}</script>"
)
PAGE = "<div id=root></div><script src=/app.js></script>"


def bundled(source):
    """A development build, as an agent would be testing."""
    command = [
        str(CACHE / "node_modules/.bin/esbuild"),
        "--bundle",
        "--loader=jsx",
        "--jsx=automatic",
        '--define:process.env.NODE_ENV="development"',
    ]
    return subprocess.run(
        command, input=source.encode(), stdout=subprocess.PIPE, cwd=str(CACHE), check=True
    ).stdout.decode()


def busy_pages():
    return {
        "/app.js": bundled(BUSY),
        "/probe.js": f"({probe_function()})(() => {{}})",
        "/without": PAGE,
        "/hooked": HOOK + PAGE,
        "/with": f"<script src=/probe.js></script>{PAGE}",
    }


def time_rounds(pages):
    with Site(pages) as site, Sandbox() as sandbox:
        flags = [
            "--headless",
            "--remote-debugging-port=0",
            f"--user-data-dir={sandbox.root / 'profile'}",
            *QUIET_CHROMIUM,
        ]
        browser = shutil.which("chromium") or "google-chrome"
        subprocess.Popen([browser, *flags, f"{site.url}/without?round=0"], env=sandbox.env, stderr=subprocess.DEVNULL)
        until(lambda: len(site.hits_on("/api/time")) >= 3 * ROUNDS + 3, "the rounds", 600)
        runs = [hit.query for hit in site.hits_on("/api/time")[3:]]
    ms = {page: [float(run["ms"]) for run in runs if run["page"] == page] for page in ("/without", "/hooked", "/with")}
    for page, name in (("/without", "bare"), ("/hooked", "with React's hook alone")):
        # A machine's speed drifts, so each round is compared only with itself.
        costs = sorted(ours / theirs - 1 for ours, theirs in zip(ms["/with"], ms[page]))
        low, high = costs[len(costs) // 4], costs[-1 - len(costs) // 4]
        report(
            f"Against the page {name}",
            f"{statistics.median(costs):+.1%} (quartiles {low:+.1%} and {high:+.1%})",
        )


def profile(pages):
    """A built-in's time counts for its caller, even where the probe only passes a call on."""
    with Site(pages) as site, BareBrowser(f"{site.url}/with") as browser:
        until(lambda: site.hits_on("/api/time"), "the first load")
        browser.call("Profiler.enable")
        browser.call("Profiler.start")
        until(lambda: len(site.hits_on("/api/time")) > PROFILED_LOADS, "the loads", 300)
        nodes = {node["id"]: node for node in browser.call("Profiler.stop")["profile"]["nodes"]}

    def samples(node, script):
        script = node["callFrame"]["url"] or script
        if node["callFrame"]["functionName"] != "(idle)":
            yield script, node["hitCount"]
        for child in node.get("children", ()):
            yield from samples(nodes[child], script)

    busy = list(samples(nodes[1], ""))
    share = sum(count for script, count in busy if script.endswith("probe.js")) / sum(count for _, count in busy)
    report("The probe's own share of the page's busy time", f"{share:.1%}")


def main(_arguments):
    npm_install(CACHE, PACKAGES)
    pages = busy_pages()
    time_rounds(pages)
    profile(pages)
    return 0
