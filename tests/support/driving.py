"""One browser behind a real `reticle mcp`, and short ways to write pages and claims."""

import itertools
import json
import re
import shutil
import subprocess

from tests.support.client import failed, text_of
from tests.support.sandbox import Sandbox
from tests.support.site import Site
from tests.support.waiting import until

GO = {"role": "button", "name": "Go"}
CLEAN = {"kind": "console", "level": "error", "absent": True}
QUIET_CHROMIUM = [
    "--no-sandbox",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]


def text(words, **more):
    return {"kind": "text", "contains": words, **more}


def net(url, **more):
    return {"kind": "net", "urlContains": url, **more}


def element(target, **more):
    return {"kind": "element", "query": target, **more}


def all_of(*claims):
    return {"kind": "allOf", "predicates": list(claims)}


def button(onclick="", html="", script=""):
    """A page with a Go button. Its scripts have say(text), post(url, body) and sleep(ms)."""
    return f"""<button id=go>Go</button><p id=out></p>{html}<script>
const say = (words) => {{ out.textContent = words }};
const post = (url, body) => fetch(url, {{ method: "POST", body }});
const sleep = (ms) => new Promise((wake) => setTimeout(wake, ms));
{script}
go.onclick = async (event) => {{ {onclick} }};
</script>"""


class Driver:
    """Calls tools by their short names: `driver.snapshot(mode="status")`."""

    def __init__(self, *flags, **env):
        self.sandbox, self.site = Sandbox(), Site({"/": "<h1>Start</h1>"})
        self.client = self.sandbox.mcp(*flags, **env)
        self.flags = flags
        self.head = ""
        self._numbers = itertools.count()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.sandbox.run("stop")
        self.sandbox.close()
        self.site.close()

    def __getattr__(self, name):
        return lambda **arguments: self.client.tool("reticle_" + name.rstrip("_"), arguments)

    def refusal(self, short_name, **arguments):
        return self.client.tool_error(f"reticle_{short_name}", arguments)["message"]

    def open(self, page, files=None):
        """Serve a page, in which OTHER stands for a second origin and THIRD for a third party, and go to it."""
        path = f"/page{next(self._numbers)}"
        for name, content in {path: page, **(files or {})}.items():
            content = content.replace("THIRD", self.site.third_url) if "THIRD" in content else content
            if name.endswith((".js", ".jsx")):  # Only a file of the project is given as a source.
                script = self.sandbox.project / name.lstrip("/").replace("@fs/", "")
                script.parent.mkdir(parents=True, exist_ok=True)
                script.write_text(content, encoding="utf-8")
            self.site.pages[name] = ("" if "." in name else self.head) + content.replace("OTHER", self.site.other_url)
        del self.site.hits[:]
        return self.navigate(url=self.site.url + path)

    def do(self, target, action="click", **args):
        return self.act(target=target, action=action, args=args)

    def prove(self, claim, target=GO, action="click", timeout_ms=10_000, **args):
        """Return the verdict, or {"verified": "error"} with the error's words."""
        call = {"target": target, "action": action, "args": args, "until": claim, "timeout_ms": timeout_ms}
        response = self.client.call("reticle_act_and_wait", call)
        return (
            {"verified": "error", "because": text_of(response)} if failed(response) else json.loads(text_of(response))
        )

    def ref(self, **target):
        return self.query(**target)["elements"][0]["ref"]

    def pair(self):
        """Open the site, with the script tag, in a browser that reticle knows nothing of."""
        self.sessions()
        self.head = re.search("<script.*</script>", self.sandbox.run("pair").stdout).group(0)
        self.site.pages["/"] = self.head + "<h1>Start</h1>"
        browser = self.sandbox.env.get("RETICLE_BROWSER_PATH") or shutil.which("chromium") or "google-chrome"
        flags = [
            "--headless",
            "--remote-debugging-port=0",
            f"--user-data-dir={self.sandbox.root / 'tab'}",
            *QUIET_CHROMIUM,
        ]
        silence = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        self.users_browser = subprocess.Popen([browser, *flags, self.site.url], env=self.sandbox.env, **silence)
        return until(lambda: self.sessions()["sessions"], "the tab")[0]
