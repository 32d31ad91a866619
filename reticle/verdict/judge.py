"""The judge. Its rules are tried in order, and the first that applies gives the verdict."""

from typing import Callable, List, NamedTuple, Optional, Sequence

from reticle.schema import Json
from reticle.verdict import faults
from reticle.verdict.claims import Claim
from reticle.verdict.evidence import Evidence, Work
from reticle.verdict.logic import NO, UNKNOWN, YES, Finding
from reticle.verdict.weigh import weigh


class Verdict(NamedTuple):
    verified: str
    because: str
    final: bool  # Whether it may be given before the timeout.
    rule: str = ""
    stack: Sequence[str] = ()
    evidence: Optional[Json] = None
    notes: Sequence[str] = ()


class Case(NamedTuple):
    claim: Claim
    finding: Finding
    evidence: Evidence

    @property
    def unfinished(self) -> List[Work]:
        return [work for work in self.evidence.pending if work.kind != "linger"]

    @property
    def is_over(self) -> bool:
        return not self.evidence.pending

    def against(self, fault: Optional[faults.Fault], final: bool) -> Optional[Verdict]:
        if fault is None:
            return None
        also = f", although {self.finding.why}" if self.finding.truth == YES and not self.finding.fleeting else ""
        return Verdict(NO, fault.why + also, final and fault.certain, stack=fault.stack, evidence=fault.evidence)

    def as_found(self, verified: str, final: bool) -> Verdict:
        return Verdict(verified, self.finding.why, final, stack=self.finding.stack, evidence=self.finding.evidence)


def lost_window(case: Case) -> Optional[Verdict]:
    return Verdict(UNKNOWN, case.evidence.lost, True) if case.evidence.lost else None


def contradicted(case: Case) -> Optional[Verdict]:
    return case.as_found(NO, True) if case.finding.truth == NO and case.finding.certain else None


def uncaught_error(case: Case) -> Optional[Verdict]:
    return case.against(faults.thrown(case.claim, case.evidence), True)


def write_in_flight(case: Case) -> Optional[Verdict]:
    evidence = case.evidence
    for request in filter(None, (work.request for work in case.unfinished if evidence.action is not None)):
        if (
            request.is_write
            and not evidence.is_ignored(request.url)
            and (request.via != "beacon" or evidence.is_first_party(request.url))
        ):
            return Verdict(UNKNOWN, evidence.tell(request), False, stack=request.stack)
    return None


def failed_write(case: Case) -> Optional[Verdict]:
    fault = faults.failed_write(case.claim, case.evidence)
    if fault and any(work.kind == "timer" for work in case.unfinished):
        return Verdict(UNKNOWN, f"{fault.why}, and a timer that may retry it has not fired", False, stack=fault.stack)
    return case.against(fault, not case.unfinished and not case.evidence.more_to_come)


def rollback(case: Case) -> Optional[Verdict]:
    showed_and_went = case.finding.truth == YES and case.finding.fleeting
    return case.against(faults.rollback(case.claim, case.evidence), case.is_over) if showed_and_went else None


def throttled(case: Case) -> Optional[Verdict]:
    if case.evidence.throttled and (case.finding.truth != YES or case.unfinished):
        return Verdict(
            UNKNOWN,
            f"{case.finding.why}, but the tab is in the background and throttled; show it, or use --drive",
            False,
        )
    return None


def unseen(case: Case) -> Optional[Verdict]:
    return case.as_found(UNKNOWN, case.finding.certain and case.is_over) if case.finding.truth == UNKNOWN else None


def unfinished(case: Case) -> Optional[Verdict]:
    """A claim that is not met may still be; one that is met may still be followed by a write from a timer."""
    met = case.finding.truth == YES
    for work in case.unfinished:
        if not met or (work.kind != "request" and case.evidence.action is not None):
            return Verdict(UNKNOWN, f"{case.finding.why}, but {work.what} has not ended", False)
    return None


def not_met(case: Case) -> Optional[Verdict]:
    return case.as_found(NO, False) if case.finding.truth == NO else None


def dropped_work(case: Case) -> Optional[Verdict]:
    evidence = case.evidence
    for gap in evidence.gaps:
        could_hide_a_fault = gap.kind in ("", "request") or gap.level == "uncaught"
        if could_hide_a_fault and evidence.action is not None and gap.action == evidence.action:
            why = gap.why or "some of the action's events were dropped, and may hide a failure"
            return Verdict(UNKNOWN, f"{case.finding.why}, but {why}", case.is_over)
    return None


def write_cut_off(case: Case) -> Optional[Verdict]:
    request = faults.cut_off(case.evidence)
    if request is None:
        return None
    why = f"{case.finding.why}, but {case.evidence.tell(request)}, and may be lost"
    return Verdict(UNKNOWN, why, case.is_over, stack=request.stack)


def nothing_new(case: Case) -> Optional[Verdict]:
    if not case.evidence.acted or case.finding.fresh is not False:
        return None
    why = (
        f"{case.finding.why}, but that held before the action too; claim something that it changes, such as its request"
    )
    return Verdict(UNKNOWN, why, case.is_over and not _has_alternatives(case.claim))


def _has_alternatives(claim: Claim) -> bool:
    return claim.kind in ("anyOf", "not") or any(map(_has_alternatives, claim.parts))


def proved(case: Case) -> Optional[Verdict]:
    return Verdict(YES, case.finding.why, case.is_over or case.evidence.action is None)


RULES: Sequence[Callable[[Case], Optional[Verdict]]] = (
    lost_window,
    contradicted,
    uncaught_error,
    write_in_flight,
    failed_write,
    rollback,
    throttled,
    unseen,
    unfinished,
    not_met,
    dropped_work,
    write_cut_off,
    nothing_new,
    proved,
)


def judge(claim: Claim, evidence: Evidence) -> Verdict:
    case = Case(claim, weigh(claim, evidence), evidence)
    rule, verdict = next((rule, verdict) for rule, verdict in ((rule, rule(case)) for rule in RULES) if verdict)
    notes = [*case.finding.notes, *faults.lesser_faults(evidence, verdict.because)]
    if verdict.verified == YES and evidence.action is not None:
        notes += [f"{work.what} had not ended" for work in evidence.pending[:1]]
        notes += [f"{frame} is out of reach" for frame in evidence.blind[:1]]
    if verdict.verified == NO and not verdict.stack:
        # A request that was turned down is the likeliest reason for a claim that was not met.
        verdict = verdict._replace(
            stack=next((each.stack for each in evidence.own(evidence.requests) if each.went_wrong), ())
        )
    return verdict._replace(rule=rule.__name__, notes=notes)
