from typing import List, Optional

from reticle.base.record import key
from reticle.base.schema import Json, brief
from reticle.compat import arguments
from reticle.model.evidence import Evidence
from reticle.model.steps.claim import Answers
from reticle.model.steps.target import Scope, Target, scope_key
from reticle.model.verdict import NO, YES, Finding
from reticle.verdict.claims.logic import negated
from reticle.verdict.claims.visibility import (
    ScreenPredicate,
    Shown,
    first,
    missing_scope,
    out_of_sight,
    unreadable_in,
    unseen,
)


class TextReading(Shown):
    near: str = ""
    hidden_match: bool = key(default=False, name="hiddenMatch")


class Text(ScreenPredicate[TextReading]):
    """These words show. They may span inline tags, and their case counts."""

    kind = "text"

    contains: str = key(aliases=arguments.TEXT_CONTAINS, may_be_blank=False)
    scope: Optional[Scope] = scope_key()
    visible: bool = True

    @property
    def targets(self) -> List[Target]:
        return [Target(text=self.contains, scope=self.scope)]

    def question(self) -> Json:
        return {"contains": self.contains, "scope": self.scope, "visible": self.visible, "fleeting": self.is_presence}

    def read(self, answers: Answers) -> TextReading:
        frames = [TextReading.load(frame.sent) for frame in answers.frames if frame.is_visible or not self.visible]
        return TextReading(
            count=sum(frame.count for frame in frames),
            scope_missing=all(frame.scope_missing for frame in frames),
            virtual=first([frame.virtual for frame in frames]),
            concealed="" if any(frame.count for frame in frames) else first([frame.concealed for frame in frames]),
            unreadable=unreadable_in(frames),
            showed_earlier=any(frame.showed_earlier for frame in frames),
            near=first([frame.near for frame in frames]),
            hidden_match=any(frame.hidden_match for frame in frames)
            and not any(frame.count and not frame.hidden_match for frame in frames),
        )

    def check(self, reading: TextReading, evidence: Evidence) -> Finding:
        if reading.scope_missing:
            return missing_scope(self.scope)
        words = brief(self.contains)
        if reading.count:
            found = Finding(YES, f"{words} {'is there, hidden' if reading.hidden_match else 'shows'}")
        else:
            hint = f"; nearest: {brief(reading.near, 130)}" if reading.near and not self.absent else ""
            fact = f"{words} is there but hidden" if reading.hidden_match else f"{words} does not show{hint}"
            doubt = unseen(words, evidence, reading.virtual) or out_of_sight(words, reading)
            found = doubt or Finding(NO, fact, by_absence=True)
        return negated(found) if self.absent else found
