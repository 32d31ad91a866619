"""One run of the command line, as a command's `run` receives it."""

import os
from typing import Any, Dict, Optional

from reticle import settings
from reticle.base.errors import ReticleError
from reticle.settings import Settings


class Invocation:
    def __init__(self, command: str, arguments: Dict[str, Any], mistake: Optional[ReticleError] = None) -> None:
        """Keep docopt's result. With a `mistake` in the command line, it holds only what could be made out."""
        self.command = command
        self.arguments = arguments
        self.mistake = mistake

    @property
    def flags(self) -> settings.Flags:
        """Return the options that were given, by the name of their setting."""
        given = {name: value for name, value in self.arguments.items() if name[:2] == "--" and value is not False}
        flags = {name[2:].replace("-", "_"): value for name, value in given.items()}
        if flags.get("coverage"):  # With verify it has a value, which is no setting.
            flags["coverage"] = True
        if flags.pop("no_trace", False):
            flags["trace"] = False
        return {**flags, "headless": False} if flags.get("headed") else flags

    def settings(self, editor_root: Optional[str] = None) -> Settings:
        if self.mistake is not None:
            raise self.mistake.with_traceback(None)
        return settings.load(self.flags, os.environ, editor_root)

    def port(self) -> int:
        return settings.load_port(self.flags, os.environ)
