"""Where and how flows are replayed, and whether a flow can be replayed there."""

from typing import Callable, Mapping, NamedTuple, Optional

from reticle.base.deadline import Deadline
from reticle.base.errors import ReticleError
from reticle.engine.command import Command
from reticle.flows.format import secrets
from reticle.flows.format.document import Flow
from reticle.flows.replay.outcome import NO_CLAIM
from reticle.model.result import Result
from reticle.page.page import Page


class Stage(NamedTuple):
    """Where flows are replayed."""

    url: str
    secrets: Mapping[str, str]
    deadline: Deadline
    pictures: bool = False
    faults: bool = False
    reset: Optional[Callable[[str], None]] = None  # Puts back the data of the app at a URL.
    is_compared: bool = False
    is_base: bool = False  # It is the app as it was, whose verdicts prove nothing of the change.
    # Runs each step, and keeps its verdict.
    run_and_keep: Callable[[Page, Command, Callable[[], Result]], Result] = lambda _page, _command, run: run()


def check_playable(flow: Flow, stage: Stage) -> None:
    if not flow.claims:
        advice = 'Record it with reticle_act_and_wait or reticle_assert, or give a step an "until".'
        raise ReticleError(NO_CLAIM, f"{flow.file}: no step has a claim, so it proves nothing. {advice}")
    secrets.require(flow.variables, stage.secrets)
