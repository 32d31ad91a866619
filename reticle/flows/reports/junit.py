"""JUnit XML, a test case to a flow. What was not proved is an error, never a skip: CI shows a skip as green."""

import contextlib
from pathlib import Path
from xml.etree import ElementTree

from reticle.base.terminal import printable
from reticle.files.saving import FileKind
from reticle.flows.replay.outcome import FlowOutcome, Suite
from reticle.flows.reports.text import LABELS, against_base, details, of_coverage
from reticle.model.coverage import Coverage
from reticle.model.verdict import NO, UNKNOWN, YES


def _is_junit(path: Path) -> bool:
    with contextlib.suppress(ElementTree.ParseError, ValueError, LookupError):
        return ElementTree.fromstring(path.read_bytes()).tag in ("testsuites", "testsuite")
    return False


FILE_KIND = FileKind("a JUnit report", _is_junit)


def render(suite: Suite) -> bytes:
    flows = suite.flows or [FlowOutcome("flows", None, UNKNOWN, suite.because, "no_flows")]
    flows = [*flows, *([_as_a_case(suite.coverage, suite.is_unmeasured)] if suite.coverage else [])]
    verdicts = [flow.verified for flow in flows]
    counts = {"tests": len(flows), "failures": verdicts.count(NO), "errors": verdicts.count(UNKNOWN)}
    totals = {"name": "reticle", **{key: str(count) for key, count in counts.items()}, "time": f"{suite.seconds:.3f}"}
    root = ElementTree.Element("testsuites", totals)
    ElementTree.SubElement(root, "testsuite", totals, skipped="0").extend([_case(flow) for flow in flows])
    return b'<?xml version="1.0" encoding="UTF-8"?>\n' + ElementTree.tostring(root, "unicode").encode() + b"\n"


def _as_a_case(coverage: Coverage, is_unmeasured: bool) -> FlowOutcome:
    verified = UNKNOWN if coverage.missed or is_unmeasured else YES
    return FlowOutcome("changed lines", None, verified, "\n".join(of_coverage(coverage)), "missed_lines")


def _case(flow: FlowOutcome) -> ElementTree.Element:
    case = ElementTree.Element(
        "testcase",
        classname="reticle.trials" if flow.is_trial else "reticle.flows",
        name=printable(flow.name),
        time=f"{flow.seconds:.3f}",
    )
    if flow.file:
        case.set("file", printable(flow.file))
    if flow.verified != YES:
        tag = "failure" if flow.verified == NO else "error"
        fault = ElementTree.SubElement(
            case, tag, message=printable(flow.because.replace("\n", " ")), type=flow.code or flow.verified
        )
        fault.text = "\n".join(details(flow))
    if flow.verified == YES and not flow.steps:
        ElementTree.SubElement(case, "system-out").text = "\n".join(details(flow))
    if flow.steps:
        lines = [f"{step.number}. {LABELS[step.verdict.verified]}: {step.what}" for step in flow.steps]
        ElementTree.SubElement(case, "system-out").text = "\n".join([*map(printable, lines), *against_base(flow)])
    return case
