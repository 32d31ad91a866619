"""Answers a tab's demands for basic authentication, which would otherwise wait at a dialog that nobody sees."""

from collections import deque
from typing import Deque, Optional, Sequence, Tuple

from reticle.base.schema import Json
from reticle.model.event import Challenge
from reticle.model.network.site import Site


class Logins:
    def __init__(self) -> None:
        self.credentials: Optional[str] = None  # user:password
        self.first_party: Sequence[str] = ()
        self.app = ""  # The first URL that the tab was sent to. A link to another site does not make that the app.
        self._tried: Deque[str] = deque(maxlen=100)

    def answer(self, request: Json) -> Tuple[Json, Optional[Challenge]]:
        """Return what to tell the browser, and the demand if it was not met."""
        which, url = request["request"], request["url"]
        if not Site(self.app or url, self.first_party).is_first_party(url):
            why = "foreign"
        elif not self.credentials:
            why = "missing"
        elif which in self._tried:
            why = "refused"
        else:
            self._tried.append(which)
            user, _, password = self.credentials.partition(":")
            given = {"type": "password", "username": user, "password": password}
            return {"request": which, "action": "provideCredentials", "credentials": given}, None
        return {"request": which, "action": "cancel"}, Challenge(url=url, why=why)
