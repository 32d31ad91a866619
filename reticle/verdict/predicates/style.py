import re
from typing import Any, List, Optional, Sequence

from reticle.base.record import Record, key
from reticle.base.schema import Json, brief, refuse
from reticle.compat import arguments
from reticle.model.evidence import Evidence
from reticle.model.steps.claim import Answers
from reticle.model.steps.target import Target
from reticle.model.verdict import NO, UNKNOWN, YES, Finding
from reticle.verdict.claims.bases import PagePredicate
from reticle.verdict.claims.values import expectation, satisfies
from reticle.verdict.claims.visibility import missing_scope, unseen


def _number_in(value: Any) -> Optional[float]:
    found = re.fullmatch(r"(-?\d+(?:\.\d+)?)(?:px|s|%|deg)?", str(value))
    return float(found.group(1)) if found else None


def _expected(given: Any, where: str) -> Any:
    if isinstance(given, dict) and given and set(given) <= {"$gt", "$gte", "$lt", "$lte", "$contains"}:
        numbers = {name: _number_in(operand) for name, operand in given.items() if name != "$contains"}
        return expectation({**given, **{name: number for name, number in numbers.items() if number is not None}}, where)
    if type(given) not in (str, int, float):
        raise refuse(f"{where} must be a CSS value, or an object with $gt, $gte, $lt, $lte or $contains.")
    return str(given).strip()


class _Value(Record):
    text: str
    is_same: bool = key(default=False, name="isSame")


class StyleReading(Record):
    values: Sequence[_Value] = ()
    scope_missing: bool = key(default=False, name="scopeMissing")
    is_unknown: bool = key(default=False, name="isUnknown")


class Style(PagePredicate[StyleReading]):
    """All that `query` names has this computed value. Colours compare as colours; lengths take `$gt` and its kin."""

    kind = "style"

    query: Target = key(aliases=arguments.QUERY)
    name: str = key(name="property", may_be_blank=False)
    equals: Any = key(parse=_expected, aliases=arguments.STYLE_EQUALS)

    def validate(self, where: str) -> None:
        if not self.name.startswith("--"):
            self.name = re.sub(r"(?<=[a-z])(?=[A-Z])", "-", self.name).lower()

    @property
    def targets(self) -> List[Target]:
        return [self.query]

    def question(self) -> Json:
        return {
            "target": self.query,
            "property": self.name,
            "expected": self.equals if isinstance(self.equals, str) else None,
        }

    def read(self, answers: Answers) -> StyleReading:
        frames = [StyleReading.load(frame.sent) for frame in answers.frames if frame.is_visible]
        return StyleReading(
            values=[value for frame in frames for value in frame.values],
            scope_missing=all(frame.scope_missing for frame in frames),
            is_unknown=any(frame.is_unknown for frame in frames),
        )

    def check(self, reading: StyleReading, evidence: Evidence) -> Finding:
        name = self.query.describe()
        if reading.scope_missing:
            return missing_scope(self.query.scope)
        if reading.is_unknown:
            return Finding(UNKNOWN, f"the browser knows no CSS property {brief(self.name)}", certain=True)
        if not reading.values:
            return unseen(name, evidence) or Finding(NO, f"there is no {name}", by_absence=True)
        wrong = next((value for value in reading.values if not self._fits(value)), None)
        which = f"one of the {len(reading.values)} of {name}" if wrong and reading.values[1:] else name
        fact = f"{which} has {self.name}: {(wrong or reading.values[0]).text}"
        return Finding(NO, f"{fact}, not {brief(self.equals)}") if wrong else Finding(YES, fact)

    def _fits(self, value: _Value) -> bool:
        if isinstance(self.equals, str):
            return value.is_same
        return satisfies(value.text if "$contains" in self.equals else _number_in(value.text), self.equals)
