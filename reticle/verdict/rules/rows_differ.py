"""On replay under a tracer, the step does not write the rows that it wrote when it was recorded."""

from typing import Optional

from reticle.model.trace import Statement
from reticle.model.verdict import NO, Reason, Verdict
from reticle.verdict.case import Case
from reticle.verdict.facts import server_work

_IF_MEANT = 'if that is meant, change the step\'s "wrote"'


def apply(case: Case) -> Optional[Verdict]:
    evidence = case.evidence
    then, now = evidence.recorded_rows, server_work.wrote(evidence)
    if not (then and case.is_met and case.is_over):
        return None
    if now is None:
        # A step that sends nothing to a traced server has written nothing.
        is_silent = evidence.trace.is_on and not any(
            server_work.may_store(served.carrier) for served in server_work.own_served(evidence)
        )
        if not is_silent or evidence.gaps:
            return None
        now = {}
    is_final = not evidence.more_to_come
    for table in then:
        if table not in now and (table in evidence.recorded_typed_into or not now):
            fact = f"nothing was written to {table}, as it was when the flow was recorded"
            return Verdict(NO, Reason(fact, despite=case.finding.fact, advice=_IF_MEANT), is_final)
    for statement in server_work.own_work(evidence, Statement):
        rows = now.get(statement.table, {}).get(statement.op, 0)
        if statement.has_stored and rows > 1 and then.get(statement.table, {}).get(statement.op) == 1:
            doubt = f"its {statement.op.upper()} changed {rows} rows of {statement.table}, and one when it was recorded"
            verdict = case.in_doubt(doubt, is_final, _IF_MEANT)
            return verdict._replace(reason=verdict.reason._replace(subjects=(statement,)))
    return None
