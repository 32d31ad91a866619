"""An action's own work is followed to its end."""

from tests.support.cases._case import SAVE, SAVED, Case, late_failure, leaving
from tests.support.driving import CLEAN, all_of, button, net, text


def in_worker(code, claim, verified, says=""):
    page = button('say("Saved"); worker.postMessage(1)', script='const worker = new Worker("/w.js");')
    return Case(page, claim, verified, says, files={"/w.js": code}, needs="wire")


XHR = 'const x = new XMLHttpRequest(); x.open("POST", "/api/save{}"); x.onload = () => say("Saved"); x.send("a=1")'
DATABASE = 'const opening = indexedDB.open("db" + Math.random()); opening.onupgradeneeded = () => opening.result.createObjectStore("s");'
SCHEDULED_GRAPHQL = """const queue = [], {port1, port2} = new MessageChannel(); let polls = 0;
const call = (operationName, status) => post("/api/graphql?status=" + status, JSON.stringify({operationName}));
port1.onmessage = () => { queue.splice(0).forEach((name) => call(name, 500)); port2.postMessage(0) };
const start = setInterval(() => { call("Poll", 200); if (++polls == 3) { go.textContent = "Polled"; clearInterval(start); port2.postMessage(0) } }, 30);"""

CASES = {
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
    "a_write_that_a_new_workers_own_worker_makes_at_once": late_failure(
        'window.worker = new Worker("/w.js")',
        needs="wire",
        files={"/w.js": 'new Worker("/inner.js")', "/inner.js": 'fetch("/api/save?status=500", {method: "POST"})'},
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
        one_browser=True,
    ),
    "a_throw_is_no": Case(button('say("Saved"); setTimeout(() => missing.total, 100)'), text("Saved"), "no", "missing"),
    "a_rejection_is_no": Case(
        button('say("Saved"); await sleep(50); throw new Error("late")'), text("Saved"), "no", "late"
    ),
    "a_rollback_is_no": Case(
        button('say("Saved"); await post("/api/save?status=409&delay=200"); say("")'),
        text("Saved"),
        "no",
        "409",
        one_browser=True,
    ),
    "a_write_in_flight_is_unknown": Case(
        button('say("Saved"); post("/api/save?delay=4000")'), text("Saved"), "unknown", "in flight", at_timeout=True
    ),
    "another_write_is_not_a_retry": Case(
        button('await post("/api/item?status=500", "a"); await post("/api/item", "b"); say("Saved")'),
        text("Saved"),
        "no",
        "500",
        one_browser=True,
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
}
