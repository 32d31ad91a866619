"""Reads a page's storage, and saves it as a storage state."""

from typing import Dict, List, Mapping, Optional

from reticle.base.deadline import Deadline
from reticle.base.errors import ReticleError
from reticle.base.origin import origin_of
from reticle.base.schema import shortened
from reticle.browser.driven.storage_state import Item, Origin, StorageState
from reticle.browser.driven.storage_state import restore as restore_in
from reticle.browser.driven.tab import DrivenTab
from reticle.page.page import Page
from reticle.redact import MASK

_VALUE_CHARACTERS = 2000


def read_storage(page: Page, area: str, key: Optional[str], deadline: Deadline) -> Dict[str, str]:
    """Return the entries of one area, masked. A cookie's value is never given."""
    jar = page.cookies() if area == "cookie" else None
    if jar is None:
        entries = page.ask("read", deadline, kind="storage", area=area).get("entries", {})
    else:
        entries = {cookie.name: "" for cookie in jar}
    return {
        name: MASK if area == "cookie" else shortened(page.redactor.value(value, name), _VALUE_CHARACTERS)
        for name, value in entries.items()
        if key in (None, name)
    }


def storage_state(page: Page, deadline: Deadline) -> StorageState:
    """Return the cookies, the local storage of the page's frames, and its own session storage and IndexedDB."""
    jar = page.channel.cookies()
    if jar is None:
        raise ReticleError(
            "needs_drive",
            "the user's own tab hides its HttpOnly cookies, so it cannot be saved. Start reticle mcp with --drive URL.",
        )
    answers = page.frames.survey("read", {"kind": "storage", "area": "local"}, deadline).answers
    stored = {origin_of(answer.url): answer.result.get("entries") for answer in answers}
    origins = {origin: Origin(origin=origin, items=_items(entries)) for origin, entries in stored.items() if entries}
    session, read = page.ask("sessionEntries", deadline), page.ask("readDatabases", deadline)
    if session["entries"] or read["databases"]:
        own = origins.get(session["origin"]) or Origin(origin=session["origin"])
        origins[own.origin] = own.replace(session_items=_items(dict(session["entries"])), databases=read["databases"])
    kept = [origin for name, origin in origins.items() if name.startswith("http")]
    return StorageState(cookies=jar, origins=kept, unread=read["unread"])


def _items(entries: Mapping[str, str]) -> List[Item]:
    return [Item(name=name, value=value) for name, value in entries.items()]


def restore(page: Page, state: StorageState) -> None:
    assert isinstance(page.channel, DrivenTab)
    restore_in(state, page.channel)
