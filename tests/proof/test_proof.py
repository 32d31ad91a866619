"""An agent edits a real app and proves some of it. The history must say just how much."""

import json

import pytest

from tests.backend.test_coverage import git
from tests.proof.notes_app import FIX, SAVE, NotesApp
from tests.support.driving import all_of, net, text
from tests.support.waiting import until

pytestmark = pytest.mark.browser
SAYS = 'Type "Rice #shop" into the field "Note", then click the button "Save": "Saved" shows.'


@pytest.fixture
def app(browser):
    with NotesApp() as app:
        yield app


def test_an_insert_that_is_never_committed_fails_and_is_then_fixed(app):
    app.start()
    lost = app.save("Rice #shop")
    assert (lost["verified"], lost["wrote"], lost["source"]) == ("no", {}, app.line_of("INSERT INTO note")), lost
    assert app.standing()["status"] == "failing"
    app.edit(*FIX)
    assert (app.standing()["status"], app.states()) == ("unproved", ["stale"])
    app.start()
    wrote = {"note": {"insert": 1}, "tag": {"insert": 1}}
    assert app.save("Rice #shop")["wrote"] == wrote
    app.sandbox.run("stop")
    assert app.standing() == {
        "status": "proved",
        "claims": [{"says": SAYS, "state": "fixed", "wrote": wrote}],
        "lines": {"proved": [app.line_of("db.commit()")], "unproved": [], "unmeasured": []},
    }


def test_a_line_is_proved_by_the_verdict_that_follows_its_run_and_by_no_other(app):
    app.edit("    tags = re", "    text = text.strip()\n    tags = re")
    app.edit("FOLDER = ", "LIMIT = 80\nFOLDER = ")
    app.edit("event.preventDefault();", 'event.preventDefault();\n    document.title = "Saving";', "index.html")
    in_the_action = [app.line_of("Saving", "index.html"), app.line_of("strip()")]
    app.start()
    wrong = app.save("Milk", net("/api/notes", status=201), 300)
    assert (wrong["verified"], wrong["changed"]) == ("no", in_the_action)
    app.navigate(url=app.url)
    assert app.assert_(predicate=text("Notes"))["pass"]
    proof = app.standing()
    assert proof["lines"] == {"proved": [app.line_of("LIMIT")], "unproved": in_the_action, "unmeasured": []}
    assert proof["status"] == "failing"
    assert app.save("Milk")["pass"]  # The lines run again, and the wrong claim is given up.
    assert (app.standing()["status"], app.states()) == ("proved", ["proved", "proved"])
    app.edit('"Saving"', '"Wait"', "index.html")
    assert app.states() == ["proved", "stale"]


@pytest.mark.one_python
def test_an_edit_that_cannot_be_measured_or_only_deletes_needs_a_later_yes(app):
    app.start()
    assert app.save("Milk")["pass"]
    (app.project / "site.css").write_text("h1 { color: red }\n")
    app.edit("    daemon_threads = True\n", "    daemon_threads = True\n    # A comment is no change.\n")
    app.edit('        respond("200 OK", [])\n', "")
    assert app.standing()["awaitingYes"] == ["server.py", "site.css"]
    assert app.assert_(predicate=text("Notes"))["pass"]
    assert app.standing()["status"] == "proved"


@pytest.mark.one_python
def test_a_late_fault_takes_a_yes_back_though_no_call_follows(app):
    late = 'event.preventDefault();\n    setTimeout(() => { throw new Error("Too late") }, 1200);'
    app.edit("event.preventDefault();", late, "index.html")
    app.start()
    assert app.save("Milk")["pass"]
    until(lambda: app.states() == ["failing"], "the late fault")
    assert "Too late" in app.standing()["claims"][0]["because"]
    assert "Too late" in app.snapshot()["late"][0]["because"]


@pytest.mark.one_python
def test_a_branch_is_proved_from_where_it_left_its_base(app):
    git(app.sandbox, "branch", "trunk")
    app.edit(*FIX)
    app.start()
    assert app.save("Rice #shop")["pass"]
    git(app.sandbox, "commit", "-qam", "fix")
    assert app.standing()["lines"]["proved"] == []
    assert app.standing("--base", "trunk")["lines"]["proved"] == [app.line_of("db.commit()")]
    assert app.proof(base="trunk")["status"] == "proved"


@pytest.mark.one_python
@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_the_report_has_no_flaw_no_secret_and_no_markup_from_the_page(app, scheme):
    note = "<img src=x onerror=alert(1)> [a](b) @ada"
    app.edit("<button>", '<label>Password <input type="password" name="password"></label><button>', "index.html")
    app.edit("    tags = re", "    text = text.strip()\n    tags = re")
    app.start()
    app.do({"label": "Password"}, "fill", value="Canary-4471")
    assert app.save(note)["pass"]
    until(lambda: app.proof(report="proof.html") and "data:image/jpeg" in (app.project / "proof.html").read_text(), "the picture")  # fmt: skip
    app.navigate(url=app.url)
    app.do({"label": "Note"}, "fill", value="Rice #shop")
    assert app.prove(text("Saved"), {"label": "Note"}, "press", text="Enter")["verified"] == "no"
    markdown = app.sandbox.run("proof", "--report", "proof.html").stdout
    assert markdown.index("Not proved") < markdown.index("**Proved**")
    assert r"\<img src=x onerror=alert(1)\> \[a\](b) @&#8288;ada" in markdown
    report = (app.project / "proof.html").read_text(encoding="utf-8")
    history = b"".join(path.read_bytes() for path in app.sandbox.root.rglob("*.sqlite*"))
    assert "Canary" not in markdown + report and b"Canary" not in history and b"Saved" in history
    assert "proof.html" not in json.dumps(app.standing())
    app.emulate(colorScheme=scheme)
    app.open(report)
    for width in (1280, 375):
        app.viewport(width=width, height=800)
        shown = [text(note), text("INSERT INTO note (text)"), text("text = text.strip()")]
        verdict = app.assert_(predicate=all_of({"kind": "a11y", "impact": "minor"}, {"kind": "layout"}, *shown))
        assert verdict["pass"], verdict


@pytest.mark.one_python
def test_a_replay_checks_the_rows_that_were_recorded_and_counts_as_proof(app):
    app.start()
    app.record(action="start")
    app.navigate(url=app.url)
    assert app.save("Milk")["pass"]
    app.flow_save(flowName="save")
    app.edit(
        "[text]).lastrowid", '[text]).lastrowid if text == "never" else open(f"{FOLDER.name}/log", "a").write(text)'
    )
    app.start()
    replayed = app.flow_replay(flowName="save")
    assert replayed["verified"] == "no" and "note" in replayed["because"], replayed
    assert app.standing()["status"] == "failing"
    assert SAVE["name"] in app.standing()["claims"][-1]["says"]
