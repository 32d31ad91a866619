"""A browser on a Selenium Grid.

Its sockets are dialled at the Grid's own address first, as a node often advertises one that only the Grid can reach.
"""

import base64
import uuid
from typing import List, Optional
from urllib.parse import unquote, urlsplit

import requests

from reticle.base.errors import ReticleError
from reticle.base.schema import Json
from reticle.browser.launch import versions, webdriver
from reticle.browser.launch.capabilities import capabilities
from reticle.browser.launch.host import Host
from reticle.browser.launch.protocols import Protocols, Sockets, dial
from reticle.redact import Redactor
from reticle.settings import Settings

_STATUS_SECONDS = 8


class GridHost(Host):
    is_remote = True

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self._url = str(settings.grid).rstrip("/")
        self._parts = urlsplit(self._url)
        self._address = self._parts.netloc.rpartition("@")[2]
        self._credentials = (
            (unquote(self._parts.username), unquote(self._parts.password or "")) if self._parts.username else None
        )
        self.download_folder = f"/tmp/reticle-downloads-{uuid.uuid4().hex}"
        self.name = f"the Grid at {self._parts.scheme}://{self._address}"

    def start(self) -> Protocols:
        if self.settings.profile:
            raise ReticleError(
                "bad_setting", "--profile is a folder on this machine, which a Grid cannot use. Use --storage-state."
            )
        wanted = capabilities(self.settings)
        self.waiting_for = (
            f"the request is waiting in the queue of {self.name}{_why_queued(self._slots(), wanted['browserName'])}"
        )
        try:
            session, granted = webdriver.new_session(self._url_for_selenium(), wanted)
        except webdriver.SessionRefused as reason:
            raise self._failure(
                "grid_refused", f"gave no session: {reason}. Check its nodes, and --browser or --capabilities."
            ) from None
        self.orphans.note(grid=self._url_for_selenium(), session=session)
        versions.check(self.settings.browser, granted)
        if not isinstance(granted.get("webSocketUrl"), str):
            raise self._failure(
                "no_bidi", "gave a session with no WebDriver BiDi. It takes Grid 4 with a current browser and driver."
            )
        headers = (
            [f"Authorization: Basic {base64.b64encode(':'.join(self._credentials).encode()).decode()}"]
            if self._credentials
            else []
        )
        cdp = granted.get("se:cdp") if self.settings.browser != "firefox" else None
        bidi = granted["webSocketUrl"]
        # The Grid's credentials are for its own address alone.
        advertised = [Sockets(bidi, cdp)] if bidi != self._at_grid(bidi) else []
        at_grid = Sockets(self._at_grid(bidi), cdp and self._at_grid(cdp), headers)
        return dial([at_grid, *advertised], self.name, self.settings.coverage)

    def free_slots(self) -> Optional[int]:
        slots, browser = self._slots(), capabilities(self.settings)["browserName"]
        idle = [slot.get("stereotype", {}).get("browserName") for slot in slots or () if not slot.get("session")]
        return None if slots is None else idle.count(browser)

    def _url_for_selenium(self) -> str:
        """Return the Grid's URL with its credentials unescaped where a URL can bear that: selenium sends them as is."""
        plain = ":".join(self._credentials or ())
        if not plain or set(plain) & set("/?#[]"):
            return self._url
        return f"{self._parts.scheme}://{plain}@{self._address}{self._parts.path}"

    def _at_grid(self, advertised: str) -> str:
        parts = urlsplit(advertised)
        return parts._replace(scheme="wss" if self._parts.scheme == "https" else "ws", netloc=self._address).geturl()

    def _slots(self) -> Optional[List[Json]]:
        """Return the Grid's slots, or None if it keeps them to itself, as cloud vendors do."""
        webdriver.keep_loopback_direct()
        try:
            response = requests.get(
                f"{self._parts.scheme}://{self._address}{self._parts.path}/status",
                auth=self._credentials,
                timeout=_STATUS_SECONDS,
            )
        except requests.exceptions.SSLError:
            raise self._failure(
                "grid_down",
                "has a certificate that is not trusted. Name its authority in SSL_CERT_FILE and REQUESTS_CA_BUNDLE.",
            ) from None
        except requests.RequestException:
            raise self._failure(
                "grid_down", "does not answer. Start it, or correct --grid or SELENIUM_REMOTE_URL."
            ) from None
        if response.status_code in (401, 403):
            raise self._failure(
                "grid_refused", f"answered {response.status_code}. Give it credentials as https://user:key@host."
            )
        try:
            return [slot for node in response.json()["value"]["nodes"] for slot in node["slots"]]
        except (ValueError, KeyError, TypeError):
            return None

    def _failure(self, code: str, what: str) -> ReticleError:
        redactor = Redactor()
        redactor.learn(self._credentials[1] if self._credentials else "")
        return ReticleError(code, f"{self.name} {redactor.text(what)}")


def _why_queued(slots: Optional[List[Json]], browser: str) -> str:
    if slots is None:
        return ""
    fitting = [slot for slot in slots if slot.get("stereotype", {}).get("browserName") == browser]
    if not fitting:
        return f", which has no node with {browser}"
    return (
        f", which is full: all {len(fitting)} {browser} slots are busy"
        if all(slot.get("session") for slot in fitting)
        else ""
    )
