"""The report of a run of flows."""

from typing import List, Optional

from reticle.flows.replay.outcome import FlowOutcome, StepOutcome, Suite
from reticle.flows.reports.text import LABELS
from reticle.model.exhibit import Exhibit
from reticle.model.verdict import NO, UNKNOWN, YES
from reticle.proof import wording
from reticle.proof.report import page
from reticle.proof.report.page import BAD, DOUBTFUL, GOOD, Badge, Card, FileDiff, Report, Section

FILE_KIND = page.FILE_KIND
_TONES = {YES: GOOD, NO: BAD, UNKNOWN: DOUBTFUL}


def render(suite: Suite, commit: str = "", diff: Optional[List[FileDiff]] = None) -> bytes:
    coverage = suite.coverage
    remarks = [f"Not run: {what}." for what in suite.passed_over]
    if coverage:
        lists = {"These changed lines did not run": coverage.missed, "Not measured": coverage.unmeasured}
        remarks += [*(f"{lead}: {', '.join(lines)}." for lead, lines in lists.items() if lines), *coverage.notes]
    flows = [_section(flow) for verified in (NO, UNKNOWN, YES) for flow in suite.having(verified)]
    facts = [suite.url, *([f"commit {commit[:7]}"] if commit else []), f"{suite.seconds:.1f} s"]
    headline = suite.because[:1].upper() + suite.because[1:]
    sections = [Section("Not proved", remarks=remarks), *flows]
    return page.render(Report("verify", _badge(suite.verified), headline, "", facts, sections, diff or (), "run"))


def _badge(verified: str) -> Badge:
    return Badge(LABELS[verified], _TONES[verified])


def _section(flow: FlowOutcome) -> Section:
    cards = [_card(step) for step in flow.steps]
    cards += [Card(None, what, f"step {number}, not run") for number, what in enumerate(flow.unreached, len(cards))]
    about = f"{flow.file or ''}, {flow.seconds:.1f} s" if cards else ""
    remarks = [] if cards else [flow.because]
    if flow.change:
        about += f"; against the base: {flow.change.replace('_', ' ')}"
        if flow.on_base:
            remarks.append(f"On the base, {flow.on_base}")
        remarks += [line for difference in flow.differences for line in difference.describe()]
    return Section(flow.name, cards, remarks, _badge(flow.verified), about)


def _card(step: StepOutcome) -> Card:
    verdict, says, where = step.verdict, step.says or step.what, f"step {step.number}"
    rows = wording.rows(verdict.wrote)
    if verdict.verified == YES:
        badge = _badge(YES) if step.claim else None
        return Card(badge, says, where, rows=rows, notes=verdict.notes, picture=step.picture)
    details = [f"{key}: {value}" for key, value in verdict.details.items() if key not in ("sent", "received")]
    logs = [Exhibit(kind="Console", title="", text="\n".join(step.console_lines))] if step.console_lines else []
    server = [Exhibit(kind="Server", title="", text="\n".join(step.server_lines))] if step.server_lines else []
    is_traced = any(exhibit.place for exhibit in step.exhibits)
    calls = [
        Exhibit(kind="Request", title=call.told, text="\n\n".join(filter(None, [call.sent, call.received])))
        for call in step.calls
    ]
    return Card(
        _badge(verdict.verified),
        says,
        where,
        str(verdict.reason),
        verdict.source,
        rows,
        [*details, *verdict.notes, *([f"Changed: {', '.join(verdict.changed)}"] if verdict.changed else [])],
        [*step.exhibits, *([] if is_traced else server)],
        [*calls, *logs, *(server if is_traced else [])],
        step.picture,
    )
