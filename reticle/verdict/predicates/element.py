from typing import Any, Dict, List, Optional, Sequence

from reticle.base.record import internal, key
from reticle.base.schema import Json, Key, brief, refuse
from reticle.compat import arguments
from reticle.model.evidence import Evidence
from reticle.model.screen.element import Element, describe_all
from reticle.model.steps.claim import Answers, FrameAnswer
from reticle.model.steps.target import PARTIAL_GRADE, Target, check_naming
from reticle.model.verdict import NO, UNKNOWN, YES, Finding
from reticle.redact import excerpt
from reticle.verdict.claims.logic import negated, truth_of
from reticle.verdict.claims.visibility import (
    ScreenPredicate,
    Shown,
    first,
    missing_scope,
    out_of_sight,
    unreadable_in,
    unseen,
)

STATES = (
    *("present", "visible", "hidden", "inViewport", "enabled"),
    *("disabled", "checked", "unchecked", "expanded", "focused", "usable"),
    *("selected", "pressed", "invalid"),
)
FLAT_KEYS = {**Target.json_keys(), "by": Key("string")}  # A target's keys may stand beside the predicate's own.


class ElementReading(Shown):
    grade: int = 0
    broken: str = ""  # Says which picture failed to load.
    loading: str = ""  # Says which one has yet to.
    cover: str = ""  # What keeps it from being usable.
    changed_ref: str = key(default="", name="changedRef")  # What a ref's element was when listed, and what it is.
    unflagged: bool = False  # It is invalid, but nothing has held that against it yet.
    examples: Sequence[Element] = internal(default=())
    near: Sequence[Element] = internal(default=())

    @classmethod
    def of(cls, frame: FrameAnswer) -> "ElementReading":
        described = {name: [frame.element(sent) for sent in frame.sent.get(name, ())] for name in ("examples", "near")}
        return cls.load(frame.sent).replace(**described)


class ElementPredicate(ScreenPredicate[ElementReading]):
    """An element that `query` names is in this state, by default visible. The query's keys may also be given flat."""

    kind = "element"

    query: Target = key(aliases=arguments.QUERY, required=False)
    state: str = key(default="visible", choices=STATES)
    value: Optional[str] = key(default=None, empty_counts=True)
    count: Optional[int] = None

    @classmethod
    def json_keys(cls, omit: Sequence[str] = ()) -> Dict[str, Key]:
        return {name: rules for name, rules in {**super().json_keys(), **FLAT_KEYS}.items() if name not in omit}

    @classmethod
    def parse(cls, given: Any, where: str, omit: Sequence[str] = ()) -> "ElementPredicate":
        fields = check_naming(given, cls.json_keys(omit), where)
        target_keys = [*FLAT_KEYS, "value"] if "by" in fields else [*FLAT_KEYS]
        flat = {name: fields.pop(name) for name in target_keys if name in fields}
        return cls.from_checked({**fields, "query": {**fields.get("query", {}), **flat}}, where)

    def validate(self, where: str) -> None:
        if self.absent and self.count:
            raise refuse(f'{where} has both "absent" and a "count". Keep one.')
        if self.state == "hidden" and not {"count", "absent", "value"} & set(vars(self)):
            # What was taken out of the page is as hidden as what was styled away.
            self.state, self.absent = "visible", True

    @property
    def targets(self) -> List[Target]:
        return [self.query]

    @property
    def is_negative(self) -> bool:
        return self.absent or self.count == 0

    @property
    def is_counted(self) -> bool:
        return self.count is not None

    @property
    def is_presence(self) -> bool:
        return not (self.absent or self.is_counted) and self.value is None and self.state in ("visible", "present")

    def question(self) -> Json:
        asked = {"target": self.query, "state": self.state, "value": self.value}
        return {**asked, "fleeting": self.is_presence, "counted": self.is_counted, "absent": self.is_negative}

    def narrowed(self, before: ElementReading) -> Json:
        """Return the lowest grade that may match, so that a partial name cannot replace an exact one that went away."""
        return {"floor": before.grade} if before.count else {}

    def read(self, answers: Answers) -> ElementReading:
        frames = [ElementReading.of(frame) for frame in answers.frames if frame.is_visible or self.state == "present"]
        grade = max(frame.grade for frame in frames)
        best = [frame for frame in frames if frame.grade == grade and not frame.scope_missing]
        return ElementReading(
            count=sum(frame.count for frame in (best if self.query.nth is None else best[:1])),
            scope_missing=not best,
            virtual=first([frame.virtual for frame in frames]),
            concealed="" if any(frame.count for frame in best) else first([frame.concealed for frame in best]),
            unreadable="" if grade else unreadable_in(frames),
            broken=excerpt(first([frame.broken for frame in best])),
            loading=excerpt(first([frame.loading for frame in best])),
            cover=first([frame.cover for frame in best]),
            changed_ref=first([frame.changed_ref for frame in frames]),
            unflagged=any(frame.unflagged for frame in best),
            grade=grade,
            examples=next((frame.examples for frame in frames if frame.examples), ()),
            near=next((frame.near for frame in frames if frame.near), ()),
        )

    def conclude(self, reading: ElementReading, earlier: Optional[str], evidence: Evidence, affirmed: bool) -> Finding:
        """Check the reading, and count a field that has just been flagged as newly invalid.

        An empty required field is invalid all along, but only a submit flags it.
        """
        before = evidence.before.get(self.number)
        was_flagged_now = before and before.unflagged and not reading.unflagged and not self.is_negative
        return super().conclude(reading, NO if was_flagged_now else earlier, evidence, affirmed)

    def check(self, reading: ElementReading, evidence: Evidence) -> Finding:
        if reading.scope_missing:
            return missing_scope(self.query.scope)
        name = self.query.describe()
        if reading.changed_ref:
            return Finding(UNKNOWN, f"{name} {reading.changed_ref}; claim by a target")
        is_enough = reading.count > (self.count or 0)
        doubt = None if is_enough else unseen(name, evidence, reading.virtual) or out_of_sight(name, reading)
        if doubt:
            return negated(doubt) if self.is_negative else doubt
        if reading.loading and not is_enough:
            return Finding(UNKNOWN, f"{name} is there, but {reading.loading}")
        if reading.broken and reading.count < (self.count or 1):
            return Finding(NO, f"{name} is there, but {reading.broken}", by_absence=True)
        return self._by_count(reading, name, is_enough)

    def _by_count(self, reading: ElementReading, name: str, is_enough: bool) -> Finding:
        """Return the finding where nothing is in doubt, so that the number of matches decides."""
        state = self.state + ("" if self.value is None else f" with value {brief(self.value)}")
        if self.count is not None:
            holds = reading.count == self.count
            fact = f"{reading.count} of {name} {state}" + ("" if holds else f", not {self.count}")
            return Finding(truth_of(holds), fact, by_absence=not is_enough)
        if reading.count:
            is_partial = reading.grade == PARTIAL_GRADE and reading.examples
            found = Finding(YES, f"{reading.examples[0].describe() if is_partial else name} is {state}")
        else:
            found = Finding(NO, f"no {name} is {state}" + ("" if self.absent else _instead(reading)), by_absence=True)
        return negated(found) if self.absent else found


def _instead(reading: ElementReading) -> str:
    if reading.cover:
        return f"; it is covered by {reading.cover}"
    if reading.examples:
        return f"; found: {describe_all(reading.examples[:3])}"
    return f"; near: {describe_all(reading.near[:3])}" if reading.near else ""
