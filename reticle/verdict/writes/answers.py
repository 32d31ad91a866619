"""Reads what a server answered: whether a 2xx says that the write failed, and in which words.

A body that was cut, or is not what its type says, says nothing either way. tRPC's stream is read even if it was cut,
as its client hangs up once it has each call's answer.
"""

import re
from typing import Any, Dict, Optional

from reticle.model.request import Request
from reticle.redact import raw
from reticle.verdict.values import decoded
from reticle.verdict.writes import formats
from reticle.verdict.writes.calls import procedures_of
from reticle.verdict.writes.payloads import operations_of, texts_in

_MESSAGE_KEYS = ("message", "error_description", "error", "errors", "detail", "msg", "reason", "title", "errorText")
_MESSAGE_CHARACTERS = 200
_MAX_DEPTH = 6
_LAST_RECORDS = 4  # An error may be followed by the records that close a stream.
_RECORD_STREAM = re.compile(r"event-stream|ndjson|jsonl|text/plain")


def complaint_in(request: Request) -> Optional[str]:
    """The server's message if the body says that the write failed. It is empty if there is none."""
    text = _whole_body(request)
    if request.content_type.startswith("text/x-component"):
        return _of_a_result(formats.server_action_result(text))
    is_json, answer = decoded(text)
    if not is_json:
        is_stream = _RECORD_STREAM.search(request.content_type) or formats.is_json_lines(text)
        complaint = _of_a_stream(text) if is_stream else None
        return next(map(message_in, _failed_in_a_trpc_stream(request).values()), complaint)
    if request.content_type.startswith("text/x-script"):  # React Router's actions.
        result = formats.unflattened(answer)
        return _of_a_result(result.get("data", result) if isinstance(result, dict) else None)
    failed = _failed_answers(answer, request)
    if failed:
        return message_in(failed[min(failed)])
    return None if operations_of(request) else _of_an_object(answer)


def failed_calls(request: Request) -> Dict[int, Any]:
    """The answer to each call of a batch that failed, by its place in the batch."""
    is_json, answer = decoded(_whole_body(request))
    return _failed_answers(answer, request) if is_json else _failed_in_a_trpc_stream(request)


def _failed_answers(answer: Any, request: Request) -> Dict[int, Any]:
    answers, operations = enumerate(answer if isinstance(answer, list) else [answer]), operations_of(request)
    if operations:
        return {at: each for (at, each), sent in zip(answers, operations) if sent.is_mutation and _has_errors(each)}
    return {at: each for at, each in answers if _is_rpc_error(each, request.url)}


def came_before_its_error(words: str, request: Request) -> bool:
    """Whether a stream that ended in an error had these words in an earlier record."""
    text = _whole_body(request)
    if not (words and request.complaint is not None and _RECORD_STREAM.search(request.content_type)):
        return False
    records = [record for record in formats.records_in(text) if not _is_error_record(record)]
    return not decoded(text)[0] and any(words in each for each in texts_in(records))


def forwarded_in(request: Request) -> Optional[str]:
    """Where a SvelteKit action tells the page to go."""
    answer = decoded(_whole_body(request))[1]
    is_redirect = isinstance(answer, dict) and answer.get("type") == "redirect"
    return str(answer["location"]) if is_redirect and "location" in answer else None


def message_of(request: Request) -> str:
    """What the server said of a request that did not go well."""
    if request.complaint is not None:
        return request.complaint
    text = request.received.text.strip() if request.received and request.error is None else ""
    is_json, answer = decoded(text)
    return message_in(answer) if is_json else text if len(text) <= _MESSAGE_CHARACTERS and text[:1] != "<" else ""


def message_in(answer: Any) -> str:
    for _ in range(_MAX_DEPTH):
        if isinstance(answer, list):
            answer = next(filter(None, answer), "")
        elif isinstance(answer, dict):
            named = next((answer[key] for key in (*_MESSAGE_KEYS, "json") if _is_telling(answer.get(key))), None)
            # Failing that, the errors of a form, under the names of its fields.
            answer = named or next((each for each in answer.values() if each and isinstance(each, (dict, list))), "")
    return answer[:_MESSAGE_CHARACTERS] if isinstance(answer, str) else ""


def is_unreadable(request: Request) -> bool:
    """Whether its body could have told of a failure, had it been whole and well-formed."""
    body = request.received
    if not body or not body.text.strip() or not re.search(r"json\b|x-component", request.content_type):
        return False
    text, is_plain = raw(body.text), request.content_type.startswith("application/json")
    if formats.is_json_lines(text):
        return body.cut and not (procedures_of(request) and text.endswith("\n"))
    return body.cut or (is_plain and not decoded(text)[0])


def _whole_body(request: Request) -> str:
    return raw(request.received.text) if request.received and not request.received.cut else ""


def _is_telling(value: Any) -> bool:
    return bool(value) and isinstance(value, (str, dict, list)) and value != "$undefined"


def _has_errors(answer: Any) -> bool:
    return isinstance(answer, dict) and _is_telling(answer.get("errors"))


def _is_rpc_error(answer: Any, url: str) -> bool:
    error = answer.get("error") if isinstance(answer, dict) and answer.get("result") is None else None
    if not error:
        return False
    error = error.get("json", error) if isinstance(error, dict) else error
    has_rpc_code = isinstance(error, dict) and isinstance(error.get("code"), int) and error["code"] <= -32000
    return has_rpc_code or "jsonrpc" in answer or "trpc" in url


def _of_an_object(answer: Any) -> Optional[str]:
    if not isinstance(answer, dict):
        return None
    if answer.get("type") == "failure" and "status" in answer:  # SvelteKit's.
        data = formats.unflattened(decoded(str(answer.get("data")))[1])
        return message_in(data) or next(texts_in(data), "")[:_MESSAGE_CHARACTERS]
    is_error = answer.get("type") == "error" and _is_telling(answer.get("error"))
    return message_in(answer) if is_error or answer.get("ok") is False or answer.get("success") is False else None


def _of_a_result(result: Any) -> Optional[str]:
    """Of what a server action returned."""
    if not isinstance(result, dict):
        return None
    errors = [result.get(key) for key in ("error", "errors", "serverError", "validationErrors")]
    has_error = result.get("error") is True or any(_is_telling(text) for text in texts_in(errors))
    return message_in(result) or message_in(errors) if has_error else _of_an_object(result)


def _of_a_stream(text: str) -> Optional[str]:
    """A stream fails if the last record that says anything is an error."""
    records = formats.records_in(text, 2 * _LAST_RECORDS)
    return message_in(records[-1]) if records and _is_error_record(records[-1]) else None


def _is_error_record(record: Any) -> bool:
    return isinstance(record, dict) and bool(record.get("type") == "error" or record.get("error"))


def _failed_in_a_trpc_stream(request: Request) -> Dict[int, Any]:
    """A streamed batch holds each call's outcome as [index, state, [[outcome], ...]], as soon as that call ends."""
    text, failed = raw(request.received.text) if request.received else "", {}
    for record in formats.records_in("\n".join(line for line in text.splitlines() if '"error"' in line)):
        row = record.get("json") if isinstance(record, dict) else record
        if isinstance(row, list) and len(row) == 3 and type(row[0]) is int:
            outcome = row[2]
            for _ in range(2):
                outcome = outcome[0] if isinstance(outcome, list) and outcome else None
            if _is_rpc_error(outcome, ""):
                failed[row[0]] = outcome
    return failed
