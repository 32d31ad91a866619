"""Replays flows in a workspace, each in a lease of its own, so that none sees the cookies or storage of another."""

import contextlib
from typing import Callable, Iterator, Optional
from urllib.parse import urljoin

import gevent

from reticle.base.deadline import Deadline
from reticle.base.errors import ReticleError
from reticle.flows.format.document import Flow
from reticle.flows.library import Entry, Library
from reticle.flows.replay.outcome import OUT_OF_TIME, FlowOutcome, SetupState
from reticle.flows.replay.replay import Replay
from reticle.flows.replay.setups import Setups
from reticle.flows.replay.stage import Stage, check_playable
from reticle.flows.replay.trials import Trial
from reticle.host import log
from reticle.page.page import Page
from reticle.settings import Settings
from reticle.workspace.workspace import Workspace

NO_LIMIT_SECONDS = 7 * 24 * 3600
_LEASE_RETRY_SECONDS = 0.2


def app_url(workspace: Workspace, settings: Settings) -> Optional[str]:
    """Return --drive's URL, else the origin of the page that was used last."""
    if settings.drive and settings.drive != "about:blank":
        return settings.drive
    urls = [urljoin(page.url, "/") for page in workspace.pages() if page.url.startswith("http")]
    return urls[-1] if urls else None


@contextlib.contextmanager
def fresh_page(workspace: Workspace, settings: Settings, deadline: Deadline) -> Iterator[Page]:
    """Yield a lease, and close it afterwards. If all are taken, wait for one."""
    while True:
        try:
            page = workspace.lease(settings, deadline)
            break
        except ReticleError as error:
            if error.code != "too_many_leases" or deadline.passed:
                raise
        gevent.sleep(_LEASE_RETRY_SECONDS)
    try:
        yield page
    finally:
        page.channel.close()


def replay(
    workspace: Workspace,
    settings: Settings,
    flow: Flow,
    stage: Stage,
    setups: Optional[Setups] = None,
    trial: Optional[Trial] = None,
    on_leased: Callable[[], None] = lambda: None,
) -> FlowOutcome:
    def play(played: Flow, setup_state: SetupState, trial: Optional[Trial] = None) -> FlowOutcome:
        check_playable(played, stage)
        with contextlib.ExitStack() as leases:
            with workspace.leasing:  # Two flows that each hold a part of the leases would wait for ever.
                pages = {
                    user: leases.enter_context(fresh_page(workspace, settings, stage.deadline)) for user in played.users
                }
            on_leased()
            is_proof = not (trial or stage.is_base)
            kept = stage._replace(run_and_keep=workspace.project.keeper(settings).run_and_keep) if is_proof else stage
            outcome = Replay(played, kept, pages, workspace.pages, setup_state, trial).run()
            return outcome._replace(unrestored=pages[played.users[0]].channel.unrestored)

    def play_after(setups: Setups) -> FlowOutcome:
        setups.resolve(flow)
        return play(flow, setups.state_for(flow, play), trial) if trial else setups.play(flow, play)

    entry = Entry(trial.name_in(flow.name) if trial else flow.name, flow.file)
    setups = setups or Setups(Library(settings.project))
    try:
        outcome = play_after(setups)
        if outcome.lost_its_login and setups.has_shared(flow):
            renewed = setups.anew()
            outcome = play_after(renewed)
            setups.adopt(renewed)
        return outcome
    except ReticleError as error:
        return unplayed_outcome(entry, error)._replace(is_trial=bool(trial))
    except Exception as error:
        log.crash("replay")
        message = f"the replay failed with {type(error).__name__}, which is a fault in reticle. Its log has the trace."
        return FlowOutcome.unplayed(entry, ReticleError("internal", message))._replace(is_trial=bool(trial))


def unplayed_outcome(entry: Entry, error: ReticleError) -> FlowOutcome:
    if error.code in ("starting", "too_many_leases"):  # Each was waited out until the deadline.
        error = ReticleError(OUT_OF_TIME, f"time ran out: {error.summary}")
    return FlowOutcome.unplayed(entry, error)
