"""A predicate with `{"$from": READING}` in the place of one of its values."""

import math
import re
from typing import Any, List, Optional, Type, Union

from reticle.base.record import internal
from reticle.base.schema import Json, brief, refuse
from reticle.model.evidence import Evidence
from reticle.model.steps.claim import Answers, Claim, Predicate
from reticle.model.steps.target import Target
from reticle.model.steps.value_source import ResolvedValue, ValueSource
from reticle.model.verdict import UNKNOWN, Finding

# For each kind, the keys that may be read from data.
_KEYS = {"text": ("contains",), "element": ("count", "value"), "state": ("equals",)}


class DynamicPredicate(Predicate):
    template: Predicate = internal(default=Predicate())
    attribute: str = internal(default="")
    source: ValueSource = internal(default=ValueSource())

    @classmethod
    def take_from(cls, kind: Type[Claim], fields: Json, where: str) -> Optional["DynamicPredicate"]:
        """Put a stand-in in the place of a `$from` among the fields of a predicate."""
        keys = {name: key for key in _KEYS.get(kind.kind, ()) for name in (key, *kind.json_keys()[key].aliases)}
        names = [name for name in keys if isinstance(fields.get(name), dict) and "$from" in fields[name]]
        if not names:
            return None
        if len(names) > 1 or len(fields[names[0]]) > 1:
            raise refuse(f'{where} must have one "$from", with nothing beside it. Use an allOf for more.')
        source = ValueSource.parse(fields[names[0]]["$from"], f'"$from" in {where}')
        fields[names[0]] = 1
        return cls(attribute=keys[names[0]], source=source)

    @property
    def targets(self) -> List[Target]:
        return [
            target.replace(text=None) if self.attribute == "contains" else target for target in self.template.targets
        ]

    @property
    def is_negative(self) -> bool:
        return self.template.is_negative

    def question_for(self, resolved: ResolvedValue) -> Json:
        bound = self._bound(resolved)
        asked = {**(bound or self.template).question(), "kind": self.template.kind, "fleeting": False}
        number = _as_number(resolved.value) if self.attribute == "contains" else None
        return asked if number is None else {**asked, "kind": "number", "number": number}

    def read(self, answers: Answers) -> Any:
        reading = self.template.read(answers)
        return reading if self.attribute == "equals" else reading.replace(showed_earlier=False)

    def weigh(self, evidence: Evidence, affirmed: bool = True) -> Finding:
        resolved = evidence.data.get(self.number, ResolvedValue("", doubt="the page could not be read"))
        bound = self._bound(resolved)
        if bound is None:
            return Finding(
                UNKNOWN,
                resolved.doubt or f"{resolved.name} is {brief(resolved.value)}, which cannot be a {self.attribute}",
            )
        is_new = evidence.acted and evidence.data_before.get(self.number) != resolved
        found = bound.weigh(evidence._replace(before={}) if is_new else evidence, affirmed)
        size = f"has {resolved.length} items" if resolved.length is not None else f"is {brief(resolved.value)}"
        return found._replace(fact=f"{resolved.name} {size}, and {found.fact}", fresh=True if is_new else found.fresh)

    def _bound(self, resolved: ResolvedValue) -> Optional[Predicate]:
        """Return the predicate with the value in its place, or None if the value cannot stand there."""
        value = resolved.value
        if self.attribute == "count":
            value = _as_count(value) if resolved.length is None else resolved.length
        elif self.attribute != "equals":
            value = _as_text(value, may_be_blank=self.attribute == "value")
        is_usable = not resolved.doubt and (
            value is not None or (self.attribute == "equals" and resolved.length is None)
        )
        return self.template.replace(number=self.number, **{self.attribute: value}) if is_usable else None


def _as_count(value: Any) -> Optional[int]:
    number = _as_number(value)
    return int(number) if number is not None and number >= 0 and number == int(number) else None


def _as_text(value: Any, may_be_blank: bool) -> Optional[str]:
    if type(value) in (int, float):
        return f"{value:.15g}"
    return value if isinstance(value, str) and (may_be_blank or value.strip()) else None


def _as_number(value: Any) -> Union[int, float, None]:
    """Return the value as a finite number, or None. A string counts, as decimals often travel as strings."""
    if isinstance(value, str) and re.fullmatch(r"-?(0|[1-9]\d{0,14})(\.\d+)?", value):
        return float(value)
    return value if type(value) in (int, float) and math.isfinite(value) else None
