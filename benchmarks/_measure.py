"""What the browser benchmarks share: their pages, one proved click, and ways to time and weigh."""

import contextlib
import json
import statistics
import subprocess
import time

import psutil

from tests.support.driving import CLEAN, all_of, net, text

ORDER = """<h1>Order</h1><label>Name <input></label><button id=save>Save</button><p id=note></p><script>
let saves = 0;
save.onclick = async () => {
  const response = await fetch(`/api/save?n=${++saves}`, {method: "POST"});
  await response.json();
  note.textContent = `Saved ${saves}.`;
};</script>"""
SAVE = {"role": "button", "name": "Save"}


def table(rows):
    return (
        "<table>" + "".join(f"<tr><td>Order {n}<td>Paid<td><a href=#{n}>Open {n}</a>" for n in range(rows)) + "</table>"
    )


FIELDS = [f"Field {letter}" for letter in "ABCDEFGHIJ"]
FORM = "".join(f"<p><label>{name} <input></label>" for name in FIELDS) + ORDER


def modules(count):
    """Return a page that imports this many files, as a dev server sends them, and the files."""
    files = {f"/module{number}.js": f"export const number = {number}" for number in range(count)}
    imports = "".join(f'import "{path}";' for path in files)
    return f'<p id=note></p><script type=module>{imports} note.textContent = "All " + "loaded"</script>', files


def prove_click(client, number, **more):
    """Click Save on ORDER for the `number`th time, and return the reply's text."""
    claim = all_of(net("/api/save", status=200, count=1), text(f"Saved {number}."), CLEAN)
    verdict = client.tool("reticle_act_and_wait", more, target=SAVE, action="click", until=claim)
    assert verdict["verified"] == "yes", verdict
    return json.dumps(verdict, separators=(",", ":"))


def npm_install(folder, packages, *flags):
    folder.mkdir(parents=True, exist_ok=True)
    quiet = ["--silent", "--no-audit", "--no-fund", "--no-update-notifier"]
    subprocess.run(["npm", "install", "--prefix", str(folder), *quiet, *flags, *packages], check=True)


def timed(work, *arguments, **keywords):
    """Return milliseconds, and the result."""
    start = time.perf_counter()
    result = work(*arguments, **keywords)
    return (time.perf_counter() - start) * 1000, result


def median_ms(work, times):
    """`work` is given the number of its run, from 1."""
    return statistics.median(timed(work, number)[0] for number in range(1, times + 1))


def megabytes(*processes):
    total = 0
    for process in processes:
        with contextlib.suppress(psutil.Error):
            total += process.memory_info().rss
    return total / 2**20


def report(name, figure):
    print(f"{name:60}{figure}", flush=True)
