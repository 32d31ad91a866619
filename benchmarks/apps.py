"""A click on Save and the text that follows, on MUI, Next, SvelteKit, NiceGUI and Django's admin, beside the peers.

Each app runs on its own dev server, and NiceGUI under `reticle run`. Name apps to run only those.
Needs npm and Chromium.
"""

import contextlib
import shutil
import statistics
import subprocess
import sys
import time
import urllib.request
from pathlib import Path

from benchmarks import _peers
from benchmarks._measure import npm_install, timed
from tests.support.ports import free_port
from tests.support.sandbox import RETICLE, Sandbox
from tests.support.waiting import until

CACHE = Path(__file__).resolve().parents[1] / ".cache" / "apps"
PACKAGES = (
    *("next@16.5.3", "react@19.3.1", "react-dom@19.3.1", "vite@8.4.6"),
    *("@mui/material@9.6.0", "@emotion/react@11.14.0", "@emotion/styled@11.14.1"),
    *("@sveltejs/kit@2.70.4", "@sveltejs/vite-plugin-svelte@7.4.0", "svelte@5.63.0"),
)
ROUNDS, CLICKS = 3, 9
VITE = ["node", str(CACHE / "node_modules/vite/bin/vite.js"), "--host", "127.0.0.1", "--port"]

COUNTER = """import { useEffect, useState } from "react";
export default function Page() {
  const [saves, setSaves] = useState(0), [ready, setReady] = useState(false);
  useEffect(() => setReady(true), []);
  const save = () => fetch("/api", { method: "POST" }).then((answer) => answer.ok && setSaves(saves + 1));
  return <><BUTTON onClick={save}>Save</BUTTON>{ready && <p>Saved {saves}.</p>}</>;
}"""
MUI = {
    "index.html": "<!doctype html><div id=root></div><script type=module src=/main.jsx></script>",
    "main.jsx": f"""import Button from "@mui/material/Button";
import {{ createRoot }} from "react-dom/client";
{COUNTER.replace("BUTTON", "Button")}
createRoot(root).render(<Page />);""",
    "vite.config.mjs": """const configureServer = (it) => void it.middlewares.use("/api", (_, out) => out.end("{}"));
export default { cacheDir: "node_modules/.vite", plugins: [{ name: "api", configureServer }] };""",
}
NEXT = {
    "app/layout.jsx": "export default function Layout({ children }) { return <html><body>{children}</body></html> }",
    "app/page.jsx": '"use client";\n' + COUNTER.replace("BUTTON", "button"),
    "app/api/route.js": "export const POST = () => Response.json({});",
    "next.config.mjs": 'export default { turbopack: { root: import.meta.dirname + "/.." } };',
}
SVELTEKIT = {
    "package.json": '{"type": "module"}',
    "svelte.config.js": "export default {};",
    "vite.config.js": 'import { sveltekit } from "@sveltejs/kit/vite"; export default { plugins: [sveltekit()] };',
    "src/app.html": "<!doctype html><head>%sveltekit.head%</head><body><div>%sveltekit.body%</div></body>",
    "src/routes/api/+server.js": "export const POST = () => Response.json({});",
    "src/routes/+page.svelte": """<script>let saves = $state(0), ready = $state(false); $effect(() => { ready = true });
const save = () => fetch("/api", { method: "POST" }).then((answer) => answer.ok && saves++)</script>
<button onclick={save}>Save</button>{#if ready}<p>Saved {saves}.</p>{/if}""",
}
NICEGUI = {
    "app.py": """import sys
from nicegui import ui

@ui.page("/")
def page():
    saves = []
    ui.button("Save", on_click=lambda: (saves.append(1), note.set_text(f"Saved {len(saves)}.")))
    note = ui.label("Saved 0.")

ui.run(host="127.0.0.1", port=int(sys.argv[1]), show=False, reload=False)"""
}
# A project as startproject makes it, in which every visitor is the administrator.
DJANGO_LOGIN = """
MIDDLEWARE.append("shop.settings.as_admin")
def as_admin(respond):
    def middleware(request):
        from django.contrib.auth.models import User
        request.user = User.objects.get_or_create(username="ada", is_staff=True, is_superuser=True)[0]
        return respond(request)
    return middleware
"""


def write(name, files):
    shutil.rmtree(str(CACHE / name), ignore_errors=True)
    for path, content in files.items():
        (CACHE / name / path).parent.mkdir(parents=True, exist_ok=True)
        (CACHE / name / path).write_text(content)
    return CACHE / name


def python_with(package):
    python = str(CACHE / "venv/bin/python")
    subprocess.run([sys.executable, "-m", "venv", str(CACHE / "venv")], check=True)
    subprocess.run([python, "-m", "pip", "-q", "install", package], check=True)
    return python


def on_node(name, files, command):
    npm_install(CACHE, PACKAGES)
    return write(name, files), command


def nicegui():
    return write("nicegui", NICEGUI), [*RETICLE, "run", "--", python_with("nicegui==4.2.0"), "app.py"]


def django():
    folder, python = write("django", {"README": ""}), python_with("django==5.2.20")
    subprocess.run([python, "-m", "django", "startproject", "shop", "."], cwd=str(folder), check=True)
    with (folder / "shop/settings.py").open("a") as settings:
        settings.write(DJANGO_LOGIN)
    subprocess.run([python, "manage.py", "migrate", "-v0"], cwd=str(folder), check=True)
    return folder, [python, "manage.py", "runserver", "--noreload"]


def serving(sandbox, folder, command):
    """Start a server, which ends with the sandbox, and return its URL. The port follows `command`."""
    port, quiet = free_port(), {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    env = {**sandbox.env, "NEXT_TELEMETRY_DISABLED": "1", "RETICLE_PROJECT": str(sandbox.project)}
    subprocess.Popen([*command, str(port)], cwd=str(folder), env=env, stdin=subprocess.PIPE, **quiet)
    until(lambda: answers(f"http://127.0.0.1:{port}"), "the dev server", 90)
    return f"http://127.0.0.1:{port}"


def answers(url):
    with contextlib.suppress(OSError):
        return urllib.request.urlopen(url).read()


def counting(server):
    server.visit("/")
    server.find("Saved 0.")
    page = server.look()
    time.sleep(1)  # The peers do not wait for a socket to open.
    return [timed(server.click, page, f"Saved {number}.")[0] for number in range(1, CLICKS + 1)]


def adding_groups(server):
    for _ in range(CLICKS):
        name = f"g{time.time():.6f}"
        server.visit(f"/admin/auth/group/add/?name={name}")
        yield timed(server.click, server.look(), "was added successfully")[0]


NEXT_DEV = ["node", str(CACHE / "node_modules/next/dist/bin/next"), "dev", "-H", "127.0.0.1", "-p"]
APPS = {
    "mui": (lambda: on_node("mui", MUI, VITE), counting),
    "next": (lambda: on_node("next", NEXT, NEXT_DEV), counting),
    "sveltekit": (lambda: on_node("sveltekit", SVELTEKIT, VITE), counting),
    "nicegui": (nicegui, counting),
    "django": (django, adding_groups),
}


def main(arguments):
    if set(arguments) - set(APPS):
        sys.exit(f"The apps are: {', '.join(APPS)}.")
    _peers.install()
    rounds = [[{} for _ in _peers.KINDS] for _ in range(ROUNDS)]
    for name in arguments or APPS:
        install, clicks = APPS[name]
        folder, command = install()
        with Sandbox() as shared:
            # A server under `reticle run` must share the client's sandbox. The others take long to start.
            is_traced = "run" in command
            url = None if is_traced else serving(shared, folder, command)
            for figures, kind in (pair for one_round in rounds for pair in zip(one_round, _peers.KINDS)):
                with Sandbox() as sandbox:
                    server = kind(sandbox, url or serving(sandbox, folder, command))
                    figures[f"{name}, ms"] = statistics.median(clicks(server))
    _peers.print_table(rounds)
    return 0
