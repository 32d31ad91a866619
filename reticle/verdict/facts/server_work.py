"""What an action's work in the server comes to: the rows that it committed, and what it lost."""

import re
from collections import Counter
from typing import Any, Dict, List, Optional, Sequence, Tuple, Type, TypeVar

from reticle.model.event import Message, Outgoing
from reticle.model.evidence import Evidence
from reticle.model.network.request import Request
from reticle.model.trace import (
    ABANDONED,
    COMMITTED,
    FAILED,
    OPEN,
    SELECT,
    UNCAUGHT,
    Mail,
    Raised,
    Served,
    ServerWork,
    ServiceCall,
    Statement,
    Wrote,
)
from reticle.redact import quote, redact_url
from reticle.verdict import guesses
from reticle.verdict.facts import writes

REPEATED_SELECTS = 10
_W = TypeVar("_W", bound=ServerWork)
# A time, a UUID or a random id differs between two inserts of the same thing.
_GENERATED = re.compile(r"\d{4}-\d\d-\d\d[T ]\d.*|1\d{9}(?:\d{3})?(?:\.\d+)?|(?=.*\d)[\w-]{20,}")


def own_work(evidence: Evidence, kind: Type[_W]) -> List[_W]:
    """Return the action's work of one kind, less that of a poll and of what the `ignore` setting matches."""
    own = [work for work in evidence.own(evidence.trace.work) if isinstance(work, kind)]
    return [work for work in own if work.carrier and _counts(work.carrier, evidence)]


def own_served(evidence: Evidence) -> List[Served]:
    served = evidence.trace.served if evidence.action is not None else ()
    return [entry for entry in served if entry.carrier.action == evidence.action and _counts(entry.carrier, evidence)]


def _counts(carrier: Outgoing, evidence: Evidence) -> bool:
    return not (isinstance(carrier, Request) and carrier.repeat) and not evidence.site.ignores(carrier)


def may_store(carrier: Optional[Outgoing]) -> bool:
    return isinstance(carrier, Message) or (isinstance(carrier, Request) and carrier.is_write)


def wrote(evidence: Evidence) -> Optional[Wrote]:
    """Return the rows that the action committed, or None if it sent nothing or that is not known."""
    served = [entry for entry in own_served(evidence) if may_store(entry.carrier)]
    stored = [statement for statement in own_work(evidence, Statement) if statement.has_stored]
    is_known = not any(entry.gap or entry.is_running for entry in served) and all(
        statement.rows is not None for statement in stored
    )
    if (
        not is_known
        or not (served or stored)
        or any(gap.kind in ("", "request", "message") for gap in evidence.own_gaps)
    ):
        return None
    rows: Dict[str, Dict[str, int]] = {}
    for statement in stored:
        counts = rows.setdefault(statement.table, {})
        counts[statement.op] = counts.get(statement.op, 0) + (statement.rows or 0)
    return rows


def tables_with_typed_text(evidence: Evidence) -> List[str]:
    stored = [statement for statement in own_work(evidence, Statement) if statement.has_stored]
    return sorted({statement.table for statement in stored if writes.typed_in(statement, evidence)})


def losses(evidence: Evidence) -> List[ServerWork]:
    """Return the worst loss of each request or message, unless a later write has made up for it."""
    work = own_work(evidence, ServerWork)
    lost = [item for item in work if _is_lost(item, evidence) and not evidence.site.ignores(item)]
    worst: Dict[Optional[Outgoing], ServerWork] = {}
    for item in sorted(lost, key=lambda item: _severity(item, evidence), reverse=True):
        if item.carrier not in worst and not _was_made_up_for(item, work, evidence):
            worst[item.carrier] = item
    return list(worst.values())


def has_crashed(work: ServerWork) -> bool:
    return isinstance(work, Raised) and work.how == UNCAUGHT


def _is_lost(work: ServerWork, evidence: Evidence) -> bool:
    if isinstance(work, Statement):
        if not work.is_write or work.fate == OPEN:
            return False
        if work.rows == 0 and work.fate != FAILED:
            return work.op == "update" and bool(writes.typed_in(work, evidence))
        return work.fate != COMMITTED
    if isinstance(work, ServiceCall):
        return work.is_write and work.went_wrong
    return bool(work.error)


def _severity(work: ServerWork, evidence: Evidence) -> Tuple[bool, bool, bool]:
    return has_crashed(work), bool(writes.typed_in(work, evidence)), not isinstance(work, Raised)


def _was_made_up_for(lost: ServerWork, work: Sequence[ServerWork], evidence: Evidence) -> bool:
    """Return whether later work did what the lost work was to do.

    A session or an audit row that is stored beside the user's data does not count.
    """
    if has_crashed(lost):
        return False
    later = [item for item in work if item is not lost and (item.ended or item.cursor) >= lost.cursor]
    if isinstance(lost, Mail):
        return any(isinstance(item, Mail) and not item.error and lost.to in (item.to, [], ()) for item in later)
    if isinstance(lost, ServiceCall):
        return _was_call_made_up_for(lost, later)
    statements = [item for item in later if isinstance(item, Statement)]
    if isinstance(lost, Statement):
        return _was_statement_made_up_for(lost, statements, evidence)
    return _was_exception_made_up_for(lost, work, [item for item in statements if item.has_stored], evidence)


def _was_call_made_up_for(lost: ServiceCall, later: Sequence[ServerWork]) -> bool:
    calls = [item for item in later if isinstance(item, ServiceCall) and item.is_write and not item.went_wrong]
    # A second try may have a new signature in its URL.
    return any(redact_url(call.url) == redact_url(lost.url) or lost.status in writes.CONFLICTS for call in calls)


def _was_statement_made_up_for(lost: Statement, later: Sequence[Statement], evidence: Evidence) -> bool:
    stored = [statement for statement in later if statement.has_stored]
    same_table = [statement for statement in stored if statement.table == lost.table and statement.cursor > lost.cursor]
    went_on_after_a_conflict = guesses.says_conflict(lost.error) and bool(stored)
    typed = writes.typed_in(lost, evidence)
    if not typed:
        return bool(same_table) or _has_typed_text(stored, evidence) or went_on_after_a_conflict
    if any(writes.carries(statement, text) for statement in same_table for text in typed):
        return True
    return went_on_after_a_conflict and _has_used_the_old_row(lost, later)


def _has_used_the_old_row(lost: Statement, later: Sequence[Statement]) -> bool:
    """Return whether the app went back to the table, as it does when the row turns out to be there already."""
    return any(lost.table in item.tables and item.fate != FAILED and item.cursor > lost.cursor for item in later)


def _has_typed_text(statements: Sequence[Statement], evidence: Evidence) -> bool:
    return any(writes.typed_in(statement, evidence) for statement in statements)


def _was_exception_made_up_for(
    raised: ServerWork, work: Sequence[ServerWork], stored: Sequence[Statement], evidence: Evidence
) -> bool:
    """Return whether the server stored the data in spite of an exception.

    The exception of a failed statement, mail or call is passed over, as that work is judged itself.
    """
    message = raised.error.partition(": ")[2][:40]
    if message and any(
        item.unit == raised.unit and not isinstance(item, Raised) and _may_store(item) and message in item.error
        for item in work
    ):
        return True
    carrier = raised.carrier
    was_to_be_stored = carrier and writes.typed_in(carrier, evidence) and not guesses.looks_like_access(carrier)
    return _has_typed_text(stored, evidence) if was_to_be_stored else bool(stored)


def _may_store(work: ServerWork) -> bool:
    return work.is_write if isinstance(work, (Statement, ServiceCall)) else True


def doubled(evidence: Evidence) -> List[Statement]:
    """Return each committed insert that repeats an earlier one's typed values, and differs in no other data."""
    seen, twins = set(), []
    for statement in own_work(evidence, Statement):
        if statement.op == "insert" and statement.has_stored and writes.typed_in(statement, evidence):
            key = statement.table, repr([_data_in(row) for row in statement.values])
            if key in seen:
                twins.append(statement)
            seen.add(key)
    return twins


def _data_in(row: Any) -> Any:
    return [value for value in row.values() if not _GENERATED.fullmatch(str(value))] if isinstance(row, dict) else row


def repeated_selects(evidence: Evidence) -> List[Tuple[Statement, int]]:
    """Return each SELECT that one request ran many times, with the count."""
    selects = [statement for statement in own_work(evidence, Statement) if statement.op == SELECT and statement.sql]
    counts: Counter[Tuple[str, str]] = Counter()
    for statement in selects:
        counts[statement.unit, statement.sql] += statement.times
    last = {(statement.unit, statement.sql): statement for statement in selects}
    return [(last[key], count) for key, count in counts.most_common() if count >= REPEATED_SELECTS]


def describe(work: ServerWork) -> str:
    error = quote(work.error, 300)
    if isinstance(work, Raised):
        return f"the server {'raised' if work.how == UNCAUGHT else work.how} {error}"
    if isinstance(work, Mail):
        mail = f"the mail to {', '.join(work.to[:3])}" if work.to else "a mail"
        return f"{mail} " + (f"failed with {error}" if work.error else "was handed over")
    if isinstance(work, ServiceCall):
        ending = f"failed with {error}" if work.error else f"got {work.status}"
        return f"the server's {work.method} {quote(work.url.partition('?')[0], 120)} {ending}"
    assert isinstance(work, Statement)
    preposition = {"insert": "into", "update": "of"}.get(work.op, "from")
    lead = f"the {work.op.upper()} {preposition} {work.table}"
    if work.fate == FAILED:
        return f"{lead} failed with {error}"
    if work.op == SELECT:
        return f"{lead} ran"
    if work.rows == 0:
        return f"{lead} changed no row"
    ending = {OPEN: "has yet to be committed", ABANDONED: "was never committed"}.get(work.fate, f"was {work.fate}")
    return f"{lead} {ending}" + (f" after {quote(work.cause, 200)}" if work.cause else "")
