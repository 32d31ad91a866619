"""Takes, shrinks and compares screenshots.

The pixel work runs in gevent's thread pool, or a healthy daemon would look frozen.
"""

import functools
import io
from pathlib import Path
from typing import Any, List, NamedTuple, Optional, Sequence, Tuple

import gevent
from PIL import Image, ImageChops, ImageDraw

from reticle import home
from reticle.deadline import Deadline
from reticle.errors import ReticleError
from reticle.page.page import Page
from reticle.page.read.query import find
from reticle.page.refs import Element, is_ref
from reticle.schema import Json, Key, brief, check
from reticle.verdict.targets import parse_target

_MAX_HEIGHT = 16_000  # Beyond this a browser may return a blank picture.
_MAX_PREVIEW_BYTES = 700_000  # Under 1 MB once it is base64.
_MAX_PREVIEW_SIDE = 7800  # Models refuse a side of 8,000.
_BOX = {side: Key("number", required=True) for side in ("x", "y", "width", "height")}


class Shot(NamedTuple):
    png: bytes
    box: Json  # The part of the document that it shows.
    remarks: Json


class Preview(NamedTuple):
    data: bytes
    mime_type: str
    width: int  # Of the full picture.
    height: int


def capture(page: Page, ref: Optional[str], full_page: bool, deadline: Deadline) -> Shot:
    if ref:
        page.ask_about(page.refs.resolve(ref), "reveal", deadline)
    about = page.ask("about", deadline)
    if not ref and not full_page:
        return Shot(
            page.channel.screenshot(None, False),
            {"x": about["scrollX"], "y": about["scrollY"], "width": about["width"]},
            {},
        )
    box = (
        _box_of(page, page.refs.resolve(ref), deadline)
        if ref
        else {"x": 0, "y": 0, "width": about["scrollWidth"], "height": about["scrollHeight"]}
    )
    if not box["width"] or not box["height"]:
        raise ReticleError(
            "hidden", f"{ref} takes no room, so there is nothing to picture. Give the ref of a visible element."
        )
    remarks = (
        {"truncated": f"only the first {_MAX_HEIGHT} of {box['height']:.0f} pixels; give a ref for the rest"}
        if box["height"] > _MAX_HEIGHT
        else {}
    )
    box = {**box, "width": min(box["width"], _MAX_HEIGHT), "height": min(box["height"], _MAX_HEIGHT)}
    return Shot(page.channel.screenshot(box, True), box, remarks)


def _box_of(page: Page, element: Element, deadline: Deadline) -> Json:
    """In the top document's coordinates."""
    own = page.ask_about(element, "box", deadline)
    box = {side: own[side] for side in _BOX}
    if element.frame.parent and element.frame.host:
        host = Element(element.frame.parent, **element.frame.host)
        outer, border = _box_of(page, host, deadline), page.ask_about(host, "box", deadline)["border"]
        box.update(x=outer["x"] + border + own["viewX"], y=outer["y"] + border + own["viewY"])
    return box


def mask_boxes(page: Page, masks: Sequence[Any], shot: Shot, deadline: Deadline) -> List[Json]:
    """In the picture's coordinates. A mask that names nothing is refused, since it would hide nothing."""
    boxes = []
    for number, mask in enumerate(masks, 1):
        if isinstance(mask, dict) and set(mask) & set(_BOX):
            boxes.append(check(mask, _BOX, f"mask {number}"))
            continue
        target = parse_target(
            {"ref" if is_ref(mask) else "css": mask} if isinstance(mask, str) else mask, f"mask {number}"
        )
        elements = find(page, target, 100, deadline).elements
        if not elements:
            raise ReticleError(
                "no_match", f"mask {number}, {brief(mask)}, matches nothing visible. Correct it or leave it out."
            )
        for box in (_box_of(page, page.refs.resolve(each["ref"]), deadline) for each in elements):
            boxes.append({**box, "x": box["x"] - shot.box["x"], "y": box["y"] - shot.box["y"]})
    return boxes


def save(path: Path, png: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    home.write_atomically(path, png)


def preview(png: bytes) -> Preview:
    """The picture at a size that fits in a reply."""
    return gevent.get_hub().threadpool.apply(_preview, (png,))  # type: ignore[no-any-return]


def _preview(png: bytes) -> Preview:
    picture = Image.open(io.BytesIO(png))
    if len(png) <= _MAX_PREVIEW_BYTES and max(picture.size) <= _MAX_PREVIEW_SIDE:
        return Preview(png, "image/png", *picture.size)
    smaller, side = picture.convert("RGB"), min(max(picture.size), _MAX_PREVIEW_SIDE)
    while True:
        smaller.thumbnail((side, side))
        data = _encoded(smaller, "JPEG")
        if len(data) <= _MAX_PREVIEW_BYTES:
            return Preview(data, "image/jpeg", *picture.size)
        side = side * 3 // 4


def compare(baseline: Path, shot: Shot, masks: Sequence[Json], threshold: float) -> Tuple[Json, bytes]:
    """Return how much differs, and a faded picture with that in red."""
    try:
        saved = Image.open(io.BytesIO(baseline.read_bytes()))
        saved.load()
    except (OSError, ValueError, Image.DecompressionBombError):
        raise ReticleError(
            "bad_file", f"{baseline} is not a picture that can be read. Take it again with reticle_screenshot."
        ) from None
    return gevent.get_hub().threadpool.apply(_compare, (saved, shot, masks, threshold))  # type: ignore[no-any-return]


def _compare(saved: Image.Image, shot: Shot, masks: Sequence[Json], threshold: float) -> Tuple[Json, bytes]:
    taken = Image.open(io.BytesIO(shot.png))
    whole = (0, 0, max(saved.width, taken.width), max(saved.height, taken.height))
    before, after = (picture.convert("RGB").crop(whole) for picture in (saved, taken))
    distance = functools.reduce(ImageChops.lighter, ImageChops.difference(before, after).split())
    changed = distance.point([255 * (level > threshold * 255) for level in range(256)])
    scale = taken.width / shot.box["width"]
    for mask in masks:
        ImageDraw.Draw(changed).rectangle(
            [scale * edge for edge in (mask["x"], mask["y"], mask["x"] + mask["width"], mask["y"] + mask["height"])],
            fill=0,
        )
    pixels, bounds = changed.histogram()[255], changed.getbbox()
    found: Json = {"changedPixels": pixels, "ratio": float(f"{pixels / (whole[2] * whole[3]):.3g}")}
    if bounds:
        found["region"] = {
            "x": bounds[0],
            "y": bounds[1],
            "width": bounds[2] - bounds[0],
            "height": bounds[3] - bounds[1],
        }
    if saved.size != taken.size:
        found["sizes"] = "was {}x{}, is {}x{}".format(*saved.size, *taken.size)
    marked = Image.blend(after, Image.new("RGB", after.size, "white"), 0.7)
    marked.paste("red", mask=changed)
    return found, _encoded(marked, "PNG")


def _encoded(picture: Image.Image, kind: str) -> bytes:
    buffer = io.BytesIO()
    picture.save(buffer, kind)
    return buffer.getvalue()
