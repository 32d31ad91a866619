"""A claim and its evidence as JSON, so that the judge can be given them again with no browser.

A record is an object whose "$" names its type. An event is written once, and after that as "$event" with its number.
"""

import importlib
import pkgutil
from typing import Any, Callable, Dict, List, Mapping, Optional, Tuple

from reticle import model
from reticle.base.errors import ReticleError
from reticle.base.record import Record
from reticle.base.schema import Json
from reticle.model.event import Event, Message
from reticle.model.evidence import Evidence
from reticle.model.network.request import Request
from reticle.model.steps.claim import Claim
from reticle.model.trace import ServerWork
from reticle.traffic.payloads import payload_of, read_payload
from reticle.verdict import predicates
from reticle.verdict.claims.parsing import parse_claim

VERSION = 1
_DERIVED = ("payload",)  # Read again from the masked body.


def dump(claim: Optional[Claim], evidence: Evidence, mask: Callable[[Any], Any]) -> Json:
    """Return the saved form. `mask` is given each text, and each object of the app's own."""
    return {
        "version": VERSION,
        "claim": mask(claim.to_json()) if claim else None,
        "evidence": _Writer(mask).write(evidence),
    }


def load(saved: Json) -> Tuple[Optional[Claim], Evidence]:
    if saved.get("version") != VERSION:
        raise ReticleError("bad_file", f"the evidence is not of version {VERSION}, the one that this reticle reads.")
    try:
        return parse_claim(saved["claim"]) if saved["claim"] else None, _Reader().read(saved["evidence"])
    except (LookupError, TypeError) as error:
        raise ReticleError("bad_file", f"the evidence is damaged: {error!r}.") from None


def _find_types() -> Dict[str, type]:
    """Return the records that evidence may hold: those of `model`, and each predicate's reading."""
    packages: List[Any] = [model, predicates]
    names = [
        module.name
        for package in packages
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}.")
    ]
    members = [member for name in names for member in vars(importlib.import_module(name)).values()]
    records = [
        member
        for member in members
        if isinstance(member, type) and (issubclass(member, Record) or hasattr(member, "_fields"))
    ]
    return {record.__name__: record for record in records if not issubclass(record, Claim)}


_TYPES = _find_types()


class _Writer:
    def __init__(self, mask: Callable[[Any], Any]) -> None:
        self._mask = mask
        self._events: Dict[Event, int] = {}

    def write(self, value: Any) -> Any:
        if isinstance(value, Event):
            if value in self._events:
                return {"$event": self._events[value]}
            self._events[value] = len(self._events)
        if isinstance(value, Record) or hasattr(value, "_fields"):
            return self._record(value)
        if isinstance(value, (set, frozenset)):
            return {"$set": sorted(value)}
        if isinstance(value, Mapping):
            if all(isinstance(key, str) for key in value):
                return {"$data": self._mask(dict(value))}
            return {"$map": [[key, self.write(item)] for key, item in value.items()]}
        if isinstance(value, (list, tuple)):
            return [self.write(item) for item in value]
        return self._mask(value) if isinstance(value, str) else value

    def _record(self, record: Any) -> Json:
        """Return a record as JSON, without fields that have their defaults or that another layer's subclass adds."""
        kind = next(kind for kind in type(record).__mro__ if _TYPES.get(kind.__name__) is kind)
        if isinstance(record, Record):
            declared = {name for base in kind.__mro__ for name in getattr(base, "__annotations__", ())}
            fields = {name: value for name, value in vars(record).items() if name in declared and name not in _DERIVED}
            defaults = {name: getattr(kind, name) for name in fields if hasattr(kind, name)}
        else:
            fields, defaults = record._asdict(), record._field_defaults
        changed = {name: value for name, value in fields.items() if not _is_default(value, defaults, name)}
        return {"$": kind.__name__, **{name: self.write(value) for name, value in changed.items()}}


def _is_default(value: Any, defaults: Mapping[str, Any], name: str) -> bool:
    return name in defaults and (value == defaults[name] or (defaults[name] == () and value == []))


class _Reader:
    def __init__(self) -> None:
        self._events: List[Event] = []

    def read(self, value: Any) -> Any:
        if isinstance(value, list):
            return [self.read(item) for item in value]
        if not isinstance(value, dict):
            return value
        if "$" in value:
            return self._record(_TYPES[value["$"]], {name: item for name, item in value.items() if name != "$"})
        if "$event" in value:
            return self._events[value["$event"]]
        if "$set" in value:
            return frozenset(value["$set"])
        return {key: self.read(item) for key, item in value["$map"]} if "$map" in value else value["$data"]

    def _record(self, kind: type, fields: Json) -> Any:
        if not issubclass(kind, Event):
            return kind(**{name: self.read(item) for name, item in fields.items()})
        event = kind()
        self._events.append(event)
        vars(event).update({name: self.read(item) for name, item in fields.items()})
        if isinstance(event, Request) and event.is_write and event.sent:
            event.payload = read_payload(event.url, event.sent.text)
        elif isinstance(event, Message) and event.direction == "out":
            event.payload = read_payload("", event.text)
        elif isinstance(event, ServerWork):
            event.payload = payload_of(event.values)
        return event
