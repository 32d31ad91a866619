"""Set the rules by which a page's requests are answered in the server's place."""

from typing import Optional, Sequence

from reticle.engine.command import Command, Context
from reticle.model.mock import Mock
from reticle.model.result import Result
from reticle.record import key
from reticle.schema import refuse

MAX_MOCKS = 100


class MockCount(Result):
    mocks: int


class NetworkMock(Command):
    tool = "network_mock"

    mocks: Optional[Sequence[Mock]] = key(
        empty_counts=True, default=None, doc="Each {urlContains, method, status, body, contentType, delayMs, abort}."
    )
    clear: bool = False

    def validate(self, where: str) -> None:
        if len(self.mocks or ()) > MAX_MOCKS:
            raise refuse(f"there are {len(self.mocks or ())} mocks, and the most is {MAX_MOCKS}.")
        if self.clear:
            self.mocks, self.clear = self.mocks or [], False

    def run(self, context: Context) -> MockCount:
        if self.mocks is not None:
            context.page.channel.mock(self.mocks)
        return MockCount(mocks=len(context.page.channel.mocks))
