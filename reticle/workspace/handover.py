"""Putting a page back to normal for whoever drives it next."""

from typing import List

from reticle.base.deadline import Deadline
from reticle.base.errors import ReticleError
from reticle.engine.command import Command, Context
from reticle.engine.commands.clock import Clock
from reticle.engine.commands.emulate import Emulate
from reticle.engine.commands.mock import NetworkMock
from reticle.page.page import Page

_HANDOVER_SECONDS = 10


def undoing_commands(page: Page) -> List[Command]:
    """Return the commands that take the page's mocks, clock and emulation off."""
    commands = (NetworkMock(mocks=[]), Clock(reset=True), Emulate(reset=True))
    return [command for command in commands if command.tool in page.caveats()]


def hand_over(page: Page) -> None:
    """Leave nothing of the page's last editor but what it shows. A page that resists is closed."""
    try:
        for command in undoing_commands(page):
            command.run(Context(page, Deadline(_HANDOVER_SECONDS)))
        if page.first_size:
            page.channel.resize(*page.first_size)
    except ReticleError:
        page.channel.close()
    page.late.clear()
    page.snapshots.clear()
    page.actor = None
    if page.window.is_action:
        page.open(page.next_window(is_action=False))
