"""Takes steps in a row. A sequence and a replay both go through here, so the same steps get the same verdict."""

from typing import Optional

from reticle.engine.command import Command, Context
from reticle.engine.commands.act import Act
from reticle.engine.commands.assertion import Assert
from reticle.model.result import Result


def take(command: Command, context: Context, following: Optional[Command] = None) -> Result:
    """`following` is the next step, if it is on the same page and its claim reaches back to this one."""
    if isinstance(command, Act) and command.claim is None and isinstance(following, Assert):
        # That claim answers for this action's own work, and may expect a failure in it.
        return command.run(context)
    return command.verify(context)
