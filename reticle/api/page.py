"""A page of one's own: a lease in the daemon, with its own cookies and storage."""

import contextlib
import json
from typing import Any, Dict, Mapping, Optional, Tuple

from reticle.api.actions import Actions, File
from reticle.api.arguments import as_json
from reticle.api.claim import Claim
from reticle.api.client import Client
from reticle.api.fault import AppFault, late_fault
from reticle.api.verdict import Verdict
from reticle.base.errors import ReticleError
from reticle.base.schema import Json, refuse
from reticle.base.terminal import printable_lines


class Page(Actions):
    """Made by `connect`. It ends with its `with` block, with `close`, or with this process."""

    def __init__(self, client: Client, session_id: str, owns_client: bool = True) -> None:
        self._client = client
        self._owns_client = owns_client
        self._users: Dict[str, Page] = {}
        self.session_id = session_id
        self._is_drained = True

    def __enter__(self) -> "Page":  # noqa: PYI034
        return self

    def __exit__(self, error_type: object, *_: object) -> None:
        if error_type is None:
            self.close()
        else:
            self._release()

    def goto(self, url: str) -> Json:
        """Open a URL, or a path on the same site. The reply has its `status` and any errors at load."""
        return self.call("navigate", url=url)

    def user(self, name: str, url: Optional[str] = None) -> "Page":
        """Return that user's page, with cookies and storage of its own. It opens on first use, and ends with this."""
        if name not in self._users:
            acquired = self._client.call("lease", {"action": "acquire", "name": name, "url": url or self._client.url})
            self._users[name] = Page(self._client, acquired["sessionId"], owns_client=False)
        return self._users[name]

    def request(
        self,
        method: str,
        url: str,
        *,
        json: Any = None,
        form: Optional[Mapping[str, Any]] = None,
        until: Optional[Claim] = None,
        timeout_ms: Optional[int] = None,
    ) -> Verdict:
        """Send a request to the app's own site, with the page's cookies and CSRF token."""
        body = {} if json is None else {"json": json}
        return Verdict(
            self.call("request", body, method=method, url=url, form=form, until=until, timeout_ms=timeout_ms)
        )

    def expect(self, claim: Claim, *, timeout_ms: Optional[int] = None, since: Optional[int] = None) -> Verdict:
        """Wait for a claim to hold, with no action. With a `timeout_ms` of 0, judge it now."""
        return Verdict(self.call("wait_for", predicate=claim, timeout_ms=timeout_ms, since=since))

    def call(self, tool: str, arguments: Optional[Mapping[str, Any]] = None, **more: Any) -> Json:
        """Call any tool, with or without `reticle_`, and return its reply. Arguments are spelt as the tool's are."""
        if not isinstance(arguments, (Mapping, type(None))):
            raise refuse(f"the arguments of {tool} must be a dict, or keywords.")
        self._is_drained = False
        try:
            reply = self._client.call(tool, {**(arguments or {}), **more}, self.session_id)
        except ReticleError as error:
            raise ReticleError(error.code, printable_lines(error.message)) from None
        if reply.get("late"):
            raise late_fault(reply["late"])
        return reply

    def drain(self) -> None:
        """Run the timers that actions left behind and wait for their writes. Raises AppFault if one goes wrong."""
        for user in self._users.values():
            user.drain()
        try:
            if not self._is_drained:
                self.call("drain")
        except AppFault:
            raise
        except ReticleError:
            pass  # A page that has gone has no work left.
        finally:
            self._is_drained = True

    def close(self) -> None:
        """Drain the page, and end it."""
        try:
            self.drain()
        finally:
            self._release()

    def _release(self) -> None:
        with contextlib.ExitStack() as ending:
            if self._owns_client:  # The connection takes its users' leases with it.
                ending.callback(self._client.close)
            with contextlib.suppress(ReticleError):
                self.call("lease", action="release")


def connect(
    url: Optional[str] = None,
    *,
    project: Optional[File] = None,
    port: Optional[int] = None,
    browser: Optional[str] = None,
    headless: Optional[bool] = None,
    viewport: Optional[Tuple[int, int]] = None,
    storage_state: Optional[File] = None,
    grid: Optional[str] = None,
    capabilities: Optional[Mapping[str, Any]] = None,
    insecure: Optional[bool] = None,
    strict: Optional[bool] = None,
    coverage: Optional[bool] = None,
) -> Page:
    """Open `url` in a fresh page of the project's daemon, which is started if need be.

    A setting that is not given comes from its RETICLE_ variable, else from .reticle.json. `url` is the setting `drive`.
    """
    flags = {
        "drive": url,
        "port": port,
        "browser": browser,
        "headless": headless,
        "viewport": as_json(viewport),
        "grid": grid,
        "insecure": insecure,
        "strict": strict,
        "coverage": coverage,
        "project": None if project is None else str(as_json(project)),
        "storage_state": None if storage_state is None else str(as_json(storage_state)),
        "capabilities": None if capabilities is None else json.dumps(as_json(capabilities), default=str),
    }
    client = Client(flags)
    try:
        return Page(client, client.call("lease", {"action": "acquire", "url": client.url})["sessionId"])
    except BaseException:
        client.close()
        raise
