"""Turns a call stack into a `file:line` in the project."""

import contextlib
import os
import re
from typing import List, NamedTuple, Optional, Sequence, Tuple

from reticle.deadline import Deadline
from reticle.errors import ReticleError
from reticle.page.page import Page
from reticle.page.read.templates import line_in_template
from reticle.page.refs import ElementHandle
from reticle.record import Record
from reticle.redact import redact_url
from reticle.source_files import in_project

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


class OwnComponent(NamedTuple):
    position: int  # Among the components behind the element.
    name: Optional[str]
    source: Optional[str]


def locate(page: Page, stack: Sequence[str], deadline: Deadline) -> Optional[str]:
    """The place of the first frame that is in the app's own code."""
    found = _first_own_frame(page, stack, deadline)
    return found[1] if found else None


def own_component(page: Page, components: Sequence[Component], deadline: Deadline) -> Optional[OwnComponent]:
    """Of the components behind an element, the first that the app wrote."""
    mapped = _first_own_frame(page, [next(iter(each.stack), "") for each in components], deadline)
    for index, component in enumerate(components):
        if component.place and "node_modules" not in component.place:
            return OwnComponent(index, component.name, _place_of(component, page, deadline))
        if mapped and mapped[0] == index:
            return OwnComponent(index, component.name, mapped[1])
    return OwnComponent(0, components[0].name, None) if components else None


def components_of(page: Page, element: ElementHandle, deadline: Deadline) -> List[Component]:
    return [Component.load(each) for each in page.ask_about(element, "inspect", deadline)["components"]]


def of_element(page: Page, element: ElementHandle, deadline: Deadline) -> Optional[str]:
    """Where the app wrote an element, if it is still in the page and its framework says."""
    with contextlib.suppress(ReticleError):
        found = own_component(page, components_of(page, element, deadline.within(1)), deadline)
        return found.source if found else None
    return None


def _first_own_frame(page: Page, stack: Sequence[str], deadline: Deadline) -> Optional[Tuple[int, str]]:
    ours = [place if page.site.is_first_party(place) else "" for place in stack]
    if any(ours):
        with contextlib.suppress(ReticleError):
            found = page.ask("locateSource", deadline.within(_SECONDS), stack=ours)
            if found:
                return found["index"], f"{_named(page, found['file'])}:{found['line']}"
    return None


def _named(page: Page, served: str) -> str:
    """Return the project's file. A script with none is named by its page's path, which can hold a token."""
    file = in_project(page.settings.project, served)
    return file if os.path.exists(os.path.join(page.settings.project, file)) else redact_url(file)


def _place_of(component: Component, page: Page, deadline: Deadline) -> str:
    project = page.settings.project
    served, line = re.findall(r"(.*?)(?::(\d+))?$", component.place or "")[0]
    file = in_project(project, served)
    if line and component.column:
        with contextlib.suppress(ReticleError):
            place = {"file": served, "line": int(line), "column": component.column}
            line = page.ask("authorsLine", deadline.within(_SECONDS), **place)["line"]
    if not line and component.written and file.endswith(".vue"):
        line = line_in_template(project, file, component.written.tag, component.written.clues)
    return f"{file}:{line}" if line else file
