"""Reads the values that claims hold the screen against."""

from typing import Any

from reticle.base.deadline import Deadline
from reticle.base.schema import brief
from reticle.model.event import Message
from reticle.model.network.request import Request
from reticle.model.steps.value_source import ResolvedValue, ValueSource
from reticle.page.page import ANSWER_SECONDS, Page
from reticle.redact import is_secret_key
from reticle.traffic.text import decoded
from reticle.verdict.claims.search import url_has
from reticle.verdict.claims.values import descend, path_steps
from reticle.verdict.predicates.state import StoreReading


def read(source: ValueSource, page: Page, deadline: Deadline) -> ResolvedValue:
    """Responses and messages count from the page's last load."""
    since = max((document.cursor for document in page.documents(0)), default=0)
    if source.messages is not None:
        return _messages(source.messages, page, since)
    resolved = _response(source, page, since) if source.url_contains else _store(source, page, deadline)
    if any(map(is_secret_key, path_steps(source.path))) and isinstance(resolved.value, (str, int)):
        page.redactor.learn(str(resolved.value))
    return resolved


def _store(source: ValueSource, page: Page, deadline: Deadline) -> ResolvedValue:
    asked = {"kind": "state", "store": source.store, "steps": path_steps(source.path)}
    answers = page.frames.survey("read", page.for_probe(asked), deadline.within(ANSWER_SECONDS)).visible
    frames = [StoreReading.load(answer.result) for answer in answers]
    found = next((frame for frame in frames if frame.store), frames[0])
    name = ".".join([found.store or source.store or "the store", *path_steps(source.path)])
    if found.store is None:
        return ResolvedValue(name, doubt=f"no single store has {name}; found: {', '.join(found.stores) or 'none'}")
    if not found.found:
        return ResolvedValue(name, doubt=f"{name} is not set; there: {brief(found.names, 150)}")
    return ResolvedValue(
        name, None if found.cut else found.value, found.length if isinstance(found.value, list) else None
    )


def _response(source: ValueSource, page: Page, since: int) -> ResolvedValue:
    calls = [call for call in page.requests.since(since) if call.ended and not call.is_resource and not call.aborted]
    fitting = [call for call in calls if url_has(call.url, source.url_contains or "")]
    if not fitting:
        return ResolvedValue("", doubt=f"no response has come from {brief(source.url_contains)} since the page loaded")
    last: Request = max(fitting, key=lambda call: call.ended or 0)
    name = f"{source.path or 'the body'} of {last.method} {page.site.short(last.url.partition('?')[0])}"
    is_json, whole = decoded(last.received.text) if last.received and not last.received.cut else (False, None)
    found, value = descend(whole, source.path)
    if not is_json or not found:
        return ResolvedValue(
            name, doubt=f"{name} is not there" if is_json else f"{name} cannot be read: it is cut, or is no JSON"
        )
    return ResolvedValue(name, value, _length_of(value))


def _messages(url: str, page: Page, since: int) -> ResolvedValue:
    name = f"the number of messages from {brief(url)}"
    if any(gap.kind in ("", Message.kind) for gap in page.journal.gaps(since)):
        return ResolvedValue(name, doubt="some message events were dropped")
    return ResolvedValue(
        name,
        sum(
            message.direction == "in" and url_has(message.url, url)
            for message in page.journal.events_of(Message, since)
        ),
    )


def _length_of(value: Any) -> Any:
    return len(value) if isinstance(value, list) else None
