"""Starts a tab logged in, from a storage state in Playwright's format."""

import json
import re
import time
from pathlib import Path
from typing import Any, List, Sequence, Tuple, Type, TypeVar

from reticle.base.errors import ReticleError
from reticle.base.record import Parser, Record, internal, key
from reticle.base.schema import Json, Key, brief, convert, refuse
from reticle.browser.driven.tab import DrivenTab
from reticle.browser.probe import indexeddb_function
from reticle.browser.protocol.rpc import Refused
from reticle.files.jsonfile import read_json
from reticle.files.saving import FileKind
from reticle.model.network.cookie import Cookie
from reticle.model.steps.mock import Mock

_SET_ITEM = "([key, value]) => { try { AREA.setItem(key, value); return [] } catch { return [key] } }"
_R = TypeVar("_R", bound=Record)


def _tolerant(record: Type[_R], given: Any, where: str) -> _R:
    """Newer versions of the format add keys that restoring can do without."""
    fields, known = convert(given, Key("object"), where), record.json_keys()
    return record.parse({name: value for name, value in fields.items() if name in known}, where)


def _each(record: Type[Record], noun: str) -> Parser:
    return lambda items, _where: [_tolerant(record, item, f"{noun} {at}") for at, item in enumerate(items, 1)]


class Item(Record):
    name: str
    value: str


class Origin(Record):
    origin: str
    items: Sequence[Item] = key(default=(), name="localStorage", parse=_each(Item, "item"))
    session_items: Sequence[Item] = key(default=(), name="sessionStorage", parse=_each(Item, "item"))
    databases: Sequence[Json] = key(default=(), name="indexedDB", items="object")
    files: Sequence[Any] = key(default=(), name="opfs")

    def to_json(self) -> Json:
        """Playwright needs `localStorage`, even if it is empty."""
        return {"origin": self.origin, "localStorage": [], **super().to_json()}

    def validate(self, where: str) -> None:
        if not re.fullmatch(r"https?://[^/\s]+/?", self.origin):
            raise refuse(f"{where} is not an http or https origin.")


class StorageState(Record):
    cookies: Sequence[Cookie] = key(default=(), parse=_each(Cookie, "cookie"))
    origins: Sequence[Origin] = key(default=(), parse=_each(Origin, "origin"))
    passkeys: Sequence[Json] = key(default=(), name="credentials", items="object")
    path: str = internal(default="")
    unread: Sequence[str] = internal(default=())  # The IndexedDB databases that could not be put in it.

    def dump(self) -> bytes:
        return json.dumps({"cookies": [], "origins": [], **self.to_json()}, indent=2).encode() + b"\n"


def read(path: str) -> StorageState:
    state = read_json(path)
    try:
        if not isinstance(state, dict) or not {"cookies", "origins"} & set(state):
            raise refuse('it has neither "cookies" nor "origins".')
        return _tolerant(StorageState, state, "it").replace(path=path)
    except ReticleError as error:
        # The summary leaves out the value that was refused, which may be a cookie's.
        message = f"{path} is not a storage state: {error.summary} Save one with reticle_storage."
        raise ReticleError("bad_file", message) from None


def _is_nothing_else(path: Path) -> bool:
    return bool(read(str(path))) and set(read_json(path)) <= {"cookies", "origins"}


FILE_KIND = FileKind("a storage state", _is_nothing_else, 0o600, is_kept_out_of_git=True)


def restore(state: StorageState, tab: DrivenTab) -> List[str]:
    """Return a sentence for each kind of thing that could not be restored."""
    expired = [cookie for cookie in state.cookies if 0 < (cookie.expires or 0) < time.time()]
    for cookie in state.cookies:
        if not 0 < (cookie.expires or 0) < time.time():
            _set_cookie(cookie, tab, state.path)
    items, databases = _fill_storage(state, tab)
    lost = {
        "cookies that have expired": [cookie.name for cookie in expired],
        "local storage that does not fit the browser's quota": items,
        "IndexedDB databases that could not be written": databases,
        "an origin's private files, which are not supported": [
            origin.origin for origin in state.origins if origin.files
        ],
        "passkeys (credentials), which are not supported": [passkey.get("rpId") for passkey in state.passkeys],
    }
    return [f"not restored from {state.path}: {what}, {brief(names, 300)}" for what, names in lost.items() if names]


def _fill_storage(state: StorageState, tab: DrivenTab) -> Tuple[List[str], List[str]]:
    """Return the keys and the databases that the browser refused."""
    origins = [origin for origin in state.origins if origin.items or origin.session_items or origin.databases]
    items: List[str] = []
    databases: List[str] = []
    if not origins:
        return items, databases
    # Storage can be written only from a page of its origin. A blank one is served there, so the app does not run.
    tab.mock([Mock(url_contains="", body="<title></title>")])
    for origin in origins:
        tab.navigate(origin.origin.rstrip("/") + "/", 20)
        for area, stored in (("localStorage", origin.items), ("sessionStorage", origin.session_items)):
            pairs = json.dumps([[item.name, item.value] for item in stored])
            items += _run(tab, f"{pairs}.flatMap({_SET_ITEM.replace('AREA', area)})") if stored else []
        if origin.databases:
            databases += _run(tab, f"({indexeddb_function()})(JSON.parse({json.dumps(json.dumps(origin.databases))}))")
    tab.navigate("about:blank", 20)
    tab.mock([])
    return items, databases


def _run(tab: DrivenTab, expression: str) -> List[str]:
    outcome = tab.realms.run(tab.top, f"Promise.resolve({expression}).then(JSON.stringify)", 20)
    return list(json.loads(outcome.get("value", "[]")))


def _set_cookie(cookie: Cookie, tab: DrivenTab, path: str) -> None:
    # Browsers refuse SameSite=None on a cookie that is not secure, though Firefox and WebKit report their default so.
    same_site = None if cookie.same_site == "None" and not cookie.secure else cookie.same_site
    expires = int(cookie.expires) if cookie.expires and cookie.expires > 0 else None
    site, is_cross_site = cookie.top_level_site, cookie.is_cross_site is not False
    plain = cookie.replace(expires=expires, same_site=same_site, top_level_site=None, is_cross_site=None)
    try:
        if site and tab.cdp:  # BiDi cannot say that a partitioned cookie is a third party's.
            partition = {"topLevelSite": site, "hasCrossSiteAncestor": is_cross_site}
            tab.cdp.set_cookie(tab.top, {**plain.to_json(), "partitionKey": partition})
        else:
            under = {"sourceOrigin": site} if site and is_cross_site else {}
            where = {"type": "storageKey", "userContext": tab.user_context, **under}
            tab.command("storage.setCookie", {"cookie": _for_bidi(plain), "partition": where})
    except Refused:
        message = f"the browser refused the cookie {json.dumps(cookie.name)} in {path}. Correct or remove it."
        raise ReticleError("bad_file", message) from None


def _for_bidi(cookie: Cookie) -> Json:
    fields = cookie.replace(expires=None, same_site=cookie.same_site and cookie.same_site.lower()).to_json()
    expiry = {"expiry": cookie.expires} if cookie.expires else {}
    return {**fields, "value": {"type": "string", "value": cookie.value}, **expiry}
