"""Starts a tab logged in, from a storage state in Playwright's format."""

import json
import re
import time
from typing import Any, List, NamedTuple

from reticle.browser.driven import DrivenTab
from reticle.browser.protocol.rpc import Refused
from reticle.errors import ReticleError
from reticle.jsonfile import read_json
from reticle.schema import Json, Key, check, convert, refuse

_NAMED = {"name": Key("string", required=True), "value": Key("string", required=True)}
_COOKIE = {
    **_NAMED,
    "domain": Key("string", required=True),
    "path": Key("string"),
    "expires": Key("number", least=None),
    "httpOnly": Key("boolean"),
    "secure": Key("boolean"),
    "sameSite": Key("string", choices=("Strict", "Lax", "None")),
}
_LIST = Key("array", items="object")


class StorageState(NamedTuple):
    path: str
    cookies: List[Json]
    origins: List[Json]


def read(path: str) -> StorageState:
    state = read_json(path)
    try:
        if not isinstance(state, dict) or not {"cookies", "origins"} & set(state):
            raise refuse('it has neither "cookies" nor "origins".')
        cookies = [
            _known(each, _COOKIE, f"cookie {at}")
            for at, each in enumerate(convert(state.get("cookies", []), _LIST, '"cookies"'), 1)
        ]
        origins = [
            _origin(each, f"origin {at}")
            for at, each in enumerate(convert(state.get("origins", []), _LIST, '"origins"'), 1)
        ]
    except ReticleError as error:
        # The value that was refused may be a cookie's.
        cause = re.sub(r", not .*", ".", error.message)
        raise ReticleError(
            "bad_file", f"{path} is not a storage state: {cause} Save one with reticle_storage."
        ) from None
    return StorageState(path, cookies, origins)


def _known(given: Any, keys: Any, where: str) -> Json:
    """Newer versions of the format add keys that restoring can do without."""
    return check({key: value for key, value in given.items() if key in keys}, keys, where)


def _origin(given: Json, where: str) -> Json:
    origin = _known(given, {"origin": Key("string", required=True), "localStorage": _LIST}, where)
    if not re.fullmatch(r"https?://[^/\s]+/?", origin["origin"]):
        raise refuse(f"{where} is not an http or https origin.")
    items = [_known(item, _NAMED, f"an item of {where}") for item in origin.get("localStorage", [])]
    return {"origin": origin["origin"].rstrip("/"), "items": [[item["name"], item["value"]] for item in items]}


def restore(login: StorageState, tab: DrivenTab) -> None:
    for cookie in login.cookies:
        if not 0 < cookie.get("expires", -1) < time.time():
            _set_cookie(cookie, tab, login.path)
    origins = [origin for origin in login.origins if origin["items"]]
    if not origins:
        return
    # Storage can be written only from a page of its origin. A blank one is served in its place, so the app does not
    # run.
    tab.mock([{"urlContains": "", "body": "<title></title>"}])
    for origin in origins:
        tab.navigate(origin["origin"] + "/", 20)
        tab.realms.run(
            tab.top, f"for (const [key, value] of {json.dumps(origin['items'])}) localStorage.setItem(key, value)", 10
        )
    tab.navigate("about:blank", 20)
    tab.mock([])


def _set_cookie(cookie: Json, tab: DrivenTab, path: str) -> None:
    fields: Json = {key: cookie[key] for key in ("name", "domain", "path", "httpOnly", "secure") if key in cookie}
    fields["value"] = {"type": "string", "value": cookie["value"]}
    # Browsers refuse SameSite=None on a cookie that is not secure, though Firefox and WebKit report their default that
    # way.
    if cookie.get("sameSite", "None") != "None" or (cookie.get("secure") and "sameSite" in cookie):
        fields["sameSite"] = cookie["sameSite"].lower()
    if cookie.get("expires", -1) > 0:
        fields["expiry"] = int(cookie["expires"])
    try:
        tab.command(
            "storage.setCookie",
            {"cookie": fields, "partition": {"type": "storageKey", "userContext": tab.user_context}},
        )
    except Refused:
        raise ReticleError(
            "bad_file", f"the browser refused the cookie {json.dumps(cookie['name'])} in {path}. Correct or remove it."
        ) from None
