"""Starts a tab logged in, from a storage state in Playwright's format."""

import json
import re
import time
from typing import Any, Sequence, Type, TypeVar

from reticle.browser.driven import DrivenTab
from reticle.browser.protocol.rpc import Refused
from reticle.errors import ReticleError
from reticle.jsonfile import read_json
from reticle.model.cookie import Cookie
from reticle.model.mock import Mock
from reticle.record import Parser, Record, internal, key
from reticle.schema import Json, Key, convert, refuse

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


def restore(state: StorageState, tab: DrivenTab) -> None:
    for cookie in state.cookies:
        if not 0 < (cookie.expires or 0) < time.time():
            _set_cookie(cookie, tab, state.path)
    origins = [origin for origin in state.origins if origin.items]
    if not origins:
        return
    # Storage can be written only from a page of its origin. A blank one is served there, so the app does not run.
    tab.mock([Mock(url_contains="", body="<title></title>")])
    for origin in origins:
        tab.navigate(origin.origin.rstrip("/") + "/", 20)
        pairs = json.dumps([[item.name, item.value] for item in origin.items])
        tab.realms.run(tab.top, f"for (const [key, value] of {pairs}) localStorage.setItem(key, value)", 10)
    tab.navigate("about:blank", 20)
    tab.mock([])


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
