"""Set the size of a page."""

from reticle.base.record import key
from reticle.engine.command import Command, Context
from reticle.model.result import Result

MAX_SIDE = 10_000


class Size(Result):
    width: int
    height: int


class Viewport(Command):
    tool = "viewport"

    width: int = key(least=1, most=MAX_SIDE)
    height: int = key(least=1, most=MAX_SIDE)

    def run(self, context: Context) -> Size:
        page = context.page
        before = page.about(context.deadline)
        page.channel.resize(self.width, self.height)
        page.first_size = page.first_size or (before.width, before.height)
        about = page.about(context.deadline)
        return Size(width=about.width, height=about.height)
