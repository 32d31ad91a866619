"""Puts the frames' snapshots together, gives their elements refs, and fits the result in a reply."""

import collections
import itertools
import json
import re
from typing import Iterator, List, NamedTuple, Optional, Tuple

from reticle.base.deadline import Deadline
from reticle.base.errors import ReticleError
from reticle.base.record import Record
from reticle.model.screen.build_error import BuildError
from reticle.model.steps.target import Scope, describe_scope
from reticle.page.frames import Answer, Survey
from reticle.page.page import ANSWER_SECONDS, Page
from reticle.page.read import build_errors
from reticle.page.refs import ElementHandle
from reticle.redact import excerpt

BUDGET = 36_000
_LINES_A_REPLY = 2500
MAX_PLAIN_LINES = 125_000
_MAX_REMEMBERED = 8
_URL_CHARACTERS = 500
_ELEMENT = re.compile("\x01(\\d+)\x01")
_as_json = json.JSONEncoder(ensure_ascii=False).encode


class _Read(NamedTuple):
    lines: Iterator[Tuple[Answer, str]]  # Each with the frame that it is from.
    cut: bool  # Whether there are more than were read.
    build_error: Optional[BuildError]


def read_lines(
    page: Page, scope: Optional[Scope], mode: str, max_lines: int, deadline: Deadline, is_baseline: bool = False
) -> _Read:
    asked = page.for_probe({"scope": scope or None})
    survey = page.frames.survey(
        "snapshot",
        {**asked, "mode": mode, "maxLines": max_lines, "isBaseline": is_baseline},
        deadline.within(ANSWER_SECONDS),
        list(asked.values()),
    )
    shown = [answer for answer in survey.visible if answer.result]
    build = build_errors.shown(page, survey)
    if not shown and scope:
        fact = f"the scope {describe_scope(scope)} is not in the page."
        error = ReticleError("no_match", f"{fact} Take a snapshot with no scope.")
        raise build_errors.DoesNotCompile(error, build) if build else error
    outermost = [answer for answer in shown if not any(answer.frame.parent == other.frame for other in shown)]
    lines = itertools.chain.from_iterable(_spliced(answer, survey, "") for answer in outermost)
    return _Read(lines, any(answer.result["cut"] for answer in shown), build)


def _spliced(answer: Answer, survey: Survey, indent: str) -> Iterator[Tuple[Answer, str]]:
    for line in answer.result["lines"]:
        line, is_frame, host = line.partition("\x02")
        inner = next(
            (child for child in survey.answers if is_frame and child.frame.host == (answer.doc, int(host))),
            None,
        )
        yield answer, indent + line + (" (out of reach)" if is_frame and not inner else "")
        if inner and inner.result:
            yield from _spliced(inner, survey, indent + " " * (1 + len(line) - len(line.lstrip())))


def plain_lines(page: Page, deadline: Deadline) -> List[str]:
    """Return the whole page with no refs, to compare with another run."""
    lines, is_cut, _ = read_lines(page, None, "full", MAX_PLAIN_LINES, deadline, is_baseline=True)
    if is_cut:
        raise ReticleError("too_large", f"the page has more than {MAX_PLAIN_LINES:,} lines, the most for a baseline.")
    return [re.sub(" ?" + _ELEMENT.pattern, "", line) for _, line in lines]


class Snapshot(Record):
    url: str
    tree: Optional[str] = None
    diff: Optional[str] = None
    truncated: Optional[str] = None


def take_snapshot(
    page: Page, scope: Optional[Scope], mode: str, offset: int, diff: bool, deadline: Deadline
) -> Snapshot:
    lines, cut, build = read_lines(page, scope, mode, offset + _LINES_A_REPLY, deadline)
    kept: List[str] = []
    room = BUDGET
    for answer, line in itertools.islice(lines, offset, None):
        line = _with_refs(page, answer, line)
        room -= len(_as_json(line))
        if room < 0:
            cut = True
            break
        kept.append(line)
    key = f"{scope} {mode} {offset}"
    before = page.snapshots.pop(key, None)
    page.snapshots = {**dict(list(page.snapshots.items())[-_MAX_REMEMBERED:]), key: kept}
    rest = f"pass offset {offset + len(kept)} for the rest, or narrow it with scope or mode" if cut else None
    # The reply's gate leaves a tree as the page shows it.
    lead = [page.redactor.known_only(build.describe())] if build else []
    url = excerpt(page.url, _URL_CHARACTERS)
    if diff and before is not None:
        return Snapshot(url=url, diff="\n".join([*lead, changes(before, kept)]), truncated=rest)
    return Snapshot(url=url, tree="\n".join([*lead, *kept]), truncated=rest)


def _with_refs(page: Page, answer: Answer, line: str) -> str:
    return _ELEMENT.sub(
        lambda match: f"[{page.refs.name(ElementHandle(answer.frame, answer.doc, int(match.group(1))))}]", line
    )


def changes(before: List[str], after: List[str]) -> str:
    """Return the lines that went and those that came. A change of order alone is said in a word."""
    went, came = (
        collections.Counter(before) - collections.Counter(after),
        collections.Counter(after) - collections.Counter(before),
    )
    lines = [f"{sign} {line.strip()}" for sign, counted in (("-", went), ("+", came)) for line in counted.elements()]
    return "\n".join(lines) or ("no change" if before == after else "the same lines, in another order")
