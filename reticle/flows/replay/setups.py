"""Set-up flows. Each runs once, and what it leaves in the browser, such as a login, is given to those that need it."""

from collections import Counter
from typing import Callable, Dict, List, NamedTuple, Sequence

from gevent.lock import Semaphore

from reticle.base.errors import ReticleError
from reticle.base.schema import brief
from reticle.flows.format.document import Flow
from reticle.flows.library import Library
from reticle.flows.replay.outcome import OUT_OF_TIME, SETUP_FAILED, FlowOutcome, SetupState
from reticle.model.verdict import YES

_MAX_DEPTH = 20

Play = Callable[[Flow, SetupState], FlowOutcome]


class _Run(NamedTuple):
    turn: Semaphore
    outcomes: List[FlowOutcome]  # Empty until it has run.

    @property
    def passed(self) -> bool:
        return any(outcome.verified == YES for outcome in self.outcomes)


class Setups:
    """For one run of `verify`."""

    def __init__(self, library: Library) -> None:
        self._library = library
        self._needs: Dict[str, List[Flow]] = {}  # By file, as are the runs.
        self._runs: Dict[str, _Run] = {}
        self._uses: Counter[str] = Counter()

    @property
    def outcomes(self) -> List[FlowOutcome]:
        return [outcome for run in self._runs.values() for outcome in run.outcomes]

    def anew(self) -> "Setups":
        """Return the same set-up flows, none of which has run."""
        return Setups(self._library)

    def adopt(self, renewed: "Setups") -> None:
        """Give later flows the logins that those left."""
        self._runs.update({file: run for file, run in renewed._runs.items() if run.passed})

    def has_shared(self, flow: Flow) -> bool:
        """Return whether more than one flow has had one of its logins, and so may have spent it."""
        return any(self._uses[needed.file] > 1 or self.has_shared(needed) for needed in self._needs.get(flow.file, ()))

    def resolve(self, flow: Flow, way: Sequence[Flow] = ()) -> None:
        """Load all that a flow needs, or say which of those is missing or needs itself."""
        way = [*way, flow]
        if any(needing.file == flow.file for needing in way[:-1]):
            raise ReticleError(
                "bad_flow", f"set-up flows form a cycle: {' needs '.join(needing.name for needing in way)}."
            )
        if len(way) - 1 > _MAX_DEPTH:
            advice = "Let it name several set-up flows side by side, or join some of them."
            raise ReticleError(
                "bad_flow", f"the set-up flows of {way[0].name} are nested more than {_MAX_DEPTH} deep. {advice}"
            )
        if flow.file not in self._needs:
            needs = [self._load(name, flow) for name in flow.setup]
            for needed in needs:
                self.resolve(needed, way)
                self._runs.setdefault(needed.file, _Run(Semaphore(), []))
            self._needs[flow.file] = needs

    def play(self, flow: Flow, play: Play) -> FlowOutcome:
        """Play a flow after its set-up flows. One that is itself needed by others is played once."""
        run = self._runs.get(flow.file) or _Run(Semaphore(), [])
        with run.turn:
            if not run.outcomes:
                run.outcomes.append(play(flow, self.state_for(flow, play)._replace(is_wanted=flow.file in self._runs)))
        return run.outcomes[0]

    def state_for(self, flow: Flow, play: Play) -> SetupState:
        self.resolve(flow)
        setup_state = SetupState()
        for needed in self._needs[flow.file]:
            outcome = self.play(needed, play)
            if outcome.verified != YES or outcome.setup_state is None:
                code = outcome.code if outcome.is_error or outcome.code == OUT_OF_TIME else SETUP_FAILED
                raise ReticleError(code, f"its set-up flow {brief(needed.name)} did not pass: {_explain(outcome)}")
            self._uses[needed.file] += 1
            setup_state = SetupState(
                [*setup_state.states, *outcome.setup_state.states], {**setup_state.texts, **outcome.setup_state.texts}
            )
        return setup_state

    def _load(self, name: str, needing: Flow) -> Flow:
        try:
            return self._library.load(self._library.find(name))
        except ReticleError as error:
            raise ReticleError(
                error.code, f"{needing.name} needs the set-up flow {brief(name)}: {error.message}"
            ) from None


def _explain(failed: FlowOutcome) -> str:
    """Return why a set-up flow did not pass, with its step's notes: one of those may be the cause, such as a 429."""
    notes = failed.failure.verdict.notes if failed.failure else ()
    return "; ".join([failed.because, *(f"note: {note}" for note in notes)])
