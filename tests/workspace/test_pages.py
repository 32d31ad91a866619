from types import SimpleNamespace

from reticle.model.client import ClientKind
from reticle.workspace.agents import Agents


def test_a_program_that_names_its_pages_does_not_keep_those_that_closed():
    agent = Agents().join(ClientKind.PROGRAM)
    first, second = (SimpleNamespace(id=name, channel=SimpleNamespace(closed="")) for name in "ab")
    agent.make_default(first)
    first.channel.closed = "it was released"
    agent.make_default(second)
    assert agent.has(second) and not agent.has(first)
