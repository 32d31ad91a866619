"""A claim as the probe watches for it: the questions that each frame is asked, and what their answers come to."""

import functools
import itertools
import time
from typing import Any, Dict, List, Optional, Sequence

from reticle.base.deadline import Deadline
from reticle.base.schema import Json
from reticle.model.event import Event, Sighting
from reticle.model.steps.claim import Answers, Claim, FrameAnswer
from reticle.model.steps.value_source import ResolvedValue
from reticle.page.frames import Survey
from reticle.page.observe import data
from reticle.page.page import Page
from reticle.verdict.claims.dynamic import DynamicPredicate

_ids = itertools.count(int(time.time()))


class Watch:
    def __init__(self, page: Page, claim: Optional[Claim], seconds: float) -> None:
        """Work out the questions. The probe will watch for so many seconds, and the time that the claim adds."""
        self._page = page
        self.id = next(_ids)
        self.leaves = claim.leaves() if claim else []
        self.extra_seconds = max((leaf.extra_ms for leaf in self.leaves), default=0) / 1000
        self._seconds = seconds + self.extra_seconds
        self._questions = [page.for_probe({**leaf.question(), "kind": leaf.kind}) for leaf in self.leaves]
        scopes = [target.scope for leaf in self.leaves for target in leaf.targets if target.scope]
        self._scopes = [page.for_probe({"scope": scope})["scope"] for scope in scopes]
        # Each of these is by the number of a leaf.
        self.before: Dict[int, Any] = {}
        self.data: Dict[int, ResolvedValue] = {}
        self.data_before: Dict[int, ResolvedValue] = {}

    def survey(self, op: str, args: Json, deadline: Deadline) -> Survey:
        """Have every frame do one of the probe's operations on the claim."""
        running = [self.id, *self._page.waits]
        claim = {"id": self.id, "ms": 1000 * self._seconds, "running": running, "questions": self._questions}
        return self._page.frames.survey(op, {**args, "claim": claim}, deadline, self._scopes)

    def keep_as_before(self, survey: Survey) -> None:
        """Remember how things stood before an action, and narrow the questions by that."""
        self.before, self.data_before = self.readings(survey), self.data
        for leaf, question in zip(self.leaves, self._questions):
            question.update(leaf.narrowed(self.before[leaf.number]))

    def read_data(self, deadline: Deadline) -> None:
        """Read the app's data that the claim compares the screen with, and ask about those from now on."""
        self.data = self._current_data(deadline)
        for index, leaf in enumerate(self.leaves):
            if isinstance(leaf, DynamicPredicate):
                self._questions[index] = self._page.for_probe(leaf.question_for(self.data[leaf.number]))

    def has_data_changed(self, deadline: Deadline) -> bool:
        return bool(self.data) and self.data != self._current_data(deadline)

    def readings(self, survey: Survey) -> Dict[int, Any]:
        """Return each leaf's reading of the frames' answers."""
        page, readings = self._page, {}
        for index, leaf in enumerate(self.leaves if survey.answers else ()):
            frames = [
                FrameAnswer(
                    answer.result["readings"][index], answer.frame.visible, functools.partial(page.element, answer)
                )
                for answer in survey.answers
            ]
            readings[leaf.number] = leaf.read(Answers(frames, page.url, page.redactor.notice, page.cookies))
        return readings

    def sightings(self, events: Sequence[Event]) -> List[Sighting]:
        """Return the events which say that a part of this claim showed between two readings."""
        return [event for event in events if isinstance(event, Sighting) and event.watch == self.id]

    def _current_data(self, deadline: Deadline) -> Dict[int, ResolvedValue]:
        leaves = [leaf for leaf in self.leaves if isinstance(leaf, DynamicPredicate)]
        return {leaf.number: data.read(leaf.source, self._page, deadline) for leaf in leaves}
