"""What a person can do with a pointer, a clipboard and files, and what a page can ask of them."""

from tests.support.cases._case import Case, never
from tests.support.driving import all_of, button, element, net, text

PAD, ZONE = {"css": "#pad"}, {"css": "#zone"}
CANVAS = '<canvas id=pad width=300 height=200 style="display:block;margin:0.7px 0.5px;touch-action:none"></canvas>'
CSV = {"name": "rows.csv", "content": "a,b"}
MAKE_INPUT = """const input = Object.assign(document.createElement("input"), { type: "file" });
input.onchange = async () => say(await input.files[0].text());"""
EXPORT = '<a href="/api/export?download=rows.csv&body=name,Ada">Export</a>'
LINK = {"role": "link"}
SAVE_BLOB = """const save = (name, ...parts) =>
  Object.assign(document.createElement("a"), { href: URL.createObjectURL(new Blob(parts)), download: name }).click();"""


def on_canvas(script, shows, action, html=CANVAS, needs="", **args):
    page = button("", html, script)
    return Case(page, text(shows), "yes", target=PAD, action=action, args=args, needs=needs)


def uploading(onclick, html="", **more):
    return Case(button(f"{MAKE_INPUT} {onclick}", html), text("a,b"), "yes", action="upload", args=CSV, **more)


def download(**keys):
    return {"kind": "download", **keys}


def saving(what, claim, verified, says="", **more):
    page = button(f"save({what})", script=SAVE_BLOB)
    return Case(page, claim, verified, says, at_timeout=verified != "yes", needs="no tab", **more)


WORK_OFF = """const queue = [], BEAT = "/api/beat?status=500";
(function tick() { queue.splice(0).forEach((url) => post(url)); requestAnimationFrame(tick) })();"""
TELL_SPOT = "pad.onclick = (e) => say(`At ${e.offsetX},${e.offsetY}.`)"
CASES = {
    "a_click_lands_on_its_spot": on_canvas(TELL_SPOT, "At 20,150.", "click", needs="real input", x=20, y=150),
    "a_spot_far_down_a_canvas_is_scrolled_to": on_canvas(
        "pad.onclick = (e) => say(e.offsetY > 2890 && e.offsetY < 2910 ? 'There' : e.offsetY)",
        "There",
        "click",
        '<div style="height:300px;overflow:auto"><canvas id=pad width=300 height=3000></canvas></div>',
        x=5,
        y=2900,
    ),
    "a_spot_outside_its_target_is_refused": Case(
        button("", CANVAS, TELL_SPOT), text("At"), "error", "300 by 200", target=PAD, args={"x": 300, "y": 5}
    ),
    "a_drag_goes_its_distance": on_canvas(
        "let a; pad.onpointerdown = (e) => (a = e); pad.onpointerup = (e) => say(`By ${e.x - a.x},${e.y - a.y}.`)",
        "By 80,-30.",
        "drag",
        dx=80,
        dy=-30,
    ),
    "an_item_that_is_draggable_only_once_pressed_is_dropped": Case(
        button(
            html="<div id=pad>Item</div><div id=zone style='height:99px'>Basket</div>",
            script="""pad.onpointerdown = () => (pad.draggable = true); zone.ondragover = () => false;
            zone.ondrop = () => (say("Dropped"), false); pad.ondragstart = (e) => e.dataTransfer.setData("a", "b")""",
        ),
        text("Dropped"),
        "yes",
        target=PAD,
        action="drag",
        args={"to": ZONE},
    ),
    "a_write_that_a_standing_loop_of_frames_works_off_is_the_actions": Case(
        button("queue.push('/api/save')", script=WORK_OFF), net("/api/save", count=1), "yes", one_browser=True
    ),
    "so_is_its_failure_when_the_claim_is_met_before_that_frame": Case(
        button("queue.push('/api/save?status=500'); say('Saved')", script=WORK_OFF), text("Saved"), "no", "500"
    ),
    "a_write_that_such_a_loop_makes_all_the_time_is_not": Case(
        button("await sleep(200); say('Done')", script=f"{WORK_OFF} setInterval(() => queue.push(BEAT), 60)"),
        text("Done"),
        "yes",
        one_browser=True,
    ),
    "the_wheel_turns": on_canvas("pad.onwheel = (e) => say(e.deltaY < 0 ? 'In' : 'Out')", "In", "wheel", dy=-120),
    "the_wheel_scrolls": on_canvas(
        "pad.onscroll = () => say(`Down ${pad.scrollTop}.`)",
        "Down 240.",
        "wheel",
        '<div id=pad style="height:99px;overflow:auto"><p style="height:999px">Rows</div>',
        dy=240,
    ),
    "a_tap_is_a_touch": Case(
        button(script="go.onpointerup = (e) => say(e.pointerType)"),
        text("touch"),
        "yes",
        action="tap",
        needs="real input",
    ),
    "a_menu_for_a_mouse_shows": Case(
        "<style>p{display:none} @media (hover:hover) and (pointer:fine){button:hover+p{display:block}}</style>"
        "<h1>Menu</h1><button>Go</button><p>Tip",
        text("Tip"),
        "yes",
        action="hover",
        needs="real input",
    ),
    "a_paste_fires_its_event_and_goes_in": Case(
        button("", "<input id=pad value=No>", "pad.onpaste = (e) => say(`Got ${e.clipboardData.getData('text')}`)"),
        all_of(text("Got 123"), element(PAD, value="No123")),
        "yes",
        target=PAD,
        action="paste",
        args={"text": "123"},
    ),
    "an_input_that_is_never_attached_takes_an_upload": uploading("input.click()"),
    "a_chooser_that_opens_later_takes_an_upload": uploading("await sleep(50); input.showPicker()", needs="real input"),
    "an_upload_skips_another_input_that_shows": uploading(
        "input.dispatchEvent(new MouseEvent('click'))", "<input type=file>", one_browser=True
    ),
    "a_drop_zone_takes_an_upload": Case(
        button(
            html="<div id=zone>Drop</div><input type=file>",
            script="zone.ondragover = () => false; zone.ondrop = (e) => (say(e.dataTransfer.files[0].name), false)",
        ),
        text("rows.csv"),
        "yes",
        target=ZONE,
        action="upload",
        args=CSV,
    ),
    "a_download_is_read": Case(
        EXPORT, download(name="rows.csv", contains="Ada"), "yes", target=LINK, needs="real input"
    ),
    "a_download_without_the_text_is_no": never(
        EXPORT, download(contains="Bob"), "name,Ada", target=LINK, needs="real input"
    ),
    "part_of_a_downloads_name_is_not_its_name": saving(
        "'old-rows.csv', 'a'", download(name="rows.csv"), "no", "old-rows.csv", one_browser=True
    ),
    "a_spreadsheets_export_is_read": saving(
        "'../sheet.csv', new Uint16Array([0xfeff, 90, 111, 235])", download(name="*sheet.csv", contains="Zoë"), "yes"
    ),
    "text_that_may_be_in_a_binary_file_is_unknown": saving(
        "'a.xlsx', new Uint8Array([80, 75, 0, 255])", download(contains="Ada"), "unknown", "binary", one_browser=True
    ),
    "a_title_and_states_are_claimed": Case(
        button(
            "document.title = 'Inbox (1)'; tab.ariaSelected = go.ariaPressed = 'true'; list.value = 'b'",
            "<div id=tab role=tab>Inbox</div><select id=list><option>a<option>b</select>",
        ),
        all_of(
            {"kind": "title", "contains": "(1)"},
            element({"role": "tab"}, state="selected"),
            element({"role": "option", "name": "b"}, state="selected"),
            element({"css": "#go"}, state="pressed"),
        ),
        "yes",
    ),
    "an_empty_field_that_stops_a_submit_is_invalid": Case(
        "<form><input id=pad required><button>Go</button></form>", element(PAD, state="invalid"), "yes"
    ),
    "a_field_that_was_invalid_all_along_proves_nothing": Case(
        button(html="<input id=pad required>"), element(PAD, state="invalid"), "unknown", at_timeout=True
    ),
    "a_permission_prompt_is_told": Case(
        button("if ((await Notification.requestPermission()) === 'granted') say('On')"),
        text("On"),
        "unknown",
        "notifications",
        at_timeout=True,
    ),
    "so_is_the_systems_picker_for_a_file_to_save": Case(
        button("await showSaveFilePicker(); say('Saved')"),
        text("Saved"),
        "unknown",
        "picker",
        at_timeout=True,
        one_browser=True,
    ),
    "that_picker_is_dismissed": Case(
        button("await showSaveFilePicker().catch((error) => say(error.name))"),
        text("AbortError"),
        "yes",
        "picker",
        one_browser=True,
    ),
    "a_prompt_beside_a_claim_that_is_met_is_only_a_note": Case(
        button("Notification.requestPermission(); await sleep(50); say('On')"),
        text("On"),
        "yes",
        "reticle_emulate",
        one_browser=True,
    ),
}
