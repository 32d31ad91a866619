"""GraphQL: `errors` beside `data`, or `userErrors` in a mutation's result."""

import re
from typing import Any, List, Optional

from reticle.model.network.traffic import Answer, Call, Payload
from reticle.traffic.formats import batches, plain
from reticle.traffic.formats.received import Received
from reticle.traffic.text import at, decoded

NAME = "graphql"
_DOCUMENT = re.compile(r"\s*(?:\{\s*[A-Za-z_.]|(?:query|mutation|subscription|fragment)\b)")
_STRING_OR_COMMENT = re.compile(r'"(?:[^"\\]|\\.)*"?|#[^\n]*')
_DEFINITION = re.compile(r"(?:^|\})\s*(query|mutation|subscription)\b\s*(\w*)")
_SEND_THE_DOCUMENT = "PersistedQueryNotFound"


def calls_in(_url: str, fields: Any) -> List[Call]:
    if isinstance(at(fields, "operations"), list):  # An upload.
        fields = decoded(str(at(fields, "operations", 0)))[1]
    calls = [_call({"query": sent} if isinstance(sent, str) else sent) for sent in batches.members(fields)]
    return [call for call in calls if call] if all(calls) else []


def read(received: Received) -> Optional[Answer]:
    if received.payload.protocol != NAME or not received.is_json:
        return None
    pairs = zip(received.payload.calls, batches.members(received.value))
    return batches.joined(
        [Answer() if call.is_query else _of_mutation(response, received.payload) for call, response in pairs]
    )


def _of_mutation(response: Any, payload: Payload) -> Answer:
    data, errors = at(response, "data"), at(response, "errors")
    results = list(data.values()) if isinstance(data, dict) else []
    if errors:
        return _of_errors(errors, has_results=bool(results) and None not in results)
    for result in results:
        user_errors = at(result, "userErrors")
        if user_errors and isinstance(user_errors, list):
            return plain.error([at(error, "message") or error for error in user_errors])
    return batches.joined([plain.of_result(result, payload) for result in results])._replace(failed_calls=())


def _of_errors(errors: Any, has_results: bool) -> Answer:
    """Return the answer of a mutation with `errors`. It has worked if they are all about fields inside its results."""
    messages = [text for error in batches.members(errors) for text in plain.messages_in(at(error, "message") or error)]
    if messages == [_SEND_THE_DOCUMENT]:
        return Answer()
    if has_results and all(at(error, "path", 1) is not None for error in errors):
        return Answer(remark=messages[0] if messages else "")
    status = at(errors, 0, "extensions", "http", "status")
    return Answer(is_error=True, status=status if type(status) is int else None, messages=messages)


def _call(sent: Any) -> Optional[Call]:
    document, name = _text_of(at(sent, "query")), _text_of(at(sent, "operationName"))
    document = _STRING_OR_COMMENT.sub(lambda found: " " if found.group()[0] == "#" else '""', document)
    if _DOCUMENT.match(document) and "{" in document:
        defined = _DEFINITION.findall(_top_level(document)) or [("query", "")]
        kind, name = next((definition for definition in defined if definition[1] == name), defined[0])
        return Call(name, is_query=kind != "mutation")
    # A persisted operation is sent without its text, so it may be a mutation.
    return Call(name) if name else None


def _text_of(field: Any) -> str:
    """Return a field's text. In a form, that is the first of a list."""
    first = at(batches.members(field), 0)
    return first if isinstance(first, str) else ""


def _top_level(document: str) -> str:
    """Return the document without what braces hold, as a field may be called "subscription" too."""
    kept, depth = [], 0
    for piece in re.split(r"([{}])", document):
        depth += {"{": 1, "}": -1}.get(piece, 0)
        if depth == 0:
            kept.append(piece)
    return "".join(kept)
