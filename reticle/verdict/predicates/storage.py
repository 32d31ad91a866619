from typing import Any, Optional, Sequence
from urllib.parse import unquote

from reticle.base import record
from reticle.base.schema import Json, brief
from reticle.model.evidence import Evidence
from reticle.model.steps.claim import Answers
from reticle.model.verdict import NO, UNKNOWN, YES, Finding
from reticle.redact import MASK, is_secret_key, quote
from reticle.traffic.text import decoded
from reticle.verdict.claims.bases import PagePredicate
from reticle.verdict.claims.logic import negated, truth_of
from reticle.verdict.claims.values import expectation, satisfies

AREAS = ("local", "session", "cookie")


class StorageReading(record.Record):
    value: Optional[str] = None
    names: Sequence[str] = record.key(default=(), name="keys")
    denied: bool = False
    partial: bool = False  # HttpOnly cookies are missing from it.


class Storage(PagePredicate[StorageReading]):
    """This key is set, by default in local storage. A stored JSON string is compared by its value too."""

    kind = "storage"
    rests_with_page = False  # A cookie expires by itself.

    area: str = record.key(default="local", choices=AREAS)
    key: str = record.key(may_be_blank=False)
    equals: Any = record.key(default=record.UNSET, parse=expectation)
    absent: bool = False

    @property
    def is_negative(self) -> bool:
        return self.absent

    def question(self) -> Json:
        return {"area": self.area, "key": self.key}

    def read(self, answers: Answers) -> StorageReading:
        reading = StorageReading.load(answers.frames[0].sent)
        if self.area == "cookie":
            jar = answers.cookies()
            values = {cookie.name: cookie.value for cookie in jar or ()}
            whole = StorageReading(value=values.get(self.key), names=list(values)[:20])
            reading = reading.replace(partial=True) if jar is None else whole
        answers.notice(reading.value)
        return reading

    def check(self, reading: StorageReading, evidence: Evidence) -> Finding:
        is_cookie = self.area == "cookie"
        name = f"{'cookie' if is_cookie else self.area + ' storage key'} {brief(self.key)}"
        if reading.denied or (reading.value is None and reading.partial):
            advice = ", if it is HttpOnly; use --drive" if is_cookie else ""
            return Finding(UNKNOWN, f"{name} cannot be read from this page{advice}")
        if reading.value is None:
            among = "" if self.absent else f" among {brief(reading.names, 150)}"
            found = Finding(NO, f"no {name}{among}", by_absence=True)
        elif self.equals is record.UNSET:
            found = Finding(YES, f"{name} is set")
        else:
            spellings = [reading.value, *([unquote(reading.value)] if is_cookie else [])]
            meanings = [*spellings, *(value for is_json, value in map(decoded, spellings) if is_json)]
            shown = MASK if is_cookie or is_secret_key(self.key) else quote(reading.value)
            found = Finding(
                truth_of(any(satisfies(meaning, self.equals) for meaning in meanings)), f"{name} is {shown}"
            )
        return negated(found) if self.absent else found
