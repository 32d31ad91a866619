"""Frameworks whose page talks to the server over a socket or a queue, from the click to the verdict."""

import json

import pytest

from tests.support.driving import Driver, element, text
from tests.support.traced import Server, line_at, needs

pytestmark = [pytest.mark.browser, pytest.mark.exhaustive, pytest.mark.one_python]

LOOPBACK_ONLY = {"goog:chromeOptions": {"args": ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]}}
OFFLINE = {"GRADIO_ANALYTICS_ENABLED": "False", "HF_HUB_OFFLINE": "1", "HF_HUB_DISABLE_TELEMETRY": "1"}
ACTIONS = """
import sqlite3, sys, threading, time
def insert(commit):
    db = sqlite3.connect("notes.db")
    db.execute("create table if not exists note(text)")
    db.execute("insert into note values ('Tea')")
    if commit:
        db.commit()
    db.close()
def add():
    time.sleep(0.3)
    insert(True)
def draft():
    insert(False)
def pin():
    try:
        int("x")
    except Exception:
        pass
def fail():
    time.sleep(0.3)
    raise KeyError("name")
def queue():
    threading.Thread(target=fail).start()
ACTIONS = {"Add": add, "Draft": draft, "Pin": pin, "Queue": queue}
"""
APPS = {
    "nicegui": (
        "main.py PORT",
        """
from nicegui import ui
@ui.page("/")
def index():
    said = ui.label()
    for name, action in ACTIONS.items():
        ui.button(name, on_click=lambda name=name, action=action: (action(), said.set_text(f"Saved by {name}")))
    ui.button("Share", on_click=lambda: (said.set_text("Saved by Share"), ui.timer(0.3, fail, once=True)))
    ui.button("Check", on_click=lambda: (said.set_text("Too short"), ui.timer(25, add, immediate=False)))
ui.run(host="127.0.0.1", port=int(sys.argv[1]), show=False)
""",
    ),
    "streamlit": (
        "-m streamlit run main.py --server.port PORT --server.address 127.0.0.1 --server.headless true --browser.gatherUsageStats false",
        """
import streamlit as st
for name, action in ACTIONS.items():
    if st.button(name):
        action()
        st.session_state.said = f"Saved by {name}"
        st.rerun()
@st.fragment
def part():
    if st.button("Share"):
        st.write("Saved by Share")
        fail()
part()
if st.button("Check"):
    st.write("Too short")
    st.stop()
st.write(st.session_state.get("said", ""))
""",
    ),
    "gradio": (
        "main.py PORT",
        """
import gradio as gr
def share():
    yield "Saved by Share"
    fail()
def check():
    raise gr.Error("Too short")
with gr.Blocks() as app:
    said = gr.Markdown()
    for name, action in ACTIONS.items():
        gr.Button(name).click(lambda name=name, action=action: (action(), f"Saved by {name}")[1], None, said)
    gr.Button("Share").click(share, None, said)
    gr.Button("Check").click(check)
app.launch(server_name="127.0.0.1", server_port=int(sys.argv[1]))
""",
    ),
}


@pytest.fixture(scope="module", params=APPS)
def app(request, browser):
    needs(request.param)
    command, source = APPS[request.param]
    with Driver(RETICLE_CAPABILITIES=json.dumps(LOOPBACK_ONLY)) as driver:
        driver.sandbox.env.update(OFFLINE)
        driver.sandbox.env.pop("PYTEST_CURRENT_TEST")  # NiceGUI would take itself for the one under test.
        with Server(command, {"main.py": ACTIONS + source}, sandbox=driver.sandbox) as server:
            yield driver, server


def click(app, name, shows):
    driver, server = app
    button = {"role": "button", "name": name}
    driver.navigate(url=f"http://127.0.0.1:{server.port}/")
    assert (
        driver.assert_(predicate=element({"role": "button", "name": "Check"}), timeout_ms=30_000)["verified"] == "yes"
    )
    return driver.prove(text(shows), button, timeout_ms=20_000)


def test_a_save_is_yes_with_its_row(app):
    verdict = click(app, "Add", "Saved by Add")
    assert (verdict["verified"], verdict.get("wrote"), verdict.get("notes")) == (
        "yes",
        {"note": {"insert": 1}},
        None,
    ), verdict


def test_a_message_that_refuses_is_no_fault(app):
    verdict = click(app, "Check", "Too short")
    assert (verdict["verified"], verdict.get("wrote")) == ("yes", {}), verdict


@pytest.mark.parametrize("name, line", [("Draft", "insert into note"), ("Pin", 'int("x")'), ("Queue", "raise KeyError"), ("Share", "raise KeyError")])  # fmt: skip
def test_a_save_that_went_wrong_is_no_with_its_line(app, name, line):
    verdict = click(app, name, f"Saved by {name}")
    assert verdict["verified"] == "no", verdict
    file, number = verdict["source"].split(":")[:2]
    assert line in line_at([app[1].sandbox.project / file, int(number)])
