"""Turns a call stack into a `file:line` in the project."""

import contextlib
import os
import re
from typing import List, NamedTuple, Optional, Sequence

from reticle.base.deadline import Deadline
from reticle.base.errors import ReticleError
from reticle.base.record import Record
from reticle.page.page import Page
from reticle.page.read.templates import line_in_template
from reticle.page.refs import ElementHandle
from reticle.redact import redact_url
from reticle.sources.ownership import is_library
from reticle.sources.paths import in_project

_SECONDS = 4.0


class Markup(Record):
    """How to tell an element's line, where its framework knows only the file."""

    tag: str
    clues: Sequence[str] = ()


class Component(Record):
    """One of the components behind an element, as the probe describes it."""

    name: Optional[str] = None
    place: Optional[str] = None  # "file:line" or "file", where the framework says so.
    column: Optional[int] = None  # Of that place, as React 18 gives it.
    stack: Sequence[str] = ()  # The place in the served code, where it does not.
    written: Optional[Markup] = None


class OwnFrame(NamedTuple):
    position: int  # In its stack.
    place: str
    is_in_project: bool  # If not, the place is in a script or a page as it was served.

    @property
    def source(self) -> Optional[str]:
        return self.place if self.is_in_project else None


class OwnComponent(NamedTuple):
    position: int  # Among the components behind the element.
    name: Optional[str]
    source: Optional[str]


def locate(page: Page, stack: Sequence[str], deadline: Deadline) -> Optional[str]:
    """Return the place of the first frame that is in the app's own code, if that is a file of the project."""
    found = first_own_frame(page, stack, deadline)
    return found.source if found else None


def own_component(page: Page, components: Sequence[Component], deadline: Deadline) -> Optional[OwnComponent]:
    """Return the first of the components behind an element that the app wrote."""
    mapped = first_own_frame(page, [next(iter(component.stack), "") for component in components], deadline)
    for index, component in enumerate(components):
        if component.place and not is_library(component.place):
            return OwnComponent(index, component.name, _place_of(component, page, deadline))
        if mapped and mapped.position == index:
            return OwnComponent(index, component.name, mapped.source)
    return OwnComponent(0, components[0].name, None) if components else None


def components_of(page: Page, element: ElementHandle, deadline: Deadline) -> List[Component]:
    return [Component.load(sent) for sent in page.ask_about(element, "inspect", deadline)["components"]]


def of_element(page: Page, element: ElementHandle, deadline: Deadline) -> Optional[str]:
    """Return where the app wrote an element, if it is still in the page and its framework says."""
    with contextlib.suppress(ReticleError):
        found = own_component(page, components_of(page, element, deadline.within(1)), deadline)
        return found.source if found else None
    return None


def first_own_frame(page: Page, stack: Sequence[str], deadline: Deadline) -> Optional[OwnFrame]:
    ours = [place if page.site.is_first_party(place) else "" for place in stack]
    if any(ours):
        with contextlib.suppress(ReticleError):
            found = page.ask("locateSource", deadline.within(_SECONDS), stack=ours)
            if found:
                file = _project_file(page, found["file"])
                named = file or redact_url(in_project(page.settings.project, found["file"]))
                return OwnFrame(found["index"], f"{named}:{found['line']}", file is not None)
    return None


def _project_file(page: Page, served: str) -> Optional[str]:
    """Return the project's file. A page's own address, or a bundle with no source map, is none."""
    file = in_project(page.settings.project, served)
    return file if os.path.isfile(os.path.join(page.settings.project, file)) else None


def _place_of(component: Component, page: Page, deadline: Deadline) -> Optional[str]:
    project = page.settings.project
    served, line = re.findall(r"(.*?)(?::(\d+))?$", component.place or "")[0]
    file = _project_file(page, served)
    if file is None:
        return None
    if line and component.column:
        with contextlib.suppress(ReticleError):
            place = {"file": served, "line": int(line), "column": component.column}
            line = page.ask("authorsLine", deadline.within(_SECONDS), **place)["line"]
    if not line and component.written and file.endswith(".vue"):
        line = line_in_template(project, file, component.written.tag, component.written.clues)
    return f"{file}:{line}" if line else file
