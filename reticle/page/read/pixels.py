"""Shrinks and compares pictures.

The work runs in gevent's thread pool, or a healthy daemon would look frozen. Pillow loads with the first picture.
"""

import contextlib
import functools
import io
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Optional, Sequence

import gevent

from reticle.base.errors import ReticleError
from reticle.base.record import Record, internal, key
from reticle.browser.channel import Box
from reticle.page.read.screenshots import Screenshot

if TYPE_CHECKING:
    import PIL.Image

_MAX_PREVIEW_BYTES = 700_000  # Under 1 MB once it is base64.
_MAX_PREVIEW_SIDE = 7800  # Models refuse a side of 8,000.


class Preview(NamedTuple):
    data: bytes
    mime_type: str
    width: int  # Of the full picture.
    height: int


class Difference(Record):
    changed_pixels: int = key(name="changedPixels")
    ratio: float
    region: Optional[Box] = None
    sizes: Optional[str] = None  # If they differ.
    marked: bytes = internal(default=b"")  # A faded picture with the changes in red.


def preview(png: bytes) -> Preview:
    """Return the picture at a size that fits in a reply."""
    found: Preview = gevent.get_hub().threadpool.apply(_preview, (_open(png), png))
    return found


def compare(baseline: Path, shot: Screenshot, masks: Sequence[Box], threshold: float) -> Difference:
    try:
        saved = _open(baseline.read_bytes())
        saved.load()
    except (OSError, ValueError):
        raise ReticleError(
            "bad_file", f"{baseline} is not a picture that can be read. Take it again with reticle_screenshot."
        ) from None
    found: Difference = gevent.get_hub().threadpool.apply(_compare, (saved, shot, masks, threshold))
    return found


def is_png(path: Path) -> bool:
    with contextlib.suppress(OSError, ValueError):
        return _open(path.read_bytes()).format == "PNG"
    return False


def _open(data: bytes) -> "PIL.Image.Image":
    from PIL import Image

    try:
        return Image.open(io.BytesIO(data))
    except Image.DecompressionBombError as error:
        raise ValueError(str(error)) from None


def _preview(picture: "PIL.Image.Image", png: bytes) -> Preview:
    if len(png) <= _MAX_PREVIEW_BYTES and max(picture.size) <= _MAX_PREVIEW_SIDE:
        return Preview(png, "image/png", *picture.size)
    smaller, side = picture.convert("RGB"), min(max(picture.size), _MAX_PREVIEW_SIDE)
    while True:
        smaller.thumbnail((side, side))
        data = _encoded(smaller, "JPEG")
        if len(data) <= _MAX_PREVIEW_BYTES:
            return Preview(data, "image/jpeg", *picture.size)
        side = side * 3 // 4


def _compare(saved: "PIL.Image.Image", shot: Screenshot, masks: Sequence[Box], threshold: float) -> Difference:
    from PIL import Image, ImageChops, ImageDraw

    taken = _open(shot.png)
    whole = (0, 0, max(saved.width, taken.width), max(saved.height, taken.height))
    before, after = (picture.convert("RGB").crop(whole) for picture in (saved, taken))
    distance = functools.reduce(ImageChops.lighter, ImageChops.difference(before, after).split())
    changed = distance.point([255 * (level > threshold * 255) for level in range(256)])
    scale = taken.width / shot.box.width
    for mask in masks:
        edges = (mask.x, mask.y, mask.x + mask.width, mask.y + mask.height)
        ImageDraw.Draw(changed).rectangle([scale * edge for edge in edges], fill=0)
    pixels, bounds = changed.histogram()[255], changed.getbbox()
    marked = Image.blend(after, Image.new("RGB", after.size, "white"), 0.7)
    marked.paste("red", mask=changed)
    return Difference(
        changed_pixels=pixels,
        ratio=float(f"{pixels / (whole[2] * whole[3]):.3g}"),
        region=bounds and Box(x=bounds[0], y=bounds[1], width=bounds[2] - bounds[0], height=bounds[3] - bounds[1]),
        sizes="was {}x{}, is {}x{}".format(*saved.size, *taken.size) if saved.size != taken.size else None,
        marked=_encoded(marked, "PNG"),
    )


def _encoded(picture: "PIL.Image.Image", kind: str) -> bytes:
    buffer = io.BytesIO()
    picture.save(buffer, kind)
    return buffer.getvalue()
