"""The tool that lists what looks broken."""

from typing import Optional

from reticle.base.record import Record
from reticle.base.schema import Json, non_empty
from reticle.model.screen.flaw import IMPACTS, Flaw
from reticle.model.steps.target import Scope, scope_key
from reticle.page.read import audit as audits
from reticle.page.read import source
from reticle.tools.registry import Call, tool
from reticle.tools.replies import Reply
from reticle.verdict.predicates.audits import Accessibility, Layout

_OF_A_RULE = 5
_LOCATED = 8


class AuditArgs(Record):
    scope: Optional[Scope] = scope_key()


@tool(listed=False, read_only=True)
def audit(call: Call, args: AuditArgs) -> Reply:
    """List what is broken in the page's layout, and the violations that axe-core finds."""
    page, notes, located = call.page(), [], 0
    told: Json = {}
    for kind in (Layout(scope=args.scope), Accessibility(scope=args.scope)):
        found = audits.run(kind, page, call.deadline)
        flaws = sorted(found.flaws, key=lambda flaw: -IMPACTS.index(flaw.impact or IMPACTS[0]))
        rows = told[kind.kind] = []
        for rule in dict.fromkeys(flaw.rule for flaw in flaws):
            alike = [flaw for flaw in flaws if flaw.rule == rule]
            rows += [_row(flaw, call, locate=located + at < _LOCATED) for at, flaw in enumerate(alike[:_OF_A_RULE])]
            located += len(alike[:_OF_A_RULE])
            if len(alike) > _OF_A_RULE:
                notes.append(f"{len(alike) - _OF_A_RULE} more of {rule} are left out; give a scope")
        if found.doubt:
            notes.append(found.doubt)
    return {**told, **non_empty(notes=list(dict.fromkeys(notes)))}


def _row(flaw: Flaw, call: Call, locate: bool) -> Json:
    page = call.pages[-1]
    place = source.of_element(page, page.refs.resolve(flaw.element.ref), call.deadline) if locate else None
    return non_empty(rule=flaw.rule, impact=flaw.impact, flaw=flaw.describe(), source=place)
