"""Finds the message and the `file:line` in a dev server's overlay."""

import contextlib
import re
from typing import Optional, Tuple

from reticle.base.deadline import Deadline
from reticle.base.errors import ReticleError
from reticle.model.screen.build_error import BuildError
from reticle.page.frames import Overlay, Survey
from reticle.page.page import Page
from reticle.redact import excerpt
from reticle.sources.paths import in_project

_MESSAGE_CHARACTERS = 300
_LINE_CHARACTERS = 500
_ASK_SECONDS = 2
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
# Lines of quoted source, and the drawing around them.
_QUOTED = re.compile(r"\s*(>?\s*\d*\s*[|│╷╵]|[╭╰─`,:·]|-+[╯']|\^)")
_FILLER = re.compile(
    r"Module build failed|Transform failed with|Parsing ecmascript|Error:$|Caused by|You may need|File was processed"
    r"|Import trace|at |\./\S+$"
)
_MARKED_LINE = (r"^> *(\d+) *\|", r"^(\d+) *[|│].*\n[:|│·] *\^")
_LABEL = re.compile(r"^(Error:\s+|[x\u00d7]\s+|\S+:\d+:\d+:?\s+|\S*/\S+\.\w+:\s+)+")
_PLACE_IN_TEXT = re.compile(r"(?<!\S)((?:[A-Za-z]:)?[^\s:'\"`]*\.[A-Za-z]\w*):(\d*)")
_FILE_ALONE = re.compile(r"^((?:[A-Za-z]:|\.)?[/\\]\S+\.\w+)()$", re.MULTILINE)
_PLACE = re.compile(r"(.+?\.[A-Za-z]\w*)(?:\?[^\s:]*)?(?:(?::| \(?)(\d+)\b.*| \(.*)?")


class DoesNotCompile(ReticleError):
    """A target could not be worked, and a build error is the likely reason."""

    def __init__(self, error: ReticleError, build: BuildError, fact: str = "") -> None:
        """It keeps the code, but not the advice: with the overlay dismissed, the page would run old code."""
        consequence = fact or "the target is out of reach."
        super().__init__(error.code, f"{build.describe()}, so {consequence} Fix that first.")
        self.build = build


def shown(page: Page, survey: Survey) -> Optional[BuildError]:
    for answer in survey.answers:
        if answer.overlay and answer.frame.visible and page.site.is_first_party(answer.url):
            return parse(answer.overlay, page.settings.project)
    return None


def explained(error: ReticleError, fact: str, page: Page, deadline: Deadline) -> ReticleError:
    with contextlib.suppress(ReticleError):
        build = shown(page, page.frames.survey("about", {}, deadline.within(_ASK_SECONDS)))
        return DoesNotCompile(error, build, fact) if build else error
    return error


def parse(overlay: Overlay, project: str) -> BuildError:
    lines = [line.strip()[:_LINE_CHARACTERS] for line in _COLOUR.sub("", overlay.text).splitlines() if line.strip()]
    said = [line for line in lines if not _QUOTED.match(line)]
    message = next((line for line in said if not _FILLER.match(line)), said[0] if said else overlay.title)
    message = _LABEL.sub("", message)
    file, line = _place(overlay.place.strip()[:_LINE_CHARACTERS], "\n".join(lines))
    source = file and in_project(project, file) + (f":{line}" if line else "")
    wording = "\n".join([overlay.title, overlay.place, *said])
    return BuildError(excerpt(message.replace(f"{project}/", ""), _MESSAGE_CHARACTERS), source or None, wording)


def _place(place: str, text: str) -> Tuple[str, str]:
    """Return the error's file and line.

    The compiler's words may have the folder or the line that the overlay leaves out.
    """
    named = _PLACE.fullmatch(place) or _PLACE_IN_TEXT.search(text) or _FILE_ALONE.search(text)
    if not named:
        return "", ""
    file, line = named.groups()
    name = re.escape(re.split(r"[\\/]", file)[-1])
    longer = re.findall(rf"(?<![^\s'\"])[^\s'\"]*/{name}", text) if name == re.escape(file) else []
    ways = (*_MARKED_LINE, rf"{name}[: (](\d+)[:,]\d", r"\((\d+):\d+\)")
    told = (found for way in ways for found in re.findall(way, text, re.MULTILINE))
    return longer[-1] if longer else file, line or next(told, "")
