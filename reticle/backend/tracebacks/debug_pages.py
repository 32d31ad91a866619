"""Finds the traceback in what a server in debug mode answers: an HTML page, JSON, or plain text."""

import re
from typing import Any, List, Optional

from reticle.backend.tracebacks import formats
from reticle.base.markup import unescaped
from reticle.model.server import Frame, Traceback
from reticle.traffic.text import decoded

_DJANGO_TEXT = re.compile(r'<textarea [^>]*id="traceback_area"[^>]*>([^<]*)')
_DJANGO_TEMPLATE = re.compile(r"^In template (.+), error at line (\d{1,7})$", re.MULTILINE)
_DJANGO_EXCEPTION = re.compile(r"^Exception Type: (\S+).*\nException Value: ([^\n]*)(?s:.*)", re.MULTILINE)
_WERKZEUG_TEXT = re.compile(
    r"<!--\s*((?:\+ Exception Group )?Traceback \(most recent call last\).*?)(?:-->|$)", re.DOTALL
)
_STARLETTE_FRAME = re.compile(r'<span class="frame-filename">([^<]+)</span>,\s*line <i>(\d{1,7})</i>')
_RAILS_FRAME = re.compile(r'class="trace-frames[^>]*>\s*([^<\s][^<]*)<')
_RAILS_MESSAGE = re.compile(r'<(?:h2|div) class="message">([^<\n]*)')
_EMBEDDED_STACK = re.compile(r'"stack":\s*("(?:[^"\\]|\\.)+")')
_SERVER_ACTION_ERROR = re.compile(r"^\w+:E(\{.*)", re.MULTILINE)


def traceback_in(body: str) -> Optional[Traceback]:
    is_json, value = decoded(body)
    if is_json:
        return _of_json(value)
    thrown = _SERVER_ACTION_ERROR.search(body)
    if thrown:
        return _of_json(decoded(thrown.group(1))[1])
    return _of_html(body) if body.lstrip().startswith("<") else _of_text(body)


def _of_text(text: str) -> Optional[Traceback]:
    found = formats.parse(_DJANGO_EXCEPTION.sub(r"\1: \2", text))
    template = _DJANGO_TEMPLATE.search(text)
    if not found or not template:
        return found
    # Django's frames leave the template out. Only code that the template called is further in.
    frames = list(found.frames)
    at = next((at for at, frame in enumerate(frames) if re.search(r"django[/\\]template", frame.file)), 0)
    return found._replace(frames=[*frames[:at], Frame(template.group(1), int(template.group(2))), *frames[at:]])


def _of_html(page: str) -> Optional[Traceback]:
    copy = _DJANGO_TEXT.search(page) or _WERKZEUG_TEXT.search(page)
    if copy:
        return _of_text(unescaped(copy.group(1)))
    frames = [Frame(unescaped(file), int(line)) for file, line in _STARLETTE_FRAME.findall(page)]
    if frames:
        return Traceback(_text_in("h2", page), frames)
    ruby = [unescaped(frame).strip() for frame in _RAILS_FRAME.findall(page)]
    if ruby:
        message = unescaped("".join(_RAILS_MESSAGE.findall(page)[:1])).strip()
        return formats.parse("\n".join([f"{' '.join(_text_in('h1', page).split()[:1])} ({message})", *ruby]))
    embedded = _EMBEDDED_STACK.search(page)
    return formats.parse(str(decoded(embedded.group(1))[1]) if embedded else _text_in("pre", page))


def _text_in(tag: str, page: str) -> str:
    inner = re.split(rf"<{tag}\b[^>]*>|</{tag}>", page, maxsplit=2)[1:2]
    text = re.sub(r"<[^<>]*>", "", "".join(inner).replace("<br>", "\n"))
    return unescaped(text).replace("\xa0", " ").strip()


def _of_json(answer: Any, depth: int = 3) -> Optional[Traceback]:
    if isinstance(answer, list):
        answer = next(iter(answer), None)
    if not isinstance(answer, dict) or not depth:
        return None
    name = next((answer[key] for key in ("exception", "name") if isinstance(answer.get(key), str)), "Error")
    exception = f"{name}: {answer['message']}" if answer.get("message") else name
    if isinstance(answer.get("file"), str) and "trace" in answer:  # Laravel's.
        return Traceback(exception, _frames_of([answer, *_as_list(answer["trace"])]))
    if isinstance(answer.get("traces"), dict):  # Rails'.
        lines = [
            str(frame.get("trace")) for frame in _as_list(answer["traces"].get("Full Trace")) if isinstance(frame, dict)
        ]
        found = formats.parse("\n".join(lines))
        return found and found._replace(exception=exception.strip("#<>"))
    stack = next((answer[key] for key in ("stack", "stacktrace", "trace", "traceback") if answer.get(key)), None)
    if stack:
        frames = _frames_of(_as_list(stack))
        lines = [re.sub(r"^\s*at ", "    at ", line) for line in _as_list(stack) if isinstance(line, str)]
        head = [exception] if lines and lines[0].startswith("    at ") else []
        return Traceback(exception, frames) if frames else formats.parse("\n".join([*head, *lines]))
    inner = [answer[key] for key in ("error", "errors", "json", "data", "extensions") if key in answer]
    return next(filter(None, (_of_json(value, depth - 1) for value in inner)), None)


def _frames_of(entries: List[Any]) -> List[Frame]:
    """Return the frames among objects with a file and a line, and React's [function, file, line, column]."""
    frames = []
    for entry in entries:
        fields = [None, entry.get("file"), entry.get("line"), 1] if isinstance(entry, dict) else _as_list(entry)
        if len(fields) >= 4 and isinstance(fields[1], str) and all(type(number) is int for number in fields[2:4]):
            frames.append(Frame(*fields[1:4]))
    return frames


def _as_list(value: Any) -> List[Any]:
    return value if isinstance(value, list) else [value]
