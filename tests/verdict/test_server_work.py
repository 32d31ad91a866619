"""Each way in which a server loses a write, beside the healthy app that looks most like it. Records go in as a tracer sends them."""

import itertools
import json

import pytest

from reticle.backend.traces.reader import Reader
from reticle.backend.traces.records import REPORTS
from reticle.backend.traces.units import Units
from reticle.model.network.site import Site
from reticle.model.screen.appearance import Appearance, MatchDetails
from reticle.model.trace import MAX_TEMPLATES
from reticle.model.verdict import NO, UNKNOWN, YES
from reticle.page.evidence.traces import PageTraces
from reticle.redact import Redactor
from reticle.tracer.python.units import _MOST_OF_A_KIND
from reticle.verdict import saved
from reticle.verdict.claims.parsing import parse_claim
from reticle.verdict.judge import judge
from tests.support.driving import all_of, net, text
from tests.verdict.test_judge import ACTION, APP, evidence_of, request

TYPED = "Buy milk"
COMMIT, ROLLBACK, END = {"t": "commit"}, {"t": "rollback", "frames": [["app.py", 9, 1]]}, {"t": "end"}
DUPLICATE = "IntegrityError: UNIQUE constraint failed: tag.name"


def run(text, *values, rows=1, **more):
    return {"t": "sql", "sql": text, "values": [list(values)], "rows": rows, "open": True, **more}


def insert(table, *values, **more):
    return run(f"INSERT INTO {table} (title, more) VALUES (?, ?)", *values, **more)


def raised(how, message="boom", kind="ValueError"):
    return {"t": "raised", "how": how, "type": kind, "message": message}


def db(**keys):
    return {"kind": "db", **keys}


SAVE, AUDIT = insert("note", TYPED), insert("audit", f"Saved {TYPED}")
RENAME = run("UPDATE note SET title = ? WHERE id = ?", TYPED, 0, rows=0)
SEARCH = run("SELECT * FROM note WHERE title LIKE ?", f"%{TYPED}%")
MAIL = {"t": "mail", "to": ["ada@example.test"], "subject": "Hello", "text": "Welcome\naboard"}
CHARGE = {"t": "http", "method": "POST", "url": "https://pay.example/charges", "status": 402}


def test_every_template_that_a_tracer_may_send_is_kept():
    units, count = Units(), _MOST_OF_A_KIND["template"]
    reader = Reader(units)
    rendered = [{"t": "template", "file": f"templates/{number}.html"} for number in range(count)]
    for record in [{"t": "begin", "method": "GET", "path": "/"}, *rendered]:
        reader.take(REPORTS[record["t"]].load({"id": "u", "at": 1.8e9, **record}))
    assert len(units.get("u").templates) == count == MAX_TEMPLATES


def traced(*records, words="Saved", shown=None, carrier=None, databases=("sqlite3",), is_over=True):
    units, clock = Units(), itertools.count()
    reader = Reader(units)
    first = [{"t": "state", "databases": databases}, {"t": "begin", "method": "POST", "path": "/save"}]
    for record in [*first, *records, *([END] if is_over else [])]:
        reader.take(REPORTS[record["t"]].load({"id": "u", "at": 1.8e9 + next(clock), **record}))
    carrier = (carrier or request(sent=json.dumps({"title": TYPED}))).replace(trace_ids=["u"])
    traces = PageTraces(units, Redactor(), lambda: 10**15, lambda: None)
    trace = traces.trace([carrier], Site(APP))
    match_details = {0: MatchDetails([Appearance(text=words, **(shown or {}))])}
    return {
        "requests": [carrier],
        "trace": trace,
        "pending": traces.pending(trace, ACTION),
        "typed": [TYPED],
        "match_details": match_details,
    }


def judged(*records, words="Saved", also=(), facts=None, **more):
    claim = parse_claim(all_of(text(words), *also))
    return judge(claim, evidence_of(**traced(*records, words=words, **more), **(facts or {})))


CASES = {
    "a_save": ([SAVE, COMMIT], {}, YES, ""),
    "no_commit": ([SAVE], {}, NO, "the INSERT into note was never committed"),
    "a_rollback": ([SAVE, ROLLBACK], {}, NO, "was rolled back"),
    "a_rollback_after_reading": ([SAVE, COMMIT, SEARCH, ROLLBACK], {}, YES, ""),
    "an_audit_row_makes_up_for_nothing": ([SAVE, ROLLBACK, AUDIT, COMMIT], {}, NO, "rolled back"),
    "nor_for_a_delete": ([run("DELETE FROM note"), ROLLBACK, insert("audit", "gone"), COMMIT], {"words": "Deleted"}, NO, "DELETE from note"),
    "a_second_try_does": ([SAVE, ROLLBACK, SAVE, COMMIT], {}, YES, ""),
    "an_update_of_no_row": ([RENAME, COMMIT], {}, NO, "changed no row"),
    "one_before_an_insert": ([RENAME, SAVE, COMMIT], {}, YES, ""),
    "one_with_nothing_typed": ([SAVE, run("UPDATE seen SET at = ?", 1, rows=0), COMMIT], {}, YES, ""),
    "nothing_to_delete": ([run("DELETE FROM note WHERE done", rows=0), COMMIT], {"words": "No finished notes left"}, YES, ""),
    "a_conflict_before_the_save": ([insert("tag", "inbox", error=DUPLICATE), ROLLBACK, raised("logged", DUPLICATE[16:]), SAVE, COMMIT], {}, YES, ""),
    "a_conflict_that_takes_the_old_row": ([insert("tag", TYPED, error=DUPLICATE), run("SELECT id FROM tag"), insert("link", 7), COMMIT], {}, YES, ""),
    "a_conflict_beside_a_session": ([insert("tag", TYPED, error=DUPLICATE), ROLLBACK, insert("session", "a"), COMMIT], {}, NO, "UNIQUE"),
    "a_rollback_that_is_owned_up_to": ([SAVE, ROLLBACK], {"words": "Could not save"}, YES, ""),
    "one_with_a_field_marked_invalid": ([SAVE, ROLLBACK], {"words": "Anna nimi", "facts": {"newly_invalid": ["name"]}}, YES, ""),
    "one_in_words_that_are_not_known": ([SAVE, ROLLBACK], {"words": "Anna nimi"}, UNKNOWN, "rolled back"),
    "one_behind_a_named_422": ([SAVE, ROLLBACK], {"carrier": request(status=422), "also": [net("/save", status=422)]}, YES, ""),
    "a_swallowed_exception": ([raised("swallowed")], {}, NO, 'the server swallowed "ValueError: boom"'),
    "one_before_the_save": ([raised("swallowed"), SAVE, COMMIT], {}, YES, ""),
    "one_before_a_sign_in": ([raised("logged"), insert("session", "a"), COMMIT], {"words": "Welcome", "carrier": request("/login", sent=f"name={TYPED}")}, YES, ""),
    "a_task_that_died": ([SAVE, COMMIT, raised("uncaught")], {"words": "Queued"}, NO, "the server raised"),
    "a_read_that_crashed": ([raised("uncaught")], {"carrier": request(status=500, method="GET")}, NO, "GET /save got 500"),
    "a_mail_that_failed": ([{**MAIL, "error": "Refused"}], {"words": "Invitation sent"}, NO, "ada@example.test failed"),
    "one_that_was_sent_again": ([{**MAIL, "error": "Refused"}, MAIL], {"words": "Invitation sent"}, YES, ""),
    "a_charge_that_was_refused": ([CHARGE, SAVE, COMMIT], {"words": "Paid"}, NO, "got 402"),
    "a_lookup_that_found_nothing": ([{**CHARGE, "method": "GET", "status": 404}, SAVE, COMMIT], {}, YES, ""),
    "nothing_stored": ([], {}, UNKNOWN, "the server stored nothing"),
    "nor_for_a_new_row": ([], {"words": TYPED, "shown": {"place": "item", "is_listed": True}}, UNKNOWN, "stored nothing"),
    "a_search": ([SEARCH], {"words": TYPED, "shown": {"place": "item", "is_listed": True}}, YES, ""),
    "a_preview": ([], {"words": f"Preview of {TYPED}", "shown": {"place": "item"}}, YES, ""),
    "a_sign_in": ([SEARCH], {"words": "Signed in"}, YES, ""),
    "a_file": ([{"t": "stored", "what": "notes.json"}], {}, YES, ""),
    "a_cart_in_a_cookie": ([], {"words": "Added", "carrier": request(sets_cookie=True)}, YES, ""),
    "a_server_with_no_database": ([], {"databases": ()}, YES, ""),
    "a_driver_that_is_not_known": ([{"t": "gap", "why": "pymssql is not traced"}], {}, YES, ""),
    "a_doubled_insert": ([insert("note", TYPED, "2027-01-01 10:00:00.1"), insert("note", TYPED, "2027-01-01 10:00:00.2"), COMMIT], {}, UNKNOWN, "twice"),
    "one_for_each_reader": ([insert("inbox", TYPED, 1), insert("inbox", TYPED, 2), COMMIT], {}, YES, ""),
}  # fmt: skip


@pytest.mark.parametrize(("records", "more", "verified", "says"), CASES.values(), ids=list(CASES))
def test_the_verdict_its_reason_and_that_if_intended_settles_it(records, more, verified, says):
    found = judged(*records, **more)
    assert (found.verified, says in str(found.reason)) == (verified, True), found.reason
    if found.fault:
        assert judged(*records, **more, also=[found.to_json()["ifIntended"]]).verified == YES


def test_saved_evidence_has_the_servers_work_and_no_secret():
    records = [run("INSERT INTO person (name, password) VALUES (?, ?)", TYPED, "Canary-4471")]
    claim, evidence = parse_claim(text("Saved")), evidence_of(**traced(*records))
    written = json.dumps(saved.dump(claim, evidence, Redactor().value))
    assert "canary" not in written.lower()
    assert str(judge(*saved.load(json.loads(written))).reason) == str(judge(claim, evidence).reason)


def test_wrote_is_what_was_committed_or_is_left_out():
    assert judged(SAVE, run("UPDATE expense SET a = 1", rows=2), COMMIT).wrote == {
        "note": {"insert": 1},
        "expense": {"update": 2},
    }
    assert judged(SAVE, ROLLBACK).wrote == {}
    assert judged(SEARCH, carrier=request(method="GET")).wrote is None
    assert judged(SAVE, COMMIT, {"t": "gap", "why": "it started a process"}).wrote is None
    assert judged(SAVE, COMMIT, is_over=False).wrote is None
    assert judged({**CHARGE, "url": "http://localhost:8000/save", "status": 200}).wrote is None


def test_work_that_outlasts_the_timeout_is_a_note():
    found = judged(SAVE, COMMIT, {"t": "answered", "waiting": "a thread"}, is_over=False)
    assert (found.verified, found.final, "a thread on the server" in found.notes[0]) == (YES, False, True)


@pytest.mark.parametrize(
    ("claim", "verified", "with_a_gap"),
    [
        (db(op="insert", table="NOTE", contains="milk"), YES, YES),
        (db(table="note", contains="Rice"), NO, UNKNOWN),
        (db(table="audit"), NO, UNKNOWN),
        (db(table="audit", committed=False), YES, YES),
        (db(table="person", absent=True), YES, UNKNOWN),
        (db(table="note", absent=True), NO, NO),
        (db(op="insert", rows=1), YES, UNKNOWN),
        (db(op="select", count={"$lt": 2}), NO, NO),
        (db(op="select", count={"$gte": 2}), YES, YES),
        ({"kind": "mail", "to": "ADA@example.test", "contains": "Welcome aboard", "count": 1}, YES, UNKNOWN),
        ({"kind": "mail", "to": "da@example.test"}, NO, UNKNOWN),
    ],
)
def test_a_claim_about_the_server_and_what_a_gap_leaves_of_it(claim, verified, with_a_gap):
    records = [insert("audit", 1), ROLLBACK, SEARCH, SEARCH, SAVE, COMMIT, MAIL]
    assert judged(*records, also=[claim]).verified == verified
    assert judged(*records, {"t": "gap", "why": "records were dropped"}, also=[claim]).verified == with_a_gap


def test_with_no_tracer_a_db_claim_says_how_to_get_one():
    found = judge(parse_claim(db(absent=True)), evidence_of(requests=[request()]))
    assert (found.verified, "reticle run" in str(found.reason), found.wrote) == (UNKNOWN, True, None)


@pytest.mark.parametrize(
    ("records", "verified"),
    [
        ([SAVE, AUDIT, COMMIT], YES),
        ([SAVE, COMMIT], YES),
        ([AUDIT, COMMIT], NO),
        ([], NO),
        ([run("INSERT INTO note SELECT 1", rows=3), AUDIT, COMMIT], UNKNOWN),
    ],
)
def test_a_replay_is_held_to_the_rows_that_were_recorded(records, verified):
    recorded = {"recorded_rows": {"note": {"insert": 1}, "audit": {"insert": 1}}, "recorded_typed_into": ["note"]}
    found = judged(*records, facts=recorded)
    assert found.verified == verified
    assert ("audit" in str(found.notes)) == (records == [SAVE, COMMIT])


@pytest.mark.parametrize(
    ("first_method", "first_names", "second_names"),
    [
        ("POST", ["save"], ["save", "view"]),
        ("POST", ["save", "view"], ["view"]),
        ("GET", ["save"], ["view", "save"]),
    ],
)
def test_a_unit_that_both_hops_of_a_redirect_name_counts_once(first_method, first_names, second_names):
    units = Units()
    reader = Reader(units)
    for unit, method, statement in [("save", first_method, SAVE), ("view", "GET", insert("visit", 1))]:
        for record in [{"t": "begin", "method": method}, statement, COMMIT, END]:
            reader.take(REPORTS[record["t"]].load({"id": unit, "at": 1.8e9, **record}))
    hops = [
        request("/save", 302, first_method, sent=f"title={TYPED}", via="document", trace_ids=first_names),
        request("/list", 200, "GET", at=13, via="document", trace_ids=second_names),
    ]
    trace = PageTraces(units, Redactor(), lambda: 10**15, lambda: None).trace(hops, Site(APP))
    found = judge(parse_claim(text("Saved")), evidence_of(requests=hops, trace=trace, typed=[TYPED]))
    assert (found.verified, found.wrote) == (YES, {"note": {"insert": 1}, "visit": {"insert": 1}})
    assert [work.carrier for work in trace.work] == hops
