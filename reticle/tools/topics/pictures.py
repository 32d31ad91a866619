"""Tools that take and compare screenshots."""

from pathlib import Path
from typing import Any, Optional, Sequence

from reticle.base.errors import ReticleError
from reticle.base.record import Record, key
from reticle.base.schema import non_empty
from reticle.files import saving
from reticle.files.confinement import named_file
from reticle.page.read import pixels
from reticle.page.read.screenshots import capture, mask_boxes
from reticle.tools.registry import Call, tool
from reticle.tools.replies import Picture, Reply


class _Subject(Record):
    ref: Optional[str] = None
    full_page: bool = key(default=False, name="fullPage")


class ScreenshotArgs(_Subject):
    name: str = key(default="last", doc="Keeps it as a baseline for reticle_visual_diff.")


@tool(listed=False)
def screenshot(call: Call, args: ScreenshotArgs) -> Reply:
    """A picture of the viewport, the whole page or one element.

    The full file goes to .reticle/screenshots.
    """
    path = _path(call, args.name)
    shot = capture(call.page(), args.ref, args.full_page, call.deadline)
    preview = _save(call, path, shot.png)
    told = {"path": str(path), "width": preview.width, "height": preview.height}
    return Picture({**told, **non_empty(truncated=shot.truncated)}, *preview[:2])


class DiffArgs(_Subject):
    baseline: str = key(doc="The name of a screenshot.")
    threshold: float = key(default=0.1, doc="How far a pixel's colour may differ, from 0 to 1 (0.1).", most=1)
    max_ratio: float = key(default=0, name="maxRatio", doc="The share of pixels that may differ (0).", most=1)
    masks: Sequence[Any] = key(default=(), doc="Parts to leave out: targets, or {x, y, width, height}.")


@tool(listed=False)
def visual_diff(call: Call, args: DiffArgs) -> Reply:
    """Compare the page with a named screenshot.

    If they differ, gives where, and a picture with the changes in red.
    """
    path = _path(call, args.baseline)
    if not path.is_file():
        advice = "Take it with reticle_screenshot and that name."
        raise ReticleError("no_baseline", f"there is no screenshot {path}. {advice}")
    page = call.page()
    call.caller.recorder.leave_out(page, "reticle_visual_diff", "baseline")
    shot = capture(page, args.ref, args.full_page, call.deadline)
    found = pixels.compare(path, shot, mask_boxes(page, args.masks, shot, call.deadline), args.threshold)
    matched = not found.sizes and found.ratio <= args.max_ratio
    told = {"matched": matched, **found.to_json(), **non_empty(truncated=shot.truncated)}
    if matched:
        return told
    path = _path(call, path.stem[:90] + ".diff")
    return Picture({**told, "path": str(path)}, *_save(call, path, found.marked)[:2])


def _path(call: Call, name: str) -> Path:
    return named_file(call.caller.settings.project, "screenshots", name, ".png")


def _save(call: Call, path: Path, png: bytes) -> pixels.Preview:
    saving.save(path, png, saving.FileKind("a PNG picture", pixels.is_png), call.caller.settings.project)
    return pixels.preview(png)
