"""Set the rules by which a page's requests are answered in the server's place."""

from typing import Optional, Sequence

from reticle.base.errors import ReticleError
from reticle.base.record import key
from reticle.base.schema import refuse
from reticle.engine.command import Command, Context
from reticle.model.result import Result
from reticle.model.steps.mock import Mock

MAX_MOCKS = 100


class MockCount(Result):
    mocks: int


class NetworkMock(Command):
    tool = "network_mock"

    mocks: Optional[Sequence[Mock]] = key(
        default=None,
        empty_counts=True,
        doc="Each {urlContains, method, requestContains, times, status, body, contentType, delayMs, abort}.",
    )
    clear: bool = False

    def validate(self, where: str) -> None:
        if len(self.mocks or ()) > MAX_MOCKS:
            raise refuse(f"there are {len(self.mocks or ())} mocks, and the most is {MAX_MOCKS}.")
        if self.clear:
            self.mocks, self.clear = self.mocks or [], False

    def run(self, context: Context) -> MockCount:
        page = context.page
        has_worker = bool(self.mocks) and page.ask("hasServiceWorker", context.deadline)
        if has_worker and page.channel.real_input and not page.channel.mocks_pass_workers:
            raise ReticleError("unsupported", "Firefox cannot mock a page that has a service worker. Use Chromium.")
        if self.mocks is not None:
            page.channel.mock(self.mocks)
        notes = ["requests go past the page's service worker while mocks are on"] if has_worker else []
        return MockCount(mocks=len(page.channel.mocks), notes=notes)
