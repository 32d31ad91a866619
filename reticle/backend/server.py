"""One project's server, as far as we can see it: its output, and its process if --app started that."""

from typing import Dict, Optional

from reticle.backend.logs.output import Output
from reticle.backend.process.started import StartedApp
from reticle.backend.traces.units import Units
from reticle.base.deadline import Deadline
from reticle.redact import Redactor, process_redactor
from reticle.settings import Settings


class AppServer:
    def __init__(self, units: Units) -> None:
        self.units = units
        # It learns what each page does, as a secret typed in one may be printed for all.
        self.redactor = Redactor(process_redactor())
        self.output = Output(self.redactor)
        self._started: Dict[str, StartedApp] = {}  # By command.

    def join(self, settings: Settings, url: Optional[str]) -> None:
        self.output.project = settings.project
        for secret in settings.secrets.values():
            self.redactor.learn(secret)
        for path, is_confined in ((settings.app_log, False), (settings.app_log_in_project, True)):
            if path:
                self.output.follow(path, is_confined)
        if settings.app and settings.app not in self._started:
            app = self._started[settings.app] = StartedApp(self.output)
            if not (url or "").startswith("http"):  # With no URL, there is no telling whether it runs.
                app.start(settings)

    def await_url(self, settings: Settings, url: str, deadline: Deadline) -> None:
        """Wait until the URL answers, if --app was given. The server is started if need be."""
        if settings.app in self._started and url.startswith("http"):
            self._started[settings.app].await_url(settings, url, deadline)

    def describe_death(self) -> Optional[str]:
        """Return what to tell the agent while a server that we started is dead."""
        return next(filter(None, (app.describe_death() for app in list(self._started.values()))), None)

    def close(self) -> None:
        for app in self._started.values():
            app.stop()
        self.output.close()
