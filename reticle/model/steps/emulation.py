"""What a page is told of the person's device, place and choices. A key that is None is the browser's own."""

from typing import Any, Dict, Optional

from reticle.base.record import Record, key
from reticle.base.schema import Key, convert

PASSKEY = "passkey"
_MOTIONS = ("reduce", "no-preference")
_STATES = Key("string", choices=("granted", "denied", "prompt"))


class Position(Record):
    may_be_placeholder = True

    latitude: float = key(least=-90, most=90)
    longitude: float = key(least=-180, most=180)
    accuracy: float = 1  # In metres.


def _motion(given: Any, where: str) -> Optional[str]:
    if isinstance(given, bool):
        return _MOTIONS[not given]
    return None if given is None else str(convert(given, Key("string", choices=_MOTIONS), where))


def _permissions(given: Dict[str, Any], where: str) -> Dict[str, str]:
    return {name: convert(state, _STATES, f'"{name}" of {where}') for name, state in given.items()}


class Emulation(Record):
    color_scheme: Optional[str] = key(default=None, name="colorScheme", choices=("light", "dark", "no-preference"))
    reduced_motion: Any = key(default=None, name="reducedMotion", doc="true or false.", parse=_motion)
    locale: Optional[str] = key(default=None, doc="Such as de-DE.", may_be_blank=False)
    timezone: Optional[str] = key(default=None, doc="Such as Asia/Tokyo.", may_be_blank=False)
    geolocation: Optional[Position] = key(default=None, doc="{latitude, longitude}. It grants the permission too.")
    permissions: Optional[Dict[str, str]] = key(
        default=None, doc='Such as {"notifications": "granted"}, or "denied".', parse=_permissions
    )
    offline: Optional[bool] = None
    touch: Optional[bool] = None
    passkey: Optional[bool] = key(default=None, doc="A virtual authenticator.")

    def with_changes(self, changes: "Emulation") -> "Emulation":
        """Return it with these changes. A switch that is turned off is as if it had never been set."""
        implied = {"geolocation": "granted"} if changes.geolocation else {}
        permissions = {**(self.permissions or {}), **implied, **(changes.permissions or {})}
        decided = {name: state for name, state in permissions.items() if state != "prompt"}
        merged = {**self.to_json(), **changes.to_json(), "permissions": decided}
        return Emulation.load({name: value for name, value in merged.items() if value})

    def answers(self, asked: str) -> bool:
        """Return whether it settles a prompt for this permission, or for a passkey."""
        return bool(self.passkey) if asked == PASSKEY else asked in (self.permissions or {})
