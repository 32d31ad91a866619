"""Page through a long or virtual list until a target is rendered."""

from typing import List, Optional

from reticle.base.errors import ReticleError
from reticle.base.record import key
from reticle.engine.command import Command, Context
from reticle.model.result import Result
from reticle.model.screen.element import Element
from reticle.model.steps.target import Scope, Target, describe_scope, scope_key
from reticle.page.observe.observer import let_settle
from reticle.page.read.query import find, no_match


class Scrolled(Result):
    scrolls: int
    element: Element


class ScrollTo(Command):
    tool = "scroll_to"

    target: Target
    container: Optional[Scope] = scope_key()
    max_scrolls: int = key(default=100, name="maxScrolls")

    @property
    def targets(self) -> List[Target]:
        return [self.target, *([Target(scope=self.container)] if self.container else [])]

    def run(self, context: Context) -> Scrolled:
        """Scroll until the target is rendered. At the end of the list, start once more from the top."""
        page, deadline, name = context.page, context.deadline, self.target.describe()
        box = page.for_probe({"scope": self.container or None}).get("scope")
        scrolls, rewound = 0, False
        with page.turn():
            while True:
                element = next(iter(find(page, self.target, 1, deadline).elements), None)
                if element:
                    page.ask_about(page.refs.resolve(element.ref), "reveal", deadline)
                    return Scrolled(scrolls=scrolls, element=element)
                if scrolls >= self.max_scrolls or deadline.left < 5:
                    advice = "Call again to go on, or raise maxScrolls."
                    raise ReticleError("no_match", f"no {name} after {scrolls} scrolls. {advice}")
                if not page.ask("scrollPage", deadline, container=box, rewind=False):
                    if rewound or not page.ask("scrollPage", deadline, container=box, rewind=True):
                        lead = (
                            f"no {name} in {describe_scope(self.container) if box else 'the page'}, from top to bottom."
                        )
                        raise no_match(lead, self.target, find(page, self.target, 1, deadline, explain=True))
                    rewound = True
                scrolls += 1
                let_settle(page, deadline)
