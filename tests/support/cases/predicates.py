"""The predicates other than text and element."""

from tests.support.cases._case import SAVE, Case, never
from tests.support.driving import button, net, text

STORE = (
    'const cart = {items: [], total: 0}; window.reticle?.registerStore("cart", {getState: () => cart, subscribe() {}});'
)

CASES = {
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
        button("""await post('/api/job?body={"done":false}')"""),
        net("/api/job", bodyContains="done"),
        "no",
        one_browser=True,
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
    "any_of_needs_one": Case(
        button(SAVE), {"kind": "anyOf", "of": [text("Failed"), text("Saved")]}, "yes", one_browser=True
    ),
    "not_turns_a_finding_over": Case(button(SAVE), {"kind": "not", "of": net("/api/save")}, "no", one_browser=True),
}
