"""Tell a page of another device, place or choice, until it is reset."""

from reticle.base.record import key
from reticle.base.schema import brief, refuse
from reticle.engine.command import Command, Context
from reticle.model.result import Result
from reticle.model.steps.emulation import Emulation
from reticle.page.observe.observer import let_settle


class Emulating(Result):
    emulating: Emulation


class Emulate(Command, Emulation):
    tool = "emulate"

    reset: bool = key(default=False, doc="Undo all of it first.")

    def run(self, context: Context) -> Emulating:
        page, deadline = context.page, context.deadline
        before = page.channel.emulation
        wanted = (Emulation() if self.reset else before).with_changes(self)
        if self.locale and not page.ask("knowsLocale", deadline, locale=self.locale):
            raise refuse(f"the browser knows no locale {brief(self.locale)}. Nothing was changed.")
        if wanted != before:
            with page.turn():
                page.channel.emulate(wanted)
                if wanted.passkey != before.passkey:
                    page.tell_every_document("allowPasskeys", wanted.passkey, deadline)
                page.ask("nextFrame", deadline)  # Media queries tell their listeners as a frame is drawn.
                let_settle(page, deadline)
        is_read_at_load = any(
            getattr(wanted, setting) != getattr(before, setting) for setting in ("locale", "timezone", "touch")
        )
        return Emulating(emulating=wanted, notes=["an app may notice only after a reload"] if is_read_at_load else [])
