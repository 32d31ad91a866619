"""Takes screenshots, and finds the boxes that a comparison leaves out."""

import contextlib
from typing import Any, List, NamedTuple, Optional, Sequence

from reticle.base.deadline import Deadline
from reticle.base.errors import ReticleError
from reticle.base.schema import brief
from reticle.browser.channel import Box
from reticle.model.steps.target import Target, is_ref
from reticle.page.page import Page
from reticle.page.read.query import find
from reticle.page.read.snapshot import read_lines
from reticle.page.refs import ElementHandle

_MAX_SIDE = 16_000  # Beyond this a browser may return a blank picture.
_SEARCHED_LINES = 5000


class Screenshot(NamedTuple):
    png: bytes
    box: Box  # The part of the document that it shows.
    truncated: Optional[str] = None


def capture(page: Page, ref: Optional[str], full_page: bool, deadline: Deadline) -> Screenshot:
    if ref:
        page.ask_about(page.refs.resolve(ref), "reveal", deadline)
    about = page.about(deadline)
    if not ref and not full_page:
        viewport = Box(x=about.scroll_x, y=about.scroll_y, width=about.width, height=about.height)
        return Screenshot(page.channel.screenshot(None, False), viewport)
    whole = Box(x=0, y=0, width=about.scroll_width, height=about.scroll_height)
    box = _box_of(page, page.refs.resolve(ref), deadline) if ref else whole
    if not box.width or not box.height:
        raise ReticleError(
            "hidden", f"{ref} takes no room, so there is nothing to picture. Give the ref of a visible element."
        )
    cut = f"only the first {_MAX_SIDE} of {box.height:.0f} pixels; give a ref for the rest"
    shown = box.replace(width=min(box.width, _MAX_SIDE), height=min(box.height, _MAX_SIDE))
    return Screenshot(page.channel.screenshot(shown, True), shown, cut if box.height > _MAX_SIDE else None)


def may_show_a_secret(page: Page, deadline: Deadline) -> bool:
    """Return whether a known secret is among the page's text, or in a field that does not hide it."""
    if page.ask("showsASecretField", deadline):
        return True
    if not page.redactor.knows_any:  # Reading a large page keeps it busy for half a second.
        return False
    lines = read_lines(page, None, "full", _SEARCHED_LINES, deadline, is_baseline=True).lines
    shown = "\n".join(line for _, line in lines)
    return page.redactor.known_only(shown) != shown


def picture_for_a_report(page: Page, deadline: Deadline) -> Optional[bytes]:
    """Return the viewport as a JPEG, unless it cannot be had or may show a secret."""
    with contextlib.suppress(ReticleError):
        if page.channel.real_input and not may_show_a_secret(page, deadline):
            return page.channel.screenshot(None, False, as_jpeg=True)
    return None


def mask_boxes(page: Page, masks: Sequence[Any], shot: Screenshot, deadline: Deadline) -> List[Box]:
    """Return the masks' boxes in the picture. A mask that names nothing is refused, since it would hide nothing."""
    boxes = []
    for number, mask in enumerate(masks, 1):
        if isinstance(mask, dict) and set(mask) & set(Box.json_keys()):
            boxes.append(Box.parse(mask, f"mask {number}"))
            continue
        given = {"ref" if is_ref(mask) else "css": mask} if isinstance(mask, str) else mask
        elements = find(page, Target.parse(given, f"mask {number}"), 100, deadline).elements
        if not elements:
            raise ReticleError(
                "no_match", f"mask {number}, {brief(mask)}, matches nothing visible. Correct it or leave it out."
            )
        for box in (_box_of(page, page.refs.resolve(element.ref), deadline) for element in elements):
            boxes.append(box.replace(x=box.x - shot.box.x, y=box.y - shot.box.y))
    return boxes


def _box_of(page: Page, element: ElementHandle, deadline: Deadline) -> Box:
    """Return an element's box in the top document's coordinates."""
    own, host = page.ask_about(element, "box", deadline), element.host
    if host is None:
        return Box.load(own)
    outer, border = _box_of(page, host, deadline), page.ask_about(host, "box", deadline)["border"]
    return Box.load(own).replace(x=outer.x + border + own["viewX"], y=outer.y + border + own["viewY"])
