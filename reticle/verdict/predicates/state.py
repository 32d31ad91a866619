from typing import Any, Optional, Sequence

from reticle.base.record import UNSET, Record, key
from reticle.base.schema import Json, brief
from reticle.model.evidence import Evidence
from reticle.model.steps.claim import Answers
from reticle.model.verdict import NO, UNKNOWN, YES, Finding
from reticle.redact import quote
from reticle.verdict.claims.bases import PagePredicate, require_a_key
from reticle.verdict.claims.logic import truth_of
from reticle.verdict.claims.values import expectation, is_comparison, path_steps, same, satisfies


class StoreReading(Record):
    store: Optional[str] = None  # None if no single store fits; `stores` then lists those that there are.
    stores: Sequence[str] = ()
    found: bool = False
    names: Sequence[str] = key(default=(), name="keys")  # Those where the path breaks off.
    value: Any = None
    length: Optional[int] = None
    cut: bool = False


class State(PagePredicate[StoreReading]):
    """A store has this value at this path. `equals` also takes `$gt`, `$gte`, `$lt`, `$lte`, `$contains`, `$length`."""

    kind = "state"

    store: Optional[str] = None
    path: Optional[str] = None
    equals: Any = key(default=UNSET, parse=expectation)
    unchanged: Optional[bool] = None

    def validate(self, where: str) -> None:
        require_a_key(self, where)

    @property
    def can_hold_before(self) -> bool:
        return self.unchanged is None

    def question(self) -> Json:
        return {"store": self.store, "steps": path_steps(self.path or "")}

    def read(self, answers: Answers) -> StoreReading:
        frames = [StoreReading.load(frame.sent) for frame in answers.frames if frame.is_visible]
        reading = next((frame for frame in frames if frame.store), frames[0])
        answers.notice(reading.value, *path_steps(self.path or ""))
        return reading

    def check(self, reading: StoreReading, evidence: Evidence) -> Finding:
        if reading.store is None:
            asked = f"no store is called {brief(self.store)}" if self.store else "no single store has that path"
            return Finding(UNKNOWN, f"{asked}; found: {', '.join(reading.stores) or 'none'}")
        name = ".".join([reading.store, *path_steps(self.path or "")])
        if self.unchanged is None:
            return self._value(name, reading)
        changed = self._change(name, evidence.before.get(self.number), reading)
        if changed.truth != YES or self.equals is UNSET:
            return changed
        return self._value(name, reading)._replace(fresh=changed.fresh)

    def _quote(self, reading: StoreReading, length: int = 80) -> str:
        return quote(reading.value, length, path_steps(self.path or ""))

    def _value(self, name: str, reading: StoreReading) -> Finding:
        if not reading.found:
            return Finding(NO, f"{name} is not set; there: {brief(reading.names, 150)}")
        by_length = isinstance(self.equals, dict) and set(self.equals) == {"$length"}
        holds = self.equals is UNSET or satisfies(reading.value, self.equals, reading.length)
        if reading.cut and self.equals is not UNSET and not by_length and not (holds and is_comparison(self.equals)):
            return _too_large(name)
        fact = f"{name} has length {reading.length}" if by_length else f"{name} is {self._quote(reading, 120)}"
        return Finding(truth_of(holds), fact)

    def _change(self, name: str, before: Optional[StoreReading], now: StoreReading) -> Finding:
        if before is None or before.store is None:
            advice = "claim it in reticle_act_and_wait"
            return Finding(UNKNOWN, f"{name} was not read before the action; {advice}", certain=True)
        if not now.found and not before.found:
            return Finding(UNKNOWN, f"{name} was not set before or after; there: {brief(now.names, 150)}")
        if not same([before.value, before.length], [now.value, now.length]):
            fact = f"{name} changed from {self._quote(before)} to {self._quote(now)}"
            return Finding(truth_of(not self.unchanged), fact, fresh=True)
        unchanged = Finding(truth_of(bool(self.unchanged)), f"{name} is unchanged", by_absence=True)
        return _too_large(name) if now.cut else unchanged


def _too_large(name: str) -> Finding:
    return Finding(UNKNOWN, f"{name} is too large to compare whole; give a longer path")
