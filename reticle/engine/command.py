"""A command is a step that can be run. One class has its keys, runs it, and is what a flow stores."""

from typing import Callable, NamedTuple, Optional

from reticle.base.deadline import Deadline
from reticle.model.result import Result
from reticle.model.steps.step import Step
from reticle.page.input.aim import Aim
from reticle.page.page import Page


class Context(NamedTuple):
    page: Page
    deadline: Deadline
    # Told of an action's element once it is found and before it is touched, which is when a recording must name it.
    on_aim: Optional[Callable[[Aim], None]] = None


class Command(Step):
    def run(self, context: Context) -> Result:
        """Do it, as a call of its own. Only a claim is judged."""
        raise NotImplementedError

    def verify(self, context: Context) -> Result:
        """Do it as one of several steps, with nobody to read its result: what went wrong must be a verdict."""
        return self.run(context)
