from typing import Any, List, Optional, Sequence

from reticle.base.record import Record, key
from reticle.base.schema import Json, brief
from reticle.model.evidence import Evidence
from reticle.model.steps.claim import Answers
from reticle.model.steps.target import Target
from reticle.model.verdict import NO, Finding
from reticle.verdict.claims.bases import PagePredicate
from reticle.verdict.claims.logic import truth_of
from reticle.verdict.claims.visibility import unseen


class AnimationReading(Record):
    count: int = 0
    completed: int = 0
    names: Sequence[str] = ()  # Of all that ran.


def _ref_or_target(given: Any, where: str) -> Target:
    return Target.parse({"ref": given} if isinstance(given, str) else given, where)


class Animation(PagePredicate[AnimationReading]):
    """Such an animation or transition has run since the last action. `target` is a target or a ref."""

    kind = "animation"
    is_about_time = True

    name: Optional[str] = None
    target: Optional[Target] = key(default=None, parse=_ref_or_target, type="any")
    completed: Optional[bool] = None

    @property
    def can_hold_before(self) -> bool:
        return False

    @property
    def targets(self) -> List[Target]:
        return [self.target] if self.target else []

    def question(self) -> Json:
        return {"name": self.name, "target": self.target}

    def read(self, answers: Answers) -> AnimationReading:
        frames = [AnimationReading.load(frame.sent) for frame in answers.frames if frame.is_visible]
        return AnimationReading(
            count=sum(frame.count for frame in frames),
            completed=sum(frame.completed for frame in frames),
            names=next((frame.names for frame in frames if frame.names), ()),
        )

    def check(self, reading: AnimationReading, evidence: Evidence) -> Finding:
        name = "animation" if self.name is None else f"animation {brief(self.name)}"
        if not reading.count:
            others = f"; these did: {', '.join(reading.names)}" if reading.names else ""
            return unseen(name, evidence) or Finding(NO, f"no {name} ran{others}", by_absence=True)
        done = reading.completed > 0
        fact = f"{name} {'completed' if done else 'has not completed'}"
        return Finding(truth_of(self.completed in (None, done)), fact, fresh=True)
