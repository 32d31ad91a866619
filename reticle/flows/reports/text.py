"""Plain lines, for a terminal or a CI log."""

from typing import List

from reticle.base.terminal import printable
from reticle.flows.replay.outcome import FlowOutcome, Suite
from reticle.model.coverage import Coverage
from reticle.model.verdict import NO, UNKNOWN, YES

LABELS = {YES: "pass", NO: "fail", UNKNOWN: "unknown"}


def details(flow: FlowOutcome) -> List[str]:
    """Return why a flow did not pass."""
    failed, lines = flow.failure, [flow.because]
    if failed:
        if failed.verdict.source:
            lines.append(f"at {failed.verdict.source}")
        lines += [f"{key}: {value}" for key, value in failed.verdict.details.items()]
        lines += [f"note: {note}" for note in failed.verdict.notes]
        lines += [f"server: {line}" for entry in failed.server_lines for line in entry.splitlines()]
    lines += [f"note: {note}" for note in flow.unrestored]
    return [printable(line) for entry in lines for line in entry.split("\n")]


def against_base(flow: FlowOutcome) -> List[str]:
    """Return what the change did to a flow, if it was replayed on the app as it was."""
    lines = [f"{flow.change}: {flow.name}" + (f" (on the base, {flow.on_base})" if flow.on_base else "")]
    lines += [f"  {line}" for difference in flow.differences for line in difference.describe()]
    return [printable(line) for line in lines] if flow.change else []


def _asides(suite: Suite) -> List[str]:
    """Return what no flow's own lines tell."""
    untold = suite.unrestored if suite.verified == YES else []
    lines = [*(f"not run: {file}" for file in suite.passed_over), *(f"note: {note}" for note in untold)]
    return [printable(line) for line in lines]


def lines_for(flow: FlowOutcome) -> str:
    head = f"{LABELS[flow.verified].upper():8}{printable(flow.name)} ({flow.seconds:.1f} s)"
    if flow.verified != YES:
        return "\n        ".join([head, *details(flow)])
    return f"{head}\n        {printable(flow.because)}" if flow.is_trial else head


def of_coverage(coverage: Coverage) -> List[str]:
    lists = {"ran": coverage.ran, "missed": coverage.missed, "unmeasured": coverage.unmeasured}
    lines = [f"{name}: {' '.join(entries)}" for name, entries in lists.items() if entries]
    return [printable(line) for line in (*lines, *(f"note: {note}" for note in coverage.notes))]


def summary(suite: Suite) -> str:
    covered = of_coverage(suite.coverage) if suite.coverage else ()
    changes = [line for flow in suite.flows for line in against_base(flow)]
    return "\n".join([*changes, *_asides(suite), *covered, f"{suite.because} ({suite.seconds:.1f} s)"])
