"""`reticle verify` on 20 flows of Django's admin, beside the same steps in Playwright Test. Needs npm and Chromium.

Each flow adds a group, renames it and deletes it. Both commands are timed whole.
"""

import json
import statistics
import subprocess

from benchmarks import _peers, apps
from benchmarks._measure import npm_install, report, timed
from tests.flows.pantry import write_flow
from tests.support.driving import QUIET_CHROMIUM, text
from tests.support.sandbox import RETICLE, Sandbox

PLAYWRIGHT = "@playwright/test@1.66.1"
CACHE = apps.CACHE.with_name("playwright-test")
FLOWS, ROUNDS, WORKERS = 20, 3, (1, 2)
START = "/admin/auth/group/add/"
SPEC = """const { expect, test } = require("@playwright/test");
for (const [number, steps] of require("./steps.json").entries()) {
  test(`flow ${number}`, async ({ page }) => {
    await page.goto(process.env.START);
    for (const [role, name, value, words] of steps) {
      const target = page.locator("#content").getByRole(role, { name, exact: true });
      await (value ? target.fill(value) : target.click());
      if (words) await expect(page.getByText(words).first()).toBeVisible();
    }
  });
}"""


def steps_of(number):
    """Return each step's role and name, the text to fill in or None for a click, and the words that must follow."""
    name = f"Team {number:02}"
    return [
        ("textbox", "Name:", name, None),
        ("button", "Save", None, "was added successfully"),
        ("link", name, None, "Change group"),
        ("textbox", "Name:", f"{name} B", None),
        ("button", "Save", None, "was changed successfully"),
        ("link", f"{name} B", None, "Change group"),
        ("link", "Delete", None, "Are you sure"),
        ("button", "Yes, I\u2019m sure", None, "was deleted successfully"),
    ]


def as_flow_step(role, name, value, words):
    action = {"action": "fill", "args": {"value": value}} if value else {"action": "click"}
    return {
        "tool": "act",
        "target": {"role": role, "name": name, "scope": "#content"},
        **action,
        **({"until": text(words)} if words else {}),
    }


def write_playwright_project():
    npm_install(CACHE, [PLAYWRIGHT], "--ignore-scripts")
    launch = {"executablePath": _peers.chromium(), "args": QUIET_CHROMIUM}
    config = {"fullyParallel": True, "reporter": "dot", "use": {"launchOptions": launch}}
    (CACHE / "playwright.config.js").write_text(f"module.exports = {json.dumps(config)}")
    (CACHE / "steps.json").write_text(json.dumps([steps_of(number) for number in range(FLOWS)]))
    (CACHE / "admin.spec.js").write_text(SPEC)


def seconds_for(command, folder, env):
    ms, run = timed(subprocess.run, command, cwd=str(folder), env=env, stdout=subprocess.PIPE)
    assert run.returncode == 0, run.stdout.decode()
    return ms / 1000


def main(arguments):
    write_playwright_project()
    with Sandbox() as sandbox:
        url = apps.serving(sandbox, *apps.django())
        for number in range(FLOWS):
            steps = [as_flow_step(*step) for step in steps_of(number)]
            write_flow(sandbox.project, f"flow-{number}", *steps, startPath=START)
        for workers in WORKERS:
            ours = [*RETICLE, "verify", url, "--parallel", str(workers)], sandbox.project, sandbox.env
            playwright = [str(CACHE / "node_modules/.bin/playwright"), "test", "--workers", str(workers)]
            theirs = playwright, CACHE, {**sandbox.env, "START": url + START}
            rounds = [
                (seconds_for(*ours), seconds_for(*theirs)) for _ in range(int(arguments[0]) if arguments else ROUNDS)
            ]
            reticle, peer = map(statistics.median, zip(*rounds))
            report(
                f"{FLOWS} flows, {workers} at once: reticle, Playwright Test",
                f"{reticle:.1f} s, {peer:.1f} s ({reticle / peer:.2f})",
            )
    return 0
