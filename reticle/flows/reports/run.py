"""The JSON that `POST /verify` answers and `reticle verify --json` prints, with a repair packet for each fault."""

from typing import Optional

from reticle.base.schema import Json, brief, non_empty
from reticle.flows.replay.outcome import MOVED, FlowOutcome, StepOutcome, Suite
from reticle.flows.reports.replies import explained
from reticle.flows.reports.text import LABELS
from reticle.model.verdict import NO, YES


def render(suite: Suite) -> Json:
    return {
        "run": {
            "verdict": {"status": LABELS[suite.verified], "because": suite.because},
            "url": suite.url,
            "durationMs": int(1000 * suite.seconds),
            "flows": [_flow(flow) for flow in suite.flows],
            **non_empty(notRun=suite.passed_over),
            **({"coverage": suite.coverage.to_json()} if suite.coverage else {}),
            "repair": {"failurePackets": [_packet(flow) for flow in suite.flows if flow.verified != YES]},
        }
    }


def _flow(flow: FlowOutcome) -> Json:
    return {
        "name": flow.name,
        "status": LABELS[flow.verified],
        "file": flow.file,
        "durationMs": int(1000 * flow.seconds),
        **explained(flow),
        **non_empty(change=flow.change, onBase=flow.on_base),
        **({"differences": [difference.to_json() for difference in flow.differences]} if flow.change == "held" else {}),
    }


def _packet(flow: FlowOutcome) -> Json:
    failed = flow.failure
    return {
        "flow": flow.name,
        "step": failed.number if failed else None,
        "expected": _expected(failed),
        "actual": str(failed.verdict.reason) if failed else flow.because,
        "sourceLocation": failed.verdict.source if failed else None,
        "suggestedPrompt": _prompt(flow, failed),
        **non_empty(serverLines=failed and failed.server_lines),
    }


def _expected(failed: Optional[StepOutcome]) -> str:
    if failed is None:
        return "a flow that can be replayed"
    if failed.claim is None:
        return f"{failed.what} works, with no failed write and no uncaught error"
    claim = brief(failed.claim, 2000)
    return f"{claim} holds" if failed.tool == "assert" else f"after {failed.what}, {claim} holds"


def _prompt(flow: FlowOutcome, failed: Optional[StepOutcome]) -> str:
    """Return a prompt for the agent that is to mend it.

    What the page said is quoted, so that the agent can tell it from the instructions.
    """
    name = brief(flow.name, 200)
    if flow.code == MOVED:
        advice = (
            f"If the app was meant to change, call reticle_flow_heal with flowName {name}; if not, restore the element."
        )
    elif flow.verified == NO:
        place = f", starting at {failed.verdict.source}" if failed and failed.verdict.source else ""
        advice = f"Fix the app{place}, and leave the flow's claims as they are."
    else:
        advice = "Remove that cause; it does not show that the app is broken."
    seen = brief(flow.because, 1000)
    again = f"Then call reticle_flow_replay with flowName {name}."
    return f"The flow {name} did not pass. The replay reported: {seen}. {advice} {again}"
