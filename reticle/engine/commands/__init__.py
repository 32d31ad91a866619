"""One file for each command."""

from typing import Dict, Type

from reticle.engine.command import Command
from reticle.engine.commands.act import Act
from reticle.engine.commands.assertion import Assert
from reticle.engine.commands.clock import Clock
from reticle.engine.commands.emulate import Emulate
from reticle.engine.commands.mock import NetworkMock
from reticle.engine.commands.navigate import Navigate
from reticle.engine.commands.request import SendRequest
from reticle.engine.commands.scroll import ScrollTo
from reticle.engine.commands.viewport import Viewport

COMMANDS: Dict[str, Type[Command]] = {
    command.tool: command
    for command in (Act, Assert, SendRequest, Navigate, ScrollTo, Viewport, NetworkMock, Clock, Emulate)
}
