"""Reads the tracebacks of Python, Node, Java, Ruby, PHP and Go."""

import re
from typing import List, Optional

from reticle.model.server import Frame, Traceback

PYTHON_HEADER = re.compile(r"Traceback \(most recent call last\)")
CHAIN = re.compile(r"[ |]*(?:During handling of the above exception|The above exception)")

_EXCEPTION_CHARACTERS = 300
_LINE_CHARACTERS = 1000
_NUMBER = r"(?P<line>\d{1,7})"
_PYTHON_FRAME = re.compile(rf'[ |>]*File "(?P<file>[^"]+)", line {_NUMBER}')
_JAVA_FRAME = re.compile(rf"\s+at (?:[\w.@-]*/)*(?P<method>[\w$.<>]+)\((?P<file>\w+\.\w+):{_NUMBER}\)")
_OTHER_FRAMES = [
    re.compile(pattern)
    for pattern in (
        rf"\s+at (?:[^(]*? \()?(?:async )?(?P<file>\S.*?):{_NUMBER}:(?P<column>\d{{1,9}})\)?(?: \{{)?$",  # Node
        rf"\s*(?:from )?(?P<file>[^\s:]+\.(?:rb|erb|haml|slim|ru|jbuilder)):{_NUMBER}(?::in [`']|$)",  # Ruby
        rf"#\d+ (?P<file>\S.*?\.php)\({_NUMBER}\): ",
        rf"(?:\t|(?=/))(?P<file>\S+\.go):{_NUMBER}(?: \+0x| \(0x|$)",
    )
]
# PHP names the line that threw with the exception, and leaves it out of the frames.
_PHP_THROW = re.compile(
    r"(?:\[object\] \(|Uncaught )(?P<name>[\w\\]+)(?:\(code: \w+\))?: (?P<message>.*?)"
    rf" (?:at|in) (?P<file>\S+\.php):{_NUMBER}"
)
_GO_PANIC = re.compile(r"panic(?: serving \S+| recovered)?:\s*(?P<message>.*)")
_EXCEPTION = re.compile(r"(?:^|(?<=[\s\]]))[\w.$:\\]{0,120}?(?:Error|Exception)(?: \[\w+\])?(?:: | \(|:?$)")
_RUBY_EXCEPTION = re.compile(r"[A-Z]\w*(?:::\w+)* \(.*|.* \([A-Z]\w*(?:::\w+)*\)$")
MARGIN = re.compile(r"^ *[|+](?: |$)")  # Of a group of exceptions.
_STARTS_AN_EXCEPTION = re.compile(
    r"\W{0,4}[\w.$:\\]{0,120}?(?:Error|Exception)(?: \[\w+\])?(?:: | \(|:?$)|[A-Z]\w*(?:::\w+)+ \("
)
_TEMPLATE_PLACE = re.compile(rf"(?:(?P<name>\w*Error): )?(?P<file>(?:\w:)?[^:|]+\.(?:ejs|pug|jade|html)):{_NUMBER}")
_MARKED_LINE = re.compile(r" +>>? +\d+\| ")
_DIGIT = re.compile(r"\d")


def has_frame(text: str) -> bool:
    return any(
        _frame_in(line) or _PHP_THROW.search(line[:_LINE_CHARACTERS])
        for line in text.split("\n")
        if _DIGIT.search(line)
    )


def names_an_exception(line: str) -> bool:
    return bool(_STARTS_AN_EXCEPTION.match(line))


def parse(text: str) -> Optional[Traceback]:
    lines = [line[:_LINE_CHARACTERS].rstrip() for line in text.split("\n")]
    found = _parse_python(lines) if any(map(_PYTHON_FRAME.match, lines)) else _parse_innermost_first(lines)
    return found._replace(exception=found.exception.strip()[:_EXCEPTION_CHARACTERS]) if found else None


def _frame_in(line: str) -> Optional[Frame]:
    line = line[:_LINE_CHARACTERS]
    java = _JAVA_FRAME.match(line)
    if java:
        package = java.group("method").split(".")[:-2]
        return Frame("/".join([*package, java.group("file")]), int(java.group("line")))
    for pattern in (_PYTHON_FRAME, *_OTHER_FRAMES):
        match = pattern.match(line)
        if match:
            return Frame(match.group("file"), int(match.group("line")), int(match.groupdict().get("column") or 1))
    return None


def _parse_python(lines: List[str]) -> Optional[Traceback]:
    """Parse Python's traceback.

    The last exception of a chain, or of a group, is the one that ended the request. Its frames come first.
    """
    lines = [MARGIN.sub("", line) for line in lines]
    frames: List[Frame] = []
    exceptions: List[str] = []
    is_named = True
    is_in_a_message = False
    for line, following in zip(lines, [*lines[1:], ""]):
        frame = _frame_in(line) if _PYTHON_FRAME.match(line) else None
        if PYTHON_HEADER.search(line) or CHAIN.match(line):
            is_in_a_message = False
        elif frame and is_in_a_message:  # FastAPI ends a message with the place of the endpoint.
            frames.append(frame)
        elif frame:
            has_code = following.startswith("    ") and not _PYTHON_FRAME.match(following)
            frames.append(frame._replace(code=following.strip() if has_code else ""))
            is_named = False
        elif not is_named and re.match(r"[A-Za-z_][\w.<>]*(?::|$)", line):
            exceptions.append(line)
            is_named, is_in_a_message = True, line.endswith(":")
    if not exceptions or not is_named:
        return None
    is_chain = any(map(CHAIN.match, lines)) and exceptions[0] != exceptions[-1] and "Group" not in exceptions[0]
    return Traceback(exceptions[-1], frames[::-1], exceptions[0][:_EXCEPTION_CHARACTERS] if is_chain else "")


def _parse_innermost_first(lines: List[str]) -> Optional[Traceback]:
    """Parse a traceback that begins with its innermost frame, as all but Python's do.

    Java wraps an exception in its container's, so there the last cause is the one that matters.
    """
    head: List[str] = []  # The lines above the frames of the latest cause.
    frames: List[Frame] = []
    outer_frames: List[Frame] = []
    for line in lines:
        frame, thrown = _frame_in(line), _PHP_THROW.search(line)
        if line.startswith("Caused by: "):
            head, frames, outer_frames = [line[len("Caused by: ") :]], [], frames + outer_frames
        elif thrown and not frames:
            head = [f"{thrown.group('name')}: {thrown.group('message')}"]
            frames.append(Frame(thrown.group("file"), int(thrown.group("line"))))
        elif frame:
            frames.append(frame)
            if "': " in line and not any(head):  # Ruby puts the message after its first frame.
                head.append(line.partition("': ")[2])
        elif not frames:
            head.append(line)
    frames += outer_frames
    if not frames:
        return None
    return _of_a_template(head, frames) or Traceback(_exception_in(head), frames)


def _of_a_template(head: List[str], frames: List[Frame]) -> Optional[Traceback]:
    """Return the traceback with its templates as frames, if it is a template's.

    EJS and Pug put each template's place and an excerpt before the message, from the outermost in.
    """
    places = [match for match in map(_TEMPLATE_PLACE.fullmatch, head) if match]
    if not places or not any(map(_MARKED_LINE.match, head)):
        return None
    templates = [Frame(place.group("file"), int(place.group("line"))) for place in reversed(places)]
    message = next(filter(None, reversed(head)))
    return Traceback(f"{places[0].group('name') or 'Error'}: {message}", [*templates, *frames])


def _exception_in(head: List[str]) -> str:
    """Return the exception's type and message.

    `head` is what stands above the frames. The exception may follow a log's own words, or run over several lines.
    """
    head = [line.strip() for line in head if line.strip()]
    for at, line in enumerate(head):
        panic = _GO_PANIC.search(line)
        if panic:
            below = [later for later in head[at + 1 :] if not re.match(r"[\w-]+: (?!error)|[A-Z]+ /|goroutine ", later)]
            return f"panic: {panic.group('message') or next(iter(below), '')}"
    for at, line in reversed(list(enumerate(head))):
        found = _EXCEPTION.search(line)
        if found and not line.startswith("throw "):
            exception = line[found.start() :].rstrip(":")
            has_message_below = line.endswith(":") and head[at + 1 :] and "(" not in line
            return f"{exception}: {head[-1]}" if has_message_below else exception
    return next(filter(_RUBY_EXCEPTION.match, head), next(iter(head), "an exception")).rstrip(":")
