"""Pages whose right verdict is known. Each is named as the promise that it holds the judge to."""

from typing import NamedTuple

from tests.support.driving import CLEAN, GO, all_of, button, element, net, text

REJECTING = 'const tock = async () => { throw new Error("tock") }; setInterval(tock, 40);'
# The interval and this timer both fall due while the handler runs, so they then run back to back.
OUTLAST_A_TICK = "setTimeout(() => {}, 60); for (const start = Date.now(); Date.now() - start < 120; );"


class Case(NamedTuple):
    page: str
    claim: dict
    verified: str
    says: str = ""
    files: dict = {}  # noqa: RUF012
    target: dict = GO
    action: str = "click"
    args: dict = {}  # noqa: RUF012
    at_timeout: bool = False  # The verdict comes only at the timeout, so that is kept short.
    needs: str = ""  # "wire" or "real input", which the user's own tab lacks; "no tab"; or "chromium".


def late_failure(prelude, html="", script="", **more):
    """The page says "Saved" at once, and after `prelude` its write gets a 500."""
    onclick = f'say("Saved"); const fail = () => post("/api/save?status=500"); {prelude}'
    return Case(button(onclick, html, script), text("Saved"), "no", "500", **more)


def never(page, claim, says="", **more):
    return Case(page, claim, "no", says, at_timeout=True, **more)


def despite(background, onclick='await post("/api/save?delay=200"); say("Saved")', **more):
    """A click that works, on a page that is busy with something else."""
    return Case(
        button(onclick, script=background), all_of(net("/api/save", count=1), text("Saved"), CLEAN), "yes", **more
    )


def written_in(html):
    """A click puts "Saved" into the element whose id is box."""
    return button('box.textContent = "Saved"', html)


def unseen(html, says=""):
    return never(written_in(html), text("Saved"), says)


def seen(html):
    return Case(written_in(html), text("Saved"), "yes")


def leaving(onclick, verified, says="", script=""):
    """A click that does something, and at once goes to a page that says "Saved"."""
    page = button(f'{onclick}; location = "/next"', script=script)
    return Case(page, text("Saved"), verified, says, files={"/next": "Saved"}, needs="wire")


def in_worker(code, claim, verified, says=""):
    page = button('say("Saved"); worker.postMessage(1)', script='const worker = new Worker("/w.js");')
    return Case(page, claim, verified, says, files={"/w.js": code}, needs="wire")


def scroller(height, rows, below=""):
    return f'<div style="height:200px;overflow:auto"><div style="height:{height}px;position:relative">{rows}</div>{below}</div>'


SAVED = all_of(net("/api/save", method="POST", status=200, count=1), text("Saved"), CLEAN)
SAVE = 'await post("/api/save"); say("Saved")'
XHR = 'const x = new XMLHttpRequest(); x.open("POST", "/api/save{}"); x.onload = () => say("Saved"); x.send("a=1")'
DATABASE = 'const opening = indexedDB.open("db" + Math.random()); opening.onupgradeneeded = () => opening.result.createObjectStore("s");'
STORE = (
    'const cart = {items: [], total: 0}; window.reticle?.registerStore("cart", {getState: () => cart, subscribe() {}});'
)
ROWS = "".join(f'<div style="position:absolute;top:{30 * n}px;height:30px">Row {n}</div>' for n in range(8))
VIRTUAL = scroller(30000, ROWS)
LONG_EDITOR = VIRTUAL.replace('relative"', 'relative" contenteditable')
SCATTERED = "".join(f'<div style="position:absolute;top:{99 * n}px;left:{40 * n}px">Node</div>' for n in range(5))
DRAWN_EDITOR = """<div>Old<textarea style="position:absolute;width:1px;height:1px;padding:0;border:0;overflow:hidden"
onpaste="say(`Pasted ` + event.clipboardData.getData(`text`)); return false"></textarea></div>"""
SCHEDULED_GRAPHQL = """const queue = [], {port1, port2} = new MessageChannel(); let polls = 0;
const call = (operationName, status) => post("/api/graphql?status=" + status, JSON.stringify({operationName}));
port1.onmessage = () => { queue.splice(0).forEach((name) => call(name, 500)); port2.postMessage(0) };
const start = setInterval(() => { call("Poll", 200); if (++polls == 3) { go.textContent = "Polled"; clearInterval(start); port2.postMessage(0) } }, 30);"""
SLIDES = """<div style="width:300px;overflow:hidden"><div id=track style="display:flex">
<p style="flex:0 0 100%">One<p style="flex:0 0 100%">Two<p style="flex:0 0 100%">Three</div></div>"""
FLIP_CARD = """<style>#card p { position: absolute; backface-visibility: hidden }</style>
<div id=card style="position:relative;height:50px;transform-style:preserve-3d"><p>Front<p style="transform:rotateY(180deg)">Back</div>"""
FADING = "<style>@keyframes toast { 0%, to { opacity: 0 } 20%, 80% { opacity: 1 } }</style>"
CARD = {"/card": button('await post("/api/charge"); say("Charged")')}
VANDAL = """JSON.stringify = JSON.parse = () => "x"; Array.prototype.toJSON = () => 1; Object.keys = Array.from = null;
for (const name of ["map", "filter", "push", "forEach", "includes", "slice", "some"]) Array.prototype[name] = null;
String.prototype.includes = () => false; window.Map = window.Set = window.getComputedStyle = window.setTimeout = null;
Element.prototype.getBoundingClientRect = Document.prototype.querySelectorAll = null; Date.now = performance.now = () => 0; class Node {}"""

CASES = {
    # Own work is followed to its end.
    "a_write_that_works_is_yes": Case(button(SAVE), SAVED, "yes"),
    "an_xhr_is_followed": Case(button(XHR.format("")), all_of(SAVED, net("/api/save", requestContains="a=1")), "yes"),
    "a_failed_xhr_is_no": Case(button(XHR.format("?status=500")), text("Saved"), "no", "500"),
    "a_dropped_write_is_no": Case(
        button('say("Saved"); post("/api/save?drop=1").catch(() => {})'), text("Saved"), "no", "failed"
    ),
    "a_failed_beacon_is_no": Case(
        button('say("Saved"); navigator.sendBeacon("/api/save?status=500", "x")'),
        text("Saved"),
        "no",
        "500",
        needs="wire",
    ),
    "a_write_after_a_timer": late_failure("setTimeout(fail, 700)"),
    "a_write_after_three_sleeps": late_failure("await sleep(100); await sleep(100); await sleep(100); fail()"),
    "a_write_after_a_counted_loop": late_failure("for (let n = 0; n < 4; n++) await sleep(20); fail()"),
    "a_write_after_a_countdown": late_failure(
        "let n = 3; const id = setInterval(() => --n || (clearInterval(id), fail()), 30)"
    ),
    "a_write_after_frames": late_failure("requestAnimationFrame(() => requestAnimationFrame(fail))"),
    "a_write_after_a_read": late_failure('await (await fetch("/api/token?delay=200")).json(); fail()'),
    "a_write_after_a_port_message": late_failure(
        "const {port1, port2} = new MessageChannel(); port1.onmessage = fail; port2.postMessage(1)"
    ),
    "a_write_after_indexeddb": late_failure(
        DATABASE
        + 'opening.onsuccess = () => { const t = opening.result.transaction("s", "readwrite"); t.objectStore("s").put(1, 1); t.oncomplete = fail }'
    ),
    "a_write_after_a_file_is_read": late_failure(
        'const r = new FileReader(); r.onload = fail; r.readAsText(new Blob(["x".repeat(3e6)]))'
    ),
    "a_write_after_a_digest": late_failure('await crypto.subtle.digest("SHA-512", new Uint8Array(3e7)); fail()'),
    "a_write_after_a_dialog_closes": late_failure(
        "box.show(); box.onclose = fail; box.close()", "<dialog id=box></dialog>"
    ),
    "a_write_after_a_fade": late_failure(
        "row.ontransitionend = fail; row.style.opacity = 0", '<p id=row style="transition:opacity .3s">Row</p>'
    ),
    "a_write_after_an_observer": late_failure(
        'out.style.width = "99px"',
        script='new ResizeObserver(() => out.style.width && setTimeout(post, 99, "/api/save?status=500")).observe(out)',
    ),
    "a_write_after_a_picture_loads": late_failure(
        'const picture = new Image(); picture.onload = picture.onerror = fail; picture.src = "/api/picture?delay=300"'
    ),
    "a_write_after_a_stylesheet_loads": late_failure(
        """const link = Object.assign(document.createElement("link"), {rel: "stylesheet", href: "/api/look?delay=300&type=text/css"});
        link.addEventListener("load", fail); document.head.append(link)"""
    ),
    "a_write_after_a_timer_given_a_string": late_failure('window.fail = fail; setTimeout("fail()", 200)'),
    "a_write_after_a_file_is_written": late_failure(
        """const file = await (await navigator.storage.getDirectory()).getFileHandle("draft", {create: true});
        const stream = await file.createWritable(); await stream.write("x"); await stream.close(); fail()"""
    ),
    "a_write_after_an_import": late_failure(
        'await import("/lazy.js?delay=200"); fail()', files={"/lazy.js": ""}, needs="wire"
    ),
    "a_write_after_a_script_is_added": late_failure(
        'document.head.append(Object.assign(document.createElement("script"), {src: "/lazy.js?delay=200", onload: fail}))',
        files={"/lazy.js": ""},
    ),
    "a_write_after_a_workers_timer": late_failure(
        "worker.postMessage(1)",
        script='const worker = new Worker("/w.js");',
        needs="wire",
        files={"/w.js": 'onmessage = () => setTimeout(() => fetch("/api/save?status=500", {method: "POST"}), 400)'},
    ),
    "a_write_in_another_sites_frame_is_waited_for": Case(
        button('say("Sent"); frames[0].postMessage(1, "*")', '<iframe src="OTHER/pay"></iframe>'),
        all_of(text("Sent"), net("/api/pay", count=1)),
        "no",
        files={
            "/pay": '<script>const pay = () => fetch("/api/pay"); onmessage = () => { pay(); setTimeout(pay, 300) }</script>'
        },
        needs="wire",
    ),
    "a_mutation_is_not_the_poll_that_shares_its_url": Case(
        button('say("Saved"); queue.push("Save")', script=SCHEDULED_GRAPHQL),
        text("Saved"),
        "no",
        "500",
        target={"role": "button", "name": "Polled"},
    ),
    "a_double_submit_is_no": Case(
        button('post("/api/save"); setTimeout(() => post("/api/save"), 300)'),
        net("/api/save", count=1),
        "no",
        "2 times",
    ),
    "a_throw_is_no": Case(button('say("Saved"); setTimeout(() => missing.total, 100)'), text("Saved"), "no", "missing"),
    "a_rejection_is_no": Case(
        button('say("Saved"); await sleep(50); throw new Error("late")'), text("Saved"), "no", "late"
    ),
    "a_rollback_is_no": Case(
        button('say("Saved"); await post("/api/save?status=409&delay=200"); say("")'), text("Saved"), "no", "409"
    ),
    "a_write_in_flight_is_unknown": Case(
        button('say("Saved"); post("/api/save?delay=4000")'), text("Saved"), "unknown", "in flight", at_timeout=True
    ),
    "another_write_is_not_a_retry": Case(
        button('await post("/api/item?status=500", "a"); await post("/api/item", "b"); say("Saved")'),
        text("Saved"),
        "no",
        "500",
    ),
    "a_write_after_a_picture_in_the_page_loads": late_failure(
        'const picture = new Image(); picture.onload = picture.onerror = fail; picture.src = "/api/picture?delay=300"; go.after(picture)'
    ),
    "a_write_after_a_smooth_scroll": late_failure(
        'onscrollend = fail; scrollTo({top: 600, behavior: "smooth"})', '<div style="height:4000px"></div>'
    ),
    "a_write_after_a_signal_times_out": late_failure("(window.limit = AbortSignal.timeout(300)).onabort = fail"),
    "a_write_that_the_page_walks_away_from_is_unknown": leaving(
        'post("/api/save?delay=5000").catch(() => {}); await sleep(50)', "unknown", "page left"
    ),
    "a_write_that_outlives_its_page_is_followed": leaving(
        'fetch("/api/save?status=500&delay=400", {method: "POST", keepalive: true}).catch(() => {})', "no", "500"
    ),
    "a_beacon_that_outlives_its_page_is_followed": leaving('navigator.sendBeacon("/api/save?delay=400")', "yes"),
    "a_form_post_into_a_new_tab_is_followed": Case(
        button(
            'say("Saved"); order.submit()', '<form id=order method=post action="/oops?status=500" target=_blank></form>'
        ),
        text("Saved"),
        "no",
        "500",
        files={"/oops": "Oops"},
        needs="no tab",
    ),
    "a_workers_rejection_is_no": in_worker("onmessage = async () => missing()", text("Saved"), "no", "missing"),
    "a_workers_console_is_read": in_worker('onmessage = () => console.error("bad row")', CLEAN, "no", "bad row"),
    "a_throw_in_a_rewritten_document_is_no": Case(
        button('document.open(); document.write("Saved"); document.close(); setTimeout(() => missing(), 50)'),
        text("Saved"),
        "no",
        "missing",
    ),
    # What is not the action's fault.
    "a_rejection_that_is_caught_late_is_yes": Case(
        button('const late = Promise.reject(new Error("x")); await sleep(400); await late.catch(() => say("Saved"))'),
        all_of(text("Saved"), CLEAN),
        "yes",
    ),
    "a_parting_word_is_not_waited_for": leaving(
        "", "yes", script='onpagehide = () => post("/api/unlock?delay=5000").catch(() => {});'
    ),
    "a_retry_that_worked_is_yes": Case(
        button(
            'for (const status of [503, 503, 200]) { if ((await post("/api/save?status=" + status, "x")).ok) break; await sleep(100) } say("Saved")'
        ),
        text("Saved"),
        "yes",
        "503",
    ),
    "an_aborted_write_is_yes": Case(
        button(
            'const c = new AbortController(); fetch("/api/save?delay=900", {method: "POST", signal: c.signal}).catch(() => say("Stopped")); c.abort()'
        ),
        text("Stopped"),
        "yes",
    ),
    "a_named_failure_is_yes": Case(
        button('await post("/api/save?status=500"); say("Sorry")'),
        all_of(net("/api/save", ok=False), text("Sorry")),
        "yes",
    ),
    "a_named_throw_is_yes": Case(
        button('throw new Error("expected")'), {"kind": "console", "contains": "expected"}, "yes"
    ),
    "a_third_partys_failure_is_a_note": Case(
        button('post("OTHER/api/track?status=500").catch(() => {}); ' + SAVE), text("Saved"), "yes", "track"
    ),
    "a_third_partys_throw_is_a_note": Case(
        button("track(); " + SAVE, '<script src="OTHER/t.js"></script>'),
        text("Saved"),
        "yes",
        files={"/t.js": "track = () => setTimeout(() => nothing.here)"},
    ),
    "a_failing_poll_is_background": despite('setInterval(() => post("/api/ping?status=500"), 40);'),
    "a_long_poll_is_background": despite(
        '(async () => { for (;;) await (await post("/api/wait?delay=150")).json() })();'
    ),
    "an_xhr_poll_is_background": despite(
        '(function poll() { const x = new XMLHttpRequest(); x.open("POST", "/api/wait?delay=90&status=500"); x.onload = poll; x.send() })();'
    ),
    "an_animation_loop_is_background": despite("(function draw() { requestAnimationFrame(draw) })();"),
    "old_errors_are_background": despite(
        'setInterval(() => { throw new Error("tick") }, 40); setInterval(async () => { throw new Error("tock") }, 40);'
    ),
    "an_old_rejection_that_is_reported_after_own_work_is_background": despite(
        REJECTING, f'{OUTLAST_A_TICK} await post("/api/save"); say("Saved")'
    ),
    "the_backgrounds_rejection_raised_by_the_click_too_is_no": Case(
        button(f'say("Saved"); setTimeout(tock, 1); {OUTLAST_A_TICK}', script=REJECTING), text("Saved"), "no", "tock"
    ),
    "the_backgrounds_rejection_from_another_place_is_no": Case(
        button(f'say("Saved"); setTimeout(() => tock(), 1); {OUTLAST_A_TICK}', script=REJECTING),
        text("Saved"),
        "no",
        "tock",
    ),
    "a_poll_that_the_click_starts_is_cut": despite("", SAVE + '; setInterval(() => post("/api/job?delay=50"), 100)'),
    "observers_that_never_rest_are_cut": despite(
        """setInterval(() => { out.style.width = 99 + (performance.now() % 99) + "px" }, 40);
        new ResizeObserver(() => setTimeout(() => {}, 500)).observe(out)"""
    ),
    "a_poll_may_bring_the_result": Case(
        button(
            'for (let n = 0; n < 6; n++) { await fetch("/api/job"); await sleep(30) } await post("/api/save"); say("Saved")'
        ),
        SAVED,
        "yes",
    ),
    "a_poll_does_not_vouch_for_a_dead_button": never(
        button(script='setInterval(() => fetch("/api/jobs"), 50);'), net("/api/jobs"), "background"
    ),
    "a_flood_hides_no_error": Case(
        button('for (let n = 0; n < 20000; n++) console.log(n); console.error("needle"); say("Done")'),
        all_of(text("Done"), CLEAN),
        "no",
        "needle",
    ),
    "a_flood_is_no_error": Case(
        button('for (let n = 0; n < 20000; n++) console.log(n); say("Done")'), all_of(text("Done"), CLEAN), "yes"
    ),
    "replaced_built_ins_change_nothing": Case(button(SAVE, script=VANDAL), SAVED, "yes"),
    "replaced_built_ins_hide_no_failure": Case(
        button('say("Saved"); post("/api/save?status=500")', script=VANDAL), text("Saved"), "no", "500"
    ),
    # What a person would see.
    "text_spans_inline_tags": Case(
        button('out.innerHTML = "Hi <b>Ad</b>a,&nbsp;\\n welcome"'), text("Hi Ada, welcome"), "yes"
    ),
    "text_may_be_as_css_shows_it": Case(
        button('say("Saved")', "<style>p{text-transform:uppercase}</style>"), text("SAVED"), "yes"
    ),
    "case_counts": never(button('say("saved")'), text("Saved"), "nearest"),
    "transparent_text_does_not_show": never(button('out.style.opacity = 0; say("Saved")'), text("Saved"), "hidden"),
    "collapsed_text_does_not_show": never(
        button('inner.textContent = "Saved"', '<div style="height:0;overflow:hidden"><p id=inner></p></div>'),
        text("Saved"),
    ),
    "closed_details_do_not_show": never(
        button('more.append("Saved")', "<details id=more><summary>More</summary></details>"), text("Saved")
    ),
    "text_off_the_page_does_not_show": never(
        button('out.style.cssText = "position:absolute;left:-9999px"; say("Saved")'), text("Saved")
    ),
    "text_spans_boxes_that_touch": Case(
        button('out.innerHTML = "<b>$</b><b>42</b>"', "<style>p { display: flex }</style>"), text("$42"), "yes"
    ),
    "text_does_not_span_a_gap": never(
        button('out.innerHTML = "<b>4</b><b>2</b>"', "<style>p { display: flex; gap: 9px }</style>"), text("42")
    ),
    "a_closed_drawer_does_not_show": never(
        written_in('<div style="overflow:hidden;width:200px"><p id=box style="transform:translateX(100%)"></div>'),
        text("Saved"),
        "hidden",
    ),
    "a_pictures_description_does_not_show": never(written_in("<svg><desc id=box></desc></svg>"), text("Saved")),
    "what_is_fixed_in_a_transformed_box_shows": Case(
        written_in('<div style="margin-top:3000px;transform:scale(1)"><p id=box style="position:fixed;top:0"></div>'),
        text("Saved"),
        "yes",
    ),
    "the_start_of_a_reversed_list_shows": Case(
        written_in(
            '<div style="height:50px;overflow:auto;display:flex;flex-direction:column-reverse"><p style="flex:none;height:2000px"><p id=box style="transform:scale(1)"></div>'
        ),
        text("Saved"),
        "yes",
    ),
    "a_collapsed_box_with_a_border_shows_nothing": unseen(
        '<div style="max-height:0;overflow:hidden;border:1px solid"><p id=box></div>'
    ),
    "text_scaled_to_nothing_does_not_show": unseen('<p id=box style="scale:0">'),
    "text_clipped_to_nothing_does_not_show": unseen('<p id=box style="clip-path:inset(0 100% 0 0)">'),
    "text_pushed_off_the_page_does_not_show": unseen('<p id=box style="position:relative;left:-9999px">'),
    "text_indented_off_the_page_does_not_show": unseen('<p id=box style="text-indent:-9999px">'),
    "text_indented_out_of_its_box_does_not_show": unseen(
        '<p style="text-indent:100%;white-space:nowrap;overflow:hidden;width:200px"><b id=box></b>'
    ),
    "indented_text_that_hangs_out_shows": seen('<p id=box style="margin-left:200px;text-indent:-100px">'),
    "a_box_that_contains_its_size_and_paint_shows_nothing": unseen('<div style="contain:strict"><p id=box></div>'),
    "what_is_below_a_box_that_contains_its_paint_does_not_show": unseen(
        '<div style="height:40px;contain:paint"><p>a<p>b<p id=box></div>'
    ),
    "a_box_that_contains_its_paint_shows_what_fits": seen('<div style="contain:content"><p>a<p id=box></div>'),
    "a_translated_drawer_does_not_show": unseen(
        '<div style="overflow:hidden;width:200px"><p id=box style="translate:100% 0"></div>'
    ),
    "text_with_no_ink_does_not_show": unseen('<p id=box style="color:transparent">'),
    "gradient_text_shows": seen(
        '<p style="color:transparent;background:linear-gradient(red,blue);background-clip:text"><b id=box></b>'
    ),
    "what_is_below_a_clamp_does_not_show": unseen(
        '<div style="max-height:40px;overflow:hidden"><p>a<p>b<p id=box></div>'
    ),
    "what_a_custom_scrollbar_reaches_shows": seen(
        '<div style="position:relative;height:40px;overflow:hidden"><p>a<p>b<p id=box></div>'
    ),
    "a_far_column_of_a_tables_header_shows": seen(
        '<div style="width:200px;overflow:hidden"><table width=900><th width=800>a<th id=box></table></div>'
    ),
    "a_cell_scaled_to_nothing_does_not_show": never(
        button('cell.textContent = "Saved"', '<table><td>a<td id=cell style="transform:scale(0)"></table>'),
        text("Saved"),
        "hidden",
    ),
    "a_wide_column_is_no_slide": seen(
        '<div style="width:200px;overflow:hidden"><table width=900><th width=400>a<th id=box></table></div>'
    ),
    "a_carousel_shows_one_slide": Case(
        button('track.style.transform = "translateX(-200%)"', SLIDES),
        all_of(text("Three"), text("One", absent=True), text("Two", absent=True)),
        "yes",
    ),
    "a_card_shows_one_face": Case(
        button('card.style.transform = "rotateY(180deg)"', FLIP_CARD),
        all_of(text("Back"), text("Front", absent=True)),
        "yes",
    ),
    "a_frame_with_no_size_shows_nothing": never(
        button('frames[0].document.body.append("Saved")', '<iframe style="width:0;height:0;border:0"></iframe>'),
        text("Saved"),
    ),
    "accents_and_direction_marks_do_not_matter": Case(
        button(r'say("Hi \u2068Zoe\u0308\u2069!")'), text("Hi Zoë!"), "yes"
    ),
    "a_field_may_be_named_as_a_property_is": Case(
        button(
            html="<form><input name=labels><input name=matches><p id=box></p></form>", onclick='box.append("Saved")'
        ),
        all_of(text("Saved", scope="form"), element({"label": "Tags"}, absent=True)),
        "yes",
    ),
    "a_toast_that_fades_in_and_out_counts": Case(
        button('say("Saved"); out.style.animation = "toast 1s both"', FADING), text("Saved"), "yes", "came and went"
    ),
    "a_fade_in_is_waited_for": Case(
        button('say("Saved"); out.animate({opacity: [0, 0, 1]}, 300)'), text("Saved"), "yes"
    ),
    "a_toast_counts": Case(button('say("Saved"); await sleep(60); say("")'), text("Saved"), "yes", "came and went"),
    "what_held_before_is_unknown": Case(button(html="<p>Saved</p>"), text("Saved"), "unknown", "before"),
    "what_went_away_is_new": Case(
        button("row.remove()", "<p id=row>Ada</p><p>Bob</p>"), all_of(text("Ada", absent=True), text("Bob")), "yes"
    ),
    "a_partial_name_does_not_stand_in_for_one_that_went": Case(
        button("bob.remove()", "<a id=bob href=#>bob</a> <a href=#>bobby</a>"),
        element({"role": "link", "name": "bob"}, absent=True),
        "yes",
    ),
    "an_empty_live_region_is_no_match": never(
        button(html='<div role=alert style="height:20px"></div>'), element({"role": "alert"})
    ),
    "a_missing_scope_is_unknown": Case(
        button(), text("Error", absent=True, scope="#typo"), "unknown", "#typo", at_timeout=True
    ),
    "an_unrendered_row_is_unknown": Case(
        button(html=VIRTUAL), text("Row 400", absent=True), "unknown", "scroll_to", at_timeout=True
    ),
    "reused_rows_are_a_virtual_list_too": Case(
        button(html=VIRTUAL, script='const list = document.querySelector("div div"); list.prepend(list.lastChild)'),
        text("Row 500"),
        "unknown",
        "not rendered",
        at_timeout=True,
    ),
    "a_diagram_is_not_a_virtual_list": never(button(html=scroller(3000, SCATTERED)), text("Saved")),
    "a_list_above_a_picture_is_not_virtual": never(
        button(html=scroller(200, "<p>Row</p>" * 6, "<canvas height=2000></canvas>")), text("Saved")
    ),
    "an_editors_unrendered_lines_hide_no_button": never(
        button(html=LONG_EDITOR), element({"role": "button", "name": "Undo"})
    ),
    "a_partly_rendered_editors_value_is_unknown": Case(
        button(html=LONG_EDITOR),
        element({"role": "textbox"}, value="Row 500"),
        "unknown",
        "not rendered",
        at_timeout=True,
    ),
    "an_editors_value_may_have_lines": Case(
        "<div contenteditable>Old</div>",
        element({"role": "textbox"}, value="a\nb"),
        "yes",
        target={"role": "textbox"},
        action="fill",
        args={"value": "a\nb"},
    ),
    "a_hidden_frame_shows_nothing": never(
        button('box.hidden = true; box.srcdoc = "Saved"', "<iframe id=box></iframe>"), text("Saved")
    ),
    "a_closed_shadow_root_is_read": Case(
        button('host.attachShadow({mode: "closed"}).innerHTML = "<p>Saved</p>"', "<div id=host></div>"),
        text("Saved"),
        "yes",
    ),
    # The other predicates.
    "a_route_is_judged_at_the_end": never(
        button('history.pushState(0, "", "/next"); await sleep(50); history.replaceState(0, "", "/login")'),
        {"kind": "route", "pathname": "/next"},
        "/login",
    ),
    "a_json_path_is_compared": Case(
        button("""await post('/api/job?body={"job":{"steps":[1,2]}}')"""),
        net("/api/job", json={"path": "job.steps", "equals": {"$length": 2}}),
        "yes",
    ),
    "a_json_key_is_not_a_value": Case(
        button("""await post('/api/job?body={"done":false}')"""), net("/api/job", bodyContains="done"), "no"
    ),
    "a_store_is_compared": Case(
        button("cart.total = 5", script=STORE),
        {"kind": "state", "store": "cart", "path": "total", "equals": {"$gt": 4}},
        "yes",
    ),
    "a_changed_store_is_not_unchanged": never(
        button("cart.items.push(1)", script=STORE),
        {"kind": "state", "store": "cart", "path": "items", "unchanged": True},
        "changed",
    ),
    "a_signal_is_matched": Case(
        button('reticle.signal("added", {id: 7, name: "Tea"})'),
        {"kind": "signal", "name": "added", "data": {"id": "*", "name": "Tea"}},
        "yes",
    ),
    "storage_is_read": Case(
        button("localStorage.plan = JSON.stringify({seats: 3})"),
        {"kind": "storage", "area": "local", "key": "plan", "equals": {"seats": 3}},
        "yes",
    ),
    "a_cookie_is_compared_decoded": Case(
        button('document.cookie = "plan=" + encodeURIComponent(`{"seats": 3}`) + ";max-age=9"'),
        {"kind": "storage", "area": "cookie", "key": "plan", "equals": {"seats": 3}},
        "yes",
    ),
    "a_closed_socket_sends_nothing": never(
        button(
            'socket.send("hi")',
            script="const socket = new WebSocket(`ws://${location.host}/api/live`); socket.close();",
        ),
        {"kind": "message", "direction": "out"},
    ),
    "an_event_stream_is_heard": Case(
        button(
            'new EventSource("/api/feed?type=text/event-stream&body=" + encodeURIComponent("event: tick\\ndata: hello\\n\\n")).addEventListener("tick", () => {})'
        ),
        {"kind": "message", "direction": "in", "contains": "hello"},
        "yes",
    ),
    "an_animation_is_seen_to_end": Case(
        button('out.style.animation = "pop .1s"', "<style>@keyframes pop{to{opacity:.5}}</style>"),
        {"kind": "animation", "name": "pop", "completed": True},
        "yes",
    ),
    "a_long_task_is_measured": Case(
        button("for (const end = Date.now() + 400; Date.now() < end;);"), {"kind": "perf", "maxTaskMs": 200}, "no"
    ),
    "a_layout_shift_is_measured": Case(
        button('out.style.height = "300px"', '<div style="height:300px;background:red"></div>'),
        {"kind": "perf", "maxLayoutShift": 0.01},
        "no",
        needs="chromium",
    ),
    "any_of_needs_one": Case(button(SAVE), {"kind": "anyOf", "of": [text("Failed"), text("Saved")]}, "yes"),
    "not_turns_a_finding_over": Case(button(SAVE), {"kind": "not", "of": net("/api/save")}, "no"),
    # Pages that load, frames and input.
    "a_form_post_is_followed": Case(
        '<form method=post action="/api/login?redirect=/home"><input name=who value=ada><button>Go</button></form>',
        all_of(
            net("/api/login", method="POST", requestContains="who=ada"),
            {"kind": "route", "pathname": "/home"},
            text("Welcome"),
        ),
        "yes",
        files={"/home": "Welcome"},
    ),
    "a_form_post_that_fails_is_no": Case(
        '<form method=post action="/oops?status=500"><button>Go</button></form>',
        text("Thanks"),
        "no",
        "500",
        files={"/oops": "Thanks"},
    ),
    "a_form_post_that_fails_with_no_page_is_no": Case(
        '<form method=post action="/nothing?status=500"><button>Go</button></form>',
        text("Go", absent=True),
        "no",
        "500",
        needs="no tab",
    ),
    "a_slow_page_load_is_waited_for": Case(
        button('say("Old"); location = "/slow?delay=600"'), text("New"), "yes", files={"/slow": "New"}
    ),
    "an_error_just_before_leaving_counts": Case(
        '<button onclick="location = `/next`; parting()">Go</button>',
        text("Next"),
        "no",
        "parting",
        files={"/next": "Next"},
    ),
    "a_throw_at_the_next_pages_start_counts": Case(
        button('location = "/next"'),
        text("Next"),
        "no",
        "boot",
        files={"/next": "Next<script>throw new Error('boot')</script>"},
    ),
    "validation_is_reported": never(
        "<form><input required aria-label=Name><button>Go</button></form>", text("Thanks"), "validation stopped"
    ),
    "a_same_origin_frame_is_reached": Case(
        '<iframe src="/card"></iframe>', all_of(net("/api/charge"), text("Charged")), "yes", files=CARD, needs="wire"
    ),
    "a_far_frame_is_scrolled_to": Case(
        '<div style="height:2000px"></div><iframe src="OTHER/card"></iframe>',
        text("Charged"),
        "yes",
        files=CARD,
        needs="wire",
    ),
    "a_sandboxed_frame_is_no_obstacle": Case(button(SAVE, '<iframe sandbox srcdoc="Terms"></iframe>'), SAVED, "yes"),
    "a_sticky_header_is_avoided": Case(
        '<header style="position:fixed;top:0;height:200px;width:100%;background:#fff">H</header><div style="height:900px"></div>'
        + button(SAVE, '<div style="height:3000px"></div>', "scrollTo(0, 850);"),
        SAVED,
        "yes",
    ),
    "a_fading_backdrop_is_waited_out": Case(
        button(SAVE, '<div id=veil style="position:fixed;inset:0"></div>', "setTimeout(() => veil.remove(), 1200);"),
        SAVED,
        "yes",
    ),
    "a_shape_is_pressed_through_its_label": Case(
        button(
            html='<svg><g onclick="say(`Picked`)"><rect width=99 height=40 fill=tan /><text y=25 pointer-events=none>Node</text></g></svg>'
        ),
        text("Picked"),
        "yes",
        target={"text": "Node"},
    ),
    "a_miss_lists_a_dialogs_buttons_first": Case(
        "<button>Go on</button>" * 6 + "<dialog open><button>Close</button></dialog>",
        text("Saved"),
        "error",
        "Close",
        target={"role": "button", "name": "Got it"},
        at_timeout=True,
    ),
    "a_cover_is_named": Case(
        button(SAVE, '<div class=veil style="position:fixed;inset:0"></div>'), SAVED, "error", "veil", at_timeout=True
    ),
    "a_disabled_button_is_refused": Case(
        button(SAVE, script="go.disabled = true;"), SAVED, "error", "disabled", at_timeout=True
    ),
    "a_miss_lists_what_is_near": Case(
        button(SAVE), SAVED, "error", "Go", target={"role": "button", "name": "Start"}, at_timeout=True
    ),
    "a_prompt_is_answered": Case(
        button('say("Hi " + prompt("Name?"))'),
        text("Hi Ada"),
        "yes",
        "Name?",
        args={"dialog": "accept", "promptText": "Ada"},
    ),
    "a_modifier_is_held": Case(
        button('say("Shift " + event.shiftKey)'), text("Shift true"), "yes", args={"modifiers": ["Shift"]}
    ),
    "a_double_click_is_one": Case(
        button(script='go.ondblclick = () => say("Twice");'), text("Twice"), "yes", action="dblclick"
    ),
    "a_hover_applies_css": Case(
        button(html="<style>#tip{display:none} #go:hover ~ #tip{display:block}</style><p id=tip>Tip</p>"),
        text("Tip"),
        "yes",
        action="hover",
        needs="real input",
    ),
    "enter_submits": Case(
        button(html='<form onsubmit="say(`Sent`); return false"><input aria-label=Name></form>'),
        text("Sent"),
        "yes",
        target={"label": "Name"},
        action="press",
        args={"key": "Enter"},
    ),
    "filling_wakes_a_filter_that_listens_for_keys": Case(
        button(html='<input aria-label=Name onkeyup="say(`Finding ` + this.value)">'),
        text("Finding Ada"),
        "yes",
        target={"label": "Name"},
        action="fill",
        args={"value": "Ada"},
    ),
    "a_download_is_a_request": Case(
        '<a href="/api/export" download>Go</a>', net("/api/export"), "yes", target={"role": "link"}, needs="no tab"
    ),
    "typing_sends_each_key": Case(
        button(html='<input aria-label=Name value=a onkeyup="say(this.value)">'),
        text("aB ü"),
        "yes",
        target={"label": "Name"},
        action="type",
        args={"text": "B ü"},
    ),
    "a_styled_over_checkbox_is_worked_through_its_label": Case(
        '<label><input type=checkbox style="display:none">Agree</label>',
        element({"role": "checkbox", "name": "Agree"}, state="checked"),
        "yes",
        target={"role": "checkbox"},
        action="check",
    ),
    "an_aria_combobox_is_selected_from": Case(
        button(
            html='<div role=combobox aria-label=Size tabindex=0 onclick="list.hidden = false">S</div><ul id=list role=listbox hidden><li role=option onclick="say(`Large it is`)">Large</ul>'
        ),
        text("Large it is"),
        "yes",
        target={"role": "combobox"},
        action="select",
        args={"value": "Large"},
    ),
    "a_select_is_worked_through_its_transparent_input": Case(
        button(
            html='<div onclick="list.hidden = false"><div style="position:absolute;opacity:0;z-index:-1">'
            "<input role=combobox readonly aria-label=Size></div>Small</div>"
            '<ul id=list role=listbox hidden><li role=option onclick="say(`Large it is`)">Large</ul>'
        ),
        text("Large it is"),
        "yes",
        target={"role": "combobox"},
        action="select",
        args={"value": "Large"},
    ),
    "a_transparent_search_box_is_not_visible": never(
        button(html='<div>Menu <input role=combobox style="opacity:0"></div>'), element({"role": "combobox"}), "hidden"
    ),
    "an_option_that_is_drawn_with_no_role_is_selected": Case(
        button(
            html='<p>Large</p><div role=combobox tabindex=0 onclick="list.hidden = false">Small</div><div id=list hidden>'
            '<div role=listbox style="width:0;height:0;overflow:hidden"><div role=option>Small</div></div>'
            '<div><div>Small</div><div onclick="say(`Large it is`)"><span>Large</span></div></div></div>'
        ),
        text("Large it is"),
        "yes",
        target={"role": "combobox"},
        action="select",
        args={"value": "Large"},
    ),
    "an_editor_is_filled_through_its_hidden_textarea": Case(
        button(html=DRAWN_EDITOR),
        text("Pasted a b"),
        "yes",
        target={"role": "textbox"},
        action="fill",
        args={"value": "a\nb"},
    ),
    "a_hidden_textarea_does_not_tell_its_editors_value": Case(
        button(html=DRAWN_EDITOR), element({"role": "textbox"}, value="Old"), "unknown", "not rendered", at_timeout=True
    ),
    "a_hidden_file_input_takes_an_upload": Case(
        button(html='<input type=file hidden data-testid=pick onchange="this.files[0].text().then(say)">'),
        text("Zoë"),
        "yes",
        target={"testid": "pick"},
        action="upload",
        args={"name": "a.txt", "content": "Zoë"},
    ),
    "a_pointer_drag_arrives": Case(
        button(
            html='<p id=zone style="margin-top:99px">Zone</p>',
            script='go.onpointerdown = () => { zone.onpointerup = () => say("Dropped") };',
        ),
        text("Dropped"),
        "yes",
        action="drag",
        args={"to": {"text": "Zone"}},
    ),
    "an_html_drag_carries_its_data": Case(
        button(
            html='<p draggable=true ondragstart="event.dataTransfer.setData(`text`, `Moved`)">Card</p><p ondragover="return false" ondrop="say(event.dataTransfer.getData(`text`))">Zone</p>'
        ),
        text("Moved"),
        "yes",
        target={"text": "Card"},
        action="drag",
        args={"to": {"text": "Zone"}},
    ),
}


def run(driver, case):
    driver.open(case.page, case.files)
    return driver.prove(case.claim, case.target, case.action, 700 if case.at_timeout else 15_000, **case.args)
