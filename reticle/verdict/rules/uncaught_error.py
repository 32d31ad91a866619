"""First-party code threw in the action's own work, and nothing caught it."""

from typing import Optional

from reticle.model.event import ConsoleLine
from reticle.model.site import Site
from reticle.model.verdict import Verdict
from reticle.schema import brief
from reticle.verdict.case import Case


def apply(case: Case) -> Optional[Verdict]:
    evidence = case.evidence
    for error in evidence.own(evidence.of(ConsoleLine)):
        if error.cursor > evidence.excused and is_uncaught(error, evidence.site) and not case.expects(error):
            return case.at_fault(describe(error), error, final=not evidence.may_be_caught(error))
    return None


def is_uncaught(error: ConsoleLine, site: Site) -> bool:
    is_first_party = not error.foreign and (not error.stack or any(map(site.is_first_party, error.stack)))
    return error.uncaught and is_first_party and not site.ignores(error)


def describe(error: ConsoleLine) -> str:
    return f"the app threw {brief(error.text, 200)}"
