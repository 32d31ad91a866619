"""Sets a flow's replay beside its replays on the app as it was."""

import difflib
import re
from typing import Iterator, List, Mapping, Optional, Pattern, Sequence, Set

from reticle.base.deadline import Deadline
from reticle.base.origin import origin_of
from reticle.flows.replay.outcome import MOVED, SETUP_FAILED, SIGNED_OUT, Difference, FlowOutcome, Observed, StepOutcome
from reticle.model.verdict import NO, UNKNOWN, YES, Verdict
from reticle.page.page import Page
from reticle.page.read.snapshot import read_lines
from reticle.traffic.routes import route_of

_CHANGES = {(True, False): "fixed", (True, True): "held", (False, True): "broke", (False, False): "still_broken"}
_GATEWAY_ERRORS = (502, 503, 504)
_MAX_LINES = 2000
_MAX_LISTED = 20  # Of one kind, at one step.
_READ_SECONDS = 10
_ANYTHING = ".{0,80}"
_TOKEN = re.compile(r"\w+|\W")
_TIME_OR_ID = re.compile(
    r"\b\d{4}-\d\d-\d\d[T ][\d:.]+Z?|\b\d\d?:\d\d(?::\d\d)?(?:\.\d+)?(?: ?[ap]\.?m\b\.?)?"
    r"|\b(?:\d+|an?|a few) (?:second|minute)s?(?: ago)?|\bjust now\b|\b\d+(?:\.\d+)? ?ms\b"
    r"|\b(?=[a-f-]*\d)(?=[\d-]*[a-f])[\da-f-]{12,}\b",
    re.IGNORECASE,
)


def observe(page: Page, cursor: int, verdict: Verdict, unique_texts: Mapping[str, str]) -> Observed:
    """Return what a step came to, without what differs from one replay to the next by design."""
    lines = read_lines(page, None, "full", _MAX_LINES, Deadline(_READ_SECONDS), is_baseline=True).lines
    text = "\n".join(re.sub(" ?\x01\\d+\x01", "", line).strip() for _, line in lines)
    for written, fresh in unique_texts.items():
        text = re.sub(re.escape(fresh), written.replace("\\", "\\\\"), text, flags=re.IGNORECASE)
    host = origin_of(page.url).partition("//")[2]
    text = _TIME_OR_ID.sub("…", page.redactor.known_only(text.replace(host, "HOST") if host else text))
    calls = [request for request in page.requests.since(cursor) if not (request.is_resource or request.repeat)]
    routes = [page.redactor.sentence(f"{route_of(call)} {call.ending}") for call in calls if call.ended]
    for written, fresh in unique_texts.items():
        routes = [route.replace(fresh[len(written) :], "") for route in routes]  # A slug has the suffix too.
    tables = (verdict.wrote or {}).items()
    rows = [f"{op} {table}: {count}" for table, counts in tables for op, count in counts.items()]
    return Observed(text.split("\n"), routes, None if verdict.wrote is None else rows)


def change_of(now: FlowOutcome, base: FlowOutcome) -> str:
    passes, passed = _passes(now), _passes(base)
    return UNKNOWN if passes is None or passed is None else _CHANGES[passes, passed]


def _passes(flow: FlowOutcome) -> Optional[bool]:
    """Return whether the flow passed, or None if that is not known.

    A target that is not there is a failure here: the app as it was may well lack it.
    """
    if any(step.page_status in _GATEWAY_ERRORS for step in flow.steps[:1]):
        return None
    if flow.verified == UNKNOWN and flow.code not in (MOVED, SETUP_FAILED, SIGNED_OUT):
        return None
    return flow.verified not in (NO, UNKNOWN)


def differences(now: FlowOutcome, base: FlowOutcome, base_again: FlowOutcome) -> List[Difference]:
    """Return what differs at each step, less what differs between the two runs on the base. Each is told once."""
    again = base_again.steps if base_again.verified == YES else base.steps
    found: List[Difference] = []
    told: Set[str] = set()
    for ours, theirs, theirs_again in zip(now.steps, base.steps, again):
        for kind in Observed._fields:
            lists = [_seen(step, kind) for step in (ours, theirs, theirs_again)]
            if lists[0] is None or lists[1] is None:
                continue
            noise = list(_patterns(lists[1], lists[2] or lists[1]))
            added = _new(lists[0], {*lists[1], *(lists[2] or ())}, noise, told if kind == "text" else set())
            gone = _new(lists[1], set(lists[0]), noise, told if kind == "text" else set())
            if added or gone:
                found.append(Difference(step=ours.number, kind=kind, now=added, was=gone))
    return found


def _seen(step: StepOutcome, kind: str) -> Optional[Sequence[str]]:
    return getattr(step.observed, kind) if step.observed else None


def _new(lines: Sequence[str], others: Set[str], noise: Sequence[Pattern[str]], told: Set[str]) -> List[str]:
    new = [line for line in dict.fromkeys(lines) if line not in others and line not in told]
    new = [line for line in new if not any(pattern.fullmatch(line) for pattern in noise)]
    told.update(new)
    return new[:_MAX_LISTED] + ([f"and {len(new) - _MAX_LISTED} more"] if len(new) > _MAX_LISTED else [])


def _patterns(first: Sequence[str], second: Sequence[str]) -> Iterator[Pattern[str]]:
    """Return a pattern for each line that only one of two runs on the same app has. It fits a third run's too."""
    for lines, others in ((first, second), (second, first)):
        known, candidates = set(others), sorted(set(others) - set(lines))
        for line in (line for line in dict.fromkeys(lines) if line not in known):
            twin = difflib.get_close_matches(line, candidates[: _MAX_LISTED * 5] or list(known), 1, 0.3)
            yield re.compile(_shared_by(line, twin[0] if twin else line))


def _shared_by(line: str, twin: str) -> str:
    ours = _TOKEN.findall(line)
    parts: List[str] = []
    theirs = _TOKEN.findall(twin)
    for change, start, end, twin_start, twin_end in difflib.SequenceMatcher(None, ours, theirs, False).get_opcodes():
        tokens, others = ours[start:end], theirs[twin_start:twin_end]
        if change == "equal" or all(map(str.isdigit, [*tokens, *others])):
            parts += [r"\d+" if token.isdigit() else re.escape(token) for token in tokens]
        else:
            parts.append(r"\w+" if len(tokens) == len(others) == 1 else _ANYTHING)
    has_words = any(part not in (r"\w+", _ANYTHING) and part.strip("\\ ") for part in parts)
    return "".join(parts) if has_words and parts.count(_ANYTHING) <= 2 else re.escape(line)
