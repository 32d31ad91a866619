"""Puts an emulation into effect in one tab: by BiDi where the browser has the command, and by CDP where it does not."""

import contextlib
import functools
import itertools
from typing import Callable, Dict, NamedTuple, Optional, Sequence, Set, Tuple

from reticle.base.errors import ReticleError
from reticle.base.origin import origin_of
from reticle.base.schema import Json, brief, refuse
from reticle.browser.driven.connection import Connection
from reticle.browser.protocol.rpc import Refused
from reticle.model.steps.emulation import Emulation

_LACKING = ("unknown command", "unsupported operation")
_AUTHENTICATOR = {
    "protocol": "ctap2",
    "transport": "internal",
    "hasResidentKey": True,
    "hasUserVerification": True,
    "isUserVerified": True,
}

Call = Tuple[str, Json]


class _Override(NamedTuple):
    keys: Sequence[str]
    bidi: Call
    cdp: Call


def _overrides(wanted: Emulation, is_firefox: bool) -> Sequence[_Override]:
    media = {"prefers-color-scheme": wanted.color_scheme, "prefers-reduced-motion": wanted.reduced_motion}
    media = {name: value for name, value in media.items() if value}
    place = wanted.geolocation and {"accuracy": wanted.geolocation.accuracy, **wanted.geolocation.to_json()}
    # With no override at all, Chromium would ask an outside service where it is. Firefox is given none to ask.
    located = {"coordinates": place} if place or is_firefox else {"error": {"type": "positionUnavailable"}}
    unthrottled = {"latency": 0, "downloadThroughput": -1, "uploadThroughput": -1}
    return (
        _Override(
            ("colorScheme", "reducedMotion"),
            ("emulation.setMediaFeaturesOverride", {"features": media or None}),
            ("Emulation.setEmulatedMedia", {"features": [{"name": name, "value": media[name]} for name in media]}),
        ),
        _Override(
            ("locale",),
            ("emulation.setLocaleOverride", {"locale": wanted.locale}),
            ("Emulation.setLocaleOverride", {"locale": wanted.locale or ""}),
        ),
        _Override(
            ("timezone",),
            ("emulation.setTimezoneOverride", {"timezone": wanted.timezone}),
            ("Emulation.setTimezoneOverride", {"timezoneId": wanted.timezone or ""}),
        ),
        _Override(
            ("geolocation",),
            ("emulation.setGeolocationOverride", located),
            ("Emulation.setGeolocationOverride", place or {}),
        ),
        _Override(
            ("offline",),
            ("emulation.setNetworkConditions", {"networkConditions": {"type": "offline"} if wanted.offline else None}),
            ("Network.emulateNetworkConditions", {"offline": bool(wanted.offline), **unthrottled}),
        ),
        _Override(
            ("touch",),
            ("emulation.setTouchOverride", {"maxTouchPoints": 5 if wanted.touch else None}),
            ("Emulation.setTouchEmulationEnabled", {"enabled": bool(wanted.touch), "maxTouchPoints": 5}),
        ),
    )


class Emulator:
    def __init__(self, connection: Connection, context: str, user_context: str) -> None:
        self._connection = connection
        self._context = context
        self._user_context = user_context
        self._applied = Emulation()
        self._origins: Set[str] = set()  # BiDi sets a permission for one origin at a time.

    def apply(self, wanted: Emulation) -> None:
        """Put all of an emulation into effect, or none of it."""
        before = self._applied
        if wanted.offline:
            self._connection.translated_network.require("offline")
        try:
            self._change(before, wanted, lambda step: step())
        except ReticleError:
            self._change(wanted, before, _if_possible)
            raise
        self._applied = wanted

    def visit(self, url: str) -> None:
        """Grant the tab's permissions to the origin of a URL that it is about to show."""
        origin = origin_of(url)
        if origin and origin not in self._origins:
            self._origins.add(origin)
            with contextlib.suppress(ReticleError):  # Some are for secure origins only.
                self._permit(self._applied.permissions or {}, {origin})

    def withdraw_permissions(self) -> None:
        """Take back the permissions, which belong to the tab's cookie jar and may outlive the tab."""
        withdrawn = dict.fromkeys(self._applied.permissions or {}, "prompt")
        _if_possible(lambda: self._permit(withdrawn, self._origins))

    def _change(self, before: Emulation, wanted: Emulation, take: Callable[[Callable[[], None]], None]) -> None:
        had, wants = before.to_json(), wanted.to_json()
        for override in _overrides(wanted, self._connection.is_firefox):
            changed = [name for name in override.keys if had.get(name) != wants.get(name)]
            if changed:
                take(functools.partial(self._override, override, changed[0], wants.get(changed[0])))
        if before.permissions != wanted.permissions:
            states = {**dict.fromkeys(before.permissions or {}, "prompt"), **(wanted.permissions or {})}
            take(lambda: self._permit(states, self._origins or {"https://reticle.invalid"}))
        if before.passkey != wanted.passkey:
            take(lambda: self._set_authenticator(bool(wanted.passkey)))

    def _override(self, override: _Override, name: str, value: Optional[object]) -> None:
        method, params = override.bidi
        try:
            self._connection.rpc.call(method, {**params, "contexts": [self._context]})
        except Refused as refusal:
            if refusal.error == "invalid argument":
                raise refuse(f"the browser knows no {name} {brief(value)}. Nothing was changed.") from None
            if refusal.error not in _LACKING:
                raise
            self._by_cdp(name, *override.cdp)

    def _permit(self, states: Dict[str, str], origins: Set[str]) -> None:
        for name, origin in itertools.product(states, sorted(origins)):
            asked = {"descriptor": {"name": name}, "state": states[name], "origin": origin}
            try:
                self._connection.rpc.call("permissions.setPermission", {**asked, "userContext": self._user_context})
            except Refused as refusal:
                raise refuse(
                    f"the browser cannot set the permission {brief(name)} ({refusal.detail[:120]}). Use a name such "
                    "as notifications, geolocation, camera or clipboard-read. Nothing was changed."
                ) from None

    def _set_authenticator(self, is_wanted: bool) -> None:
        self._by_cdp("passkey", "WebAuthn.enable" if is_wanted else "WebAuthn.disable", {})
        if is_wanted:
            self._by_cdp("passkey", "WebAuthn.addVirtualAuthenticator", {"options": _AUTHENTICATOR})

    def _by_cdp(self, name: str, method: str, params: Json) -> None:
        if self._connection.is_firefox:
            raise ReticleError("unsupported", f"Firefox cannot emulate {name}. Use Chromium. Nothing was changed.")
        self._connection.through_cdp(self._context, method, params)


def _if_possible(step: Callable[[], None]) -> None:
    with contextlib.suppress(ReticleError):
        step()
