"""Tools that take and compare screenshots."""

from reticle.errors import ReticleError
from reticle.schema import Key, refuse
from reticle.tools.registry import Call, Result, tool
from reticle.tools.results import Picture

_SUBJECT = {"ref": Key("string"), "fullPage": Key("boolean")}


@tool({**_SUBJECT, "name": Key("string", "Keeps it as a baseline for reticle_visual_diff.")}, listed=False)
def screenshot(call: Call) -> Result:
    """A picture of the viewport, the whole page or one element. The full file goes to .reticle/screenshots."""
    from reticle.files import named_file
    from reticle.page.read import screenshots

    path = named_file(call.caller.settings.project, "screenshots", call.args.get("name", "last"), ".png")
    shot = screenshots.capture(call.page(), call.args.get("ref"), call.args.get("fullPage", False), call.deadline)
    screenshots.save(path, shot.png)
    preview = screenshots.preview(shot.png)
    return Picture(
        {"path": str(path), "width": preview.width, "height": preview.height, **shot.remarks},
        preview.data,
        preview.mime_type,
    )


@tool(
    {
        "baseline": Key("string", "The name of a screenshot.", required=True),
        "threshold": Key("number", "How far a pixel's colour may differ, from 0 to 1 (0.1)."),
        "maxRatio": Key("number", "The share of pixels that may differ (0)."),
        "masks": Key("array", "Parts to leave out: targets, or {x, y, width, height}.", items="any"),
        **_SUBJECT,
    },
    listed=False,
)
def visual_diff(call: Call) -> Result:
    """Compare the page with a named screenshot. If they differ, gives where, and a picture with the changes in red."""
    from reticle.files import named_file
    from reticle.page.read import screenshots

    args, project = call.args, call.caller.settings.project
    path = named_file(project, "screenshots", args["baseline"], ".png")
    if max(args.get("threshold", 0), args.get("maxRatio", 0)) > 1:
        raise refuse('"threshold" and "maxRatio" run from 0 to 1.')
    if not path.is_file():
        raise ReticleError(
            "no_baseline", f"there is no screenshot {path}. Take it with reticle_screenshot and that name."
        )
    page = call.page()
    call.caller.workspace.recorder.leave_out(page, "reticle_visual_diff", "baseline")
    shot = screenshots.capture(page, args.get("ref"), args.get("fullPage", False), call.deadline)
    masks = screenshots.mask_boxes(page, args.get("masks", []), shot, call.deadline)
    found, marked = screenshots.compare(path, shot, masks, args.get("threshold", 0.1))
    result = {"matched": "sizes" not in found and found["ratio"] <= args.get("maxRatio", 0), **found, **shot.remarks}
    if result["matched"]:
        return result
    diff_path = named_file(project, "screenshots", path.stem[:90] + ".diff", ".png")
    screenshots.save(diff_path, marked)
    preview = screenshots.preview(marked)
    return Picture({**result, "path": str(diff_path)}, preview.data, preview.mime_type)
