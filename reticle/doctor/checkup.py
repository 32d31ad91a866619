"""The steps of a real call, one at a time. Each returns what it found, or raises a ReticleError that gives the fix.

The click is made in a lease, which shares the project's browser but none of its pages, cookies or storage.
"""

import contextlib
import json
import os
import platform
import re
import shutil
import subprocess
from typing import Any, Callable, Iterator, Optional, Tuple
from urllib.parse import urlsplit

from reticle import __version__, settings
from reticle.base.errors import ReticleError
from reticle.base.schema import Json
from reticle.browser.launch.programs import find_programs
from reticle.daemon.identity import token
from reticle.editors import entry, known
from reticle.editors.config import Config
from reticle.host import home
from reticle.link import presence, session, stopping
from reticle.link.one_call import call_once
from reticle.link.starter import Starter
from reticle.settings import Settings

Step = Tuple[str, Callable[[], str]]

_VERSION_SECONDS = 20
# Written into a blank page, as a Grid's node could not reach one that was served from here.
_BUILD_PAGE = """(() => {
  const button = document.body.appendChild(document.createElement("button"));
  button.textContent = "Check";
  button.onclick = (event) => event.isTrusted && setTimeout(() => document.body.append("Clicked"), 20);
  return navigator.userAgent;
})()"""
_CLICK = {
    "target": {"role": "button", "name": "Check"},
    "action": "click",
    "until": {"kind": "text", "contains": "Clicked"},
    "timeout_ms": 15000,
}


class Checkup:
    def __init__(self, load_settings: Callable[[], Settings]) -> None:
        self._load_settings = load_settings
        self._port_was_empty = False
        self._lease: Optional[str] = None

    def steps(self) -> Iterator[Step]:
        """Yield each step with its name. It must have been taken before the next is asked for."""
        yield "settings", self._read_settings
        yield "state", _state_folder
        yield "port", self._port
        yield "daemon", self._daemon
        if not self._settings.grid:
            yield "programs", self._programs
        yield "grid" if self._settings.grid else "browser", self._browser
        yield "click", self._click
        if self._app:
            yield "app", self._open_app
        yield "server", self._server
        yield "editors", lambda: _editors(self._settings.project)

    def close(self) -> None:
        """Give back the lease, and end a daemon that was started for this and that nobody else has come to use."""
        with contextlib.suppress(ReticleError):
            if self._lease:
                self._call("reticle_lease", action="release", sessionId=self._lease)
        with contextlib.suppress(ReticleError):
            status = presence.status_of(self._settings.port) if self._port_was_empty else None
            if status and not status["sessionCount"]:
                stopping.stop(self._settings.port)

    def _read_settings(self) -> str:
        loaded = self._load_settings()
        self._app = loaded.drive
        self._settings = loaded.opening_nothing()
        path, ignored = settings.file_in_use(loaded.project)
        unread = f", which cannot set {', '.join(map(json.dumps, ignored))}" if ignored else ""
        return f"project {loaded.project}" + (f", with {path}{unread}" if path else "")

    def _port(self) -> str:
        status = presence.status_of(self._settings.port)
        self._port_was_empty = status is None
        if status and presence.is_outdated(status):
            return f"{self._settings.port} is held by your daemon of the older version {status['version']}"
        return f"{self._settings.port} is {'free' if self._port_was_empty else 'held by your daemon'}"

    def _daemon(self) -> str:
        status = Starter().ensure(self._settings)
        if status["version"] != __version__:
            raise ReticleError("other_version", presence.describe_version(status))
        self._call("reticle_tools")
        return f"reticle {__version__} on Python {platform.python_version()} answers (pid {status['pid']})"

    def _programs(self) -> str:
        browser, driver, _ = find_programs(self._settings)
        return f"{browser or f'the {self._settings.browser} that its driver finds'}, with {driver} ({_version(driver)})"

    def _browser(self) -> str:
        self._lease = self._call("reticle_lease", action="acquire", url="about:blank")["sessionId"]
        agent = json.dumps(self._call("reticle_evaluate", expression=_BUILD_PAGE, sessionId=self._lease))
        product = (re.findall(r"(?:Chrome|Firefox|Edg)/[0-9]+", agent) or [self._settings.browser])[-1]
        place = f" at {urlsplit(self._settings.grid).netloc.rpartition('@')[2]}" if self._settings.grid else ""
        return f"{product.replace('/', ' ')} runs{place}, {'headless' if self._settings.headless else 'with a window'}"

    def _click(self) -> str:
        verdict = self._call("reticle_act_and_wait", sessionId=self._lease, **_CLICK)
        if verdict["verified"] != "yes":
            found = f"a click on a working button gave {verdict['verified']}: {verdict['because']}"
            raise ReticleError(
                "wrong_verdict", f"{found}. Update the browser and its driver, or try another --browser."
            )
        return f"verified yes: {verdict['because']}"

    def _open_app(self) -> str:
        page = self._call("reticle_navigate", url=self._app, sessionId=self._lease)
        status = page.get("status") or 0
        if status >= 500:
            raise ReticleError("app_failed", f"{page['url']} answers {status}. Look at your server's own log.")
        return f"{page['url']} opens" + (f" with status {status}" if status else "")

    def _server(self) -> str:
        """Return where the server's output is read from. Having none is no fault, as verdicts work without it."""
        output = self._call("reticle_server", limit=0)
        return (
            f"not seen: {output['note']}"
            if "note" in output
            else f"its output is read from {', '.join(output['from'])}"
        )

    def _call(self, tool: str, **arguments: Any) -> Json:
        return session.reply_of(call_once(self._settings, tool, arguments))


def _state_folder() -> str:
    folder = home.state_dir()
    token.read()
    chosen = home.preferred_state_dir()
    return folder + ("" if folder == chosen else f", as {chosen} is not yours alone to write")


def _version(driver: str) -> str:
    pipes: Json = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    try:
        ended = subprocess.run([driver, "--version"], timeout=_VERSION_SECONDS, check=False, errors="replace", **pipes)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise ReticleError("bad_driver", f"{driver} cannot be run: {error}.") from None
    printed = " ".join(ended.stdout.split())
    if ended.returncode:
        raise ReticleError("bad_driver", f"{driver} --version ended with status {ended.returncode}: {printed[-400:]}")
    return printed.partition(" (")[0][:60]


def _editors(project: str) -> str:
    found = []
    for editor in known.EDITORS:
        try:
            words = entry.command_line(editor, Config(editor.config_path(project)))
        except ReticleError as error:
            found.append(f"{editor.name}: {error.message}")
            continue
        if words and os.path.isabs(words[0]) and "$" not in words[0] and not shutil.which(words[0]):
            message = f"{editor.name} would start {words[0]}, which is gone. Run `reticle init --editor {editor.name}`."
            raise ReticleError("stale_entry", message)
        if words:
            is_ours = os.path.splitext(os.path.basename(words[0]))[0] == "reticle"
            found.append(editor.name + ("" if is_ours else f" (through {words[0]}; `reticle init` replaces that)"))
    return ", ".join(found) or "none has an entry for this project; `reticle init` makes them"
