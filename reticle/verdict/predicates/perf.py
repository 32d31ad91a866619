from typing import List, Optional, Type

from reticle.base.record import Record, key
from reticle.model.event import LayoutShift, LongTask, Measurement, Renders
from reticle.model.evidence import Evidence
from reticle.model.steps.claim import Answers
from reticle.model.verdict import NO, UNKNOWN, YES, Finding
from reticle.verdict.claims.bases import EventPredicate, require_a_key
from reticle.verdict.claims.logic import all_of

LONG_TASK_MS = 50


class Abilities(Record):
    sees_layout_shifts: bool = key(default=False, name="seesLayoutShifts")
    sees_renders: bool = key(default=False, name="seesRenders")


class Perf(EventPredicate):
    """Layout shift, the longest task and React's commits stayed within these limits."""

    kind = "perf"
    is_about_time = True

    max_layout_shift: Optional[float] = key(default=None, name="maxLayoutShift")
    max_task_ms: Optional[float] = key(default=None, name="maxTaskMs")
    max_renders: Optional[int] = key(default=None, name="maxRenders")

    def validate(self, where: str) -> None:
        require_a_key(self, where)

    def read(self, answers: Answers) -> Abilities:
        return Abilities.load(answers.frames[0].sent)

    def check(self, evidence: Evidence) -> Finding:
        def values(kind: Type[Measurement]) -> List[float]:
            return [measurement.value for measurement in evidence.window(evidence.of(kind), self.since)]

        can: Abilities = evidence.readings.get(self.number) or Abilities()
        here = "in this page or browser"
        shift, task = round(sum(values(LayoutShift)), 4), max(values(LongTask), default=0)
        is_long = (self.max_task_ms or 0) >= LONG_TASK_MS
        measures = [
            (LayoutShift.kind, "layout shift", shift, self.max_layout_shift, "" if can.sees_layout_shifts else here),
            (LongTask.kind, "longest task in ms", task, self.max_task_ms, "" if is_long else f"under {LONG_TASK_MS}"),
            (Renders.kind, "React commits", sum(values(Renders)), self.max_renders, "" if can.sees_renders else here),
        ]
        findings = []
        for kind, what, value, limit, unmeasured in measures:
            doubt = f"{what} cannot be measured {unmeasured}" if unmeasured else self.dropped(kind, evidence)
            if limit is not None and value > limit:
                findings.append(Finding(NO, f"{what}: {value}, over {limit}", certain=True))
            elif limit is not None:
                findings.append(Finding(UNKNOWN, doubt) if doubt else Finding(YES, f"{what}: {value or 'none'}"))
        return all_of(findings)._replace(by_absence=all(finding.truth == YES for finding in findings))
