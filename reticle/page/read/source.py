"""Turns a call stack into a `file:line` in the project."""

import contextlib
import os
import re
from typing import Iterator, List, Optional, Sequence, Tuple
from urllib.parse import unquote

from reticle.deadline import Deadline
from reticle.errors import ReticleError
from reticle.page.page import Page
from reticle.page.read.templates import line_in_template
from reticle.page.refs import Element
from reticle.schema import Json
from reticle.verdict.evidence import Evidence

_SECONDS = 4.0
_MAX_FOLDERS = 3000
_SKIPPED = {"node_modules", "venv", "__pycache__", "site-packages"}


def locate(page: Page, stack: Sequence[str], deadline: Deadline) -> Optional[Tuple[int, str]]:
    """Return the first frame that is in the app's own code: its index, and its place."""
    parties = Evidence(page.url, 0, first_party=page.settings.first_party)
    ours = [place if parties.is_first_party(place) else "" for place in stack]
    if any(ours):
        with contextlib.suppress(ReticleError):
            found = page.ask("locateSource", deadline.within(_SECONDS), stack=ours)
            if found:
                return found["index"], f"{in_project(page.settings.project, found['file'])}:{found['line']}"
    return None


def own_component(page: Page, components: Sequence[Json], deadline: Deadline) -> Optional[Tuple[int, Json]]:
    """Of the components behind an element, the first that the app wrote: its index, and its name and place."""
    mapped = locate(page, [next(iter(each.get("stack") or ()), "") for each in components], deadline)
    for index, component in enumerate(components):
        place = component.get("place")
        if place and "node_modules" not in place:
            return index, {"component": component.get("name"), "source": _place_of(component, page.settings.project)}
        if mapped and mapped[0] == index:
            return index, {"component": component.get("name"), "source": mapped[1]}
    return (0, {"component": components[0].get("name")}) if components else None


def of_element(page: Page, element: Element, deadline: Deadline) -> Optional[str]:
    """Where the app wrote an element, if it is still in the page and its framework says."""
    with contextlib.suppress(ReticleError):
        found = own_component(page, page.ask_about(element, "inspect", deadline.within(1))["components"], deadline)
        return found[1].get("source") if found else None
    return None


def _place_of(component: Json, project: str) -> str:
    served, line = re.findall(r"(.*?)(?::(\d+))?$", component["place"])[0]
    file = in_project(project, served)
    if not line and "written" in component and file.endswith(".vue"):
        line = line_in_template(project, file, component["written"]["tag"], component["written"]["clues"])
    return f"{file}:{line}" if line else file


def in_project(project: str, source: str) -> str:
    """Find the file that a served or mapped path stands for: the one whose path ends most like it."""
    path = unquote(re.sub(r"^[\w-]+://[^/]*|[?#].*", "", source)).replace("\\", "/")
    parts = [
        part
        for part in path.split("/")
        if part not in ("", ".", "..", "@fs") and not re.fullmatch(r"[\[(].*(project|browser|pages-dir).*[\])]", part)
    ]
    if not parts:
        parts = ["index.html"]
    for start in range(max(1, len(parts) - 1)):
        if os.path.isfile(os.path.join(project, *parts[start:])):
            return "/".join(parts[start:])
    scored = sorted((-_shared_ending(parts, found), len(found), found) for found in _files_named(project, parts[-1]))
    is_clear = len(scored) == 1 or (scored and scored[0][0] < scored[1][0])
    return "/".join(scored[0][2] if is_clear else parts)


def _shared_ending(ours: Sequence[str], theirs: Sequence[str]) -> int:
    return next(
        (count for count, (a, b) in enumerate(zip(reversed(ours), reversed(theirs))) if a != b),
        min(len(ours), len(theirs)),
    )


def _files_named(project: str, name: str) -> Iterator[List[str]]:
    for _, (folder, inner, files) in zip(range(_MAX_FOLDERS), os.walk(project)):
        inner[:] = [each for each in inner if each not in _SKIPPED and not each.startswith(".")]
        if name in files:
            yield os.path.relpath(os.path.join(folder, name), project).split(os.sep)
