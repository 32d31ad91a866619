"""Starts a tab logged in, from a storage state in Playwright's format."""

import json
import re
import time
from pathlib import Path
from typing import Any, List, Sequence, Type, TypeVar

from reticle.browser.driven import DrivenTab
from reticle.browser.protocol.rpc import Refused
from reticle.errors import ReticleError
from reticle.jsonfile import read_json
from reticle.model.cookie import Cookie
from reticle.model.mock import Mock
from reticle.record import Parser, Record, internal, key
from reticle.saving import FileKind
from reticle.schema import Json, Key, brief, convert, refuse

_SET_ITEM = "([key, value]) => { try { localStorage.setItem(key, value); return [] } catch { return [key] } }"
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
    databases: Sequence[Any] = key(default=(), name="indexedDB")

    def validate(self, where: str) -> None:
        if not re.fullmatch(r"https?://[^/\s]+/?", self.origin):
            raise refuse(f"{where} is not an http or https origin.")


class StorageState(Record):
    cookies: Sequence[Cookie] = key(default=(), parse=_each(Cookie, "cookie"))
    origins: Sequence[Origin] = key(default=(), parse=_each(Origin, "origin"))
    path: str = internal(default="")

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


FILE_KIND = FileKind("a storage state", _is_nothing_else, 0o600)


def restore(state: StorageState, tab: DrivenTab) -> List[str]:
    """Return a sentence for each kind of thing that could not be restored."""
    expired = [cookie for cookie in state.cookies if 0 < (cookie.expires or 0) < time.time()]
    for cookie in state.cookies:
        if not 0 < (cookie.expires or 0) < time.time():
            _set_cookie(cookie, tab, state.path)
    lost = {
        "cookies that have expired": [cookie.name for cookie in expired],
        "local storage that does not fit the browser's quota": _fill_storage(state, tab),
        "IndexedDB, which is not supported": [each.origin for each in state.origins if each.databases],
    }
    return [f"not restored from {state.path}: {what}, {brief(names, 300)}" for what, names in lost.items() if names]


def _fill_storage(state: StorageState, tab: DrivenTab) -> List[str]:
    """Return the keys that the browser refused."""
    origins, refused = [origin for origin in state.origins if origin.items], []
    if not origins:
        return []
    # Storage can be written only from a page of its origin. A blank one is served there, so the app does not run.
    tab.mock([Mock(url_contains="", body="<title></title>")])
    for origin in origins:
        tab.navigate(origin.origin.rstrip("/") + "/", 20)
        pairs = json.dumps([[item.name, item.value] for item in origin.items])
        outcome = tab.realms.run(tab.top, f"JSON.stringify({pairs}.flatMap({_SET_ITEM}))", 10)
        refused += json.loads(outcome.get("value", "[]"))
    tab.navigate("about:blank", 20)
    tab.mock([])
    return refused


def _set_cookie(cookie: Cookie, tab: DrivenTab, path: str) -> None:
    fields: Json = cookie.replace(expires=None, same_site=None).to_json()
    fields["value"] = {"type": "string", "value": cookie.value}
    # Browsers refuse SameSite=None on a cookie that is not secure, though Firefox and WebKit report their default so.
    if cookie.same_site and (cookie.same_site != "None" or cookie.secure):
        fields["sameSite"] = cookie.same_site.lower()
    if cookie.expires and cookie.expires > 0:
        fields["expiry"] = int(cookie.expires)
    partition = {"type": "storageKey", "userContext": tab.user_context}
    try:
        tab.command("storage.setCookie", {"cookie": fields, "partition": partition})
    except Refused:
        message = f"the browser refused the cookie {json.dumps(cookie.name)} in {path}. Correct or remove it."
        raise ReticleError("bad_file", message) from None
