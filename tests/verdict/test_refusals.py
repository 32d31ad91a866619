"""Each row of the table for a refused write, beside what looks most like it; and what no name may change."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reticle.model.event import RouteChange
from reticle.model.network.body import Body
from reticle.model.network.request import Redirect
from reticle.model.screen.appearance import Appearance, MatchDetails
from reticle.model.verdict import NO, UNKNOWN, YES
from reticle.verdict import guesses
from tests.support.driving import all_of, net, text
from tests.support.examples import examples
from tests.verdict.test_judge import ACTION, APP, MISSING, SHOWS, request, verdict

READ, UNREAD = frozenset({"status", "body"}), frozenset()
FIRST, SECOND = 11, 20
MILK = {"title": "Buy milk"}


def refused(path="/save", status=422, sent=None, answer=None, parts_read=READ, **more):
    return request(
        path, status, sent=json.dumps(sent), received=Body(json.dumps(answer)), parts_read=parts_read, **more
    )


def saved(path="/other", sent=None, at=SECOND, **more):
    return refused(path, 200, sent, at=at, **more)


def showing(words, *requests, line="", precedes=(), marks="", colour="", place="", **facts):
    shown = Appearance(text=line or words, marks=marks, colour=colour, place=place)
    match_details = {0: MatchDetails([shown], frozenset(precedes))}
    return verdict(text(words), requests=requests, match_details=match_details, **{"typed": ["buy milk"], **facts})


def on_its_page(words, write, **more):
    return showing(words, write, documents=[write], **more)


def form(status=422, **more):
    return refused(status=status, sent=MILK, via="document", parts_read=None, **more)


def autosaved_after(words, sent):
    page, autosave = form(), refused(status=400, sent=sent, at=SECOND)
    return showing(words, page, autosave, documents=[page], precedes=[SECOND], typed=["buy milk", "rice"])


def to_sign_in(path):
    return refused(path, 200, redirects=[Redirect(302, f"{APP}/login")], parts_read=READ | {"address"})


MOVED = [RouteChange(cursor=FIRST - 1, action=ACTION, url=f"{APP}/inbox")]
CASES = {
    "2_the_servers_message": (lambda: showing("another day", refused(answer={"detail": "Pick another day"}), line="Pick another day"), YES),
    "2_one_of_a_forms_messages": (lambda: showing("Anna nimi", refused(answer={"email": ["Liian"], "name": ["Anna nimi"]})), YES),
    "2_but_not_a_part_of_a_word": (lambda: showing("Note added", refused(answer={"error": "No"})), NO),
    "2_nor_an_echo": (lambda: showing("Buy milk", refused(status=409, sent=MILK, answer=MILK)), NO),
    "2_nor_success_in_the_same_line": (lambda: showing("Saved", refused(answer={"error": "Liian"}), line="Saved Liian"), NO),
    "2_the_servers_page": (lambda: on_its_page("Anna nimi", form()), YES),
    "2_but_not_its_echo": (lambda: on_its_page("Buy milk", form()), NO),
    "2_whose_autosave_is_refused_too": (lambda: autosaved_after("Anna nimi", MILK), YES),
    "2_but_not_one_of_other_text": (lambda: autosaved_after("Anna nimi", {**MILK, "note": "Rice"}), NO),
    "2_nor_beside_success": (lambda: autosaved_after("Saved", MILK), NO),
    "2_a_field_marked_invalid": (lambda: showing("Anna nimi", refused(), newly_invalid=["name"]), YES),
    "2_but_not_with_success": (lambda: showing("Saved", refused(), newly_invalid=["name"]), NO),
    "3_the_data_that_it_carried": (lambda: showing("Buy milk", refused(sent=MILK)), NO),
    "3_which_is_no_error": (lambda: showing("Fix the error", refused(sent={"title": "Fix the error page"})), NO),
    "4_a_conflict_that_is_made_up_for": (lambda: showing("Buy milk", refused(status=409, sent=MILK), saved(sent=MILK)), YES),
    "4_by_the_same_route": (lambda: showing("Saved", refused(status=409, sent={**MILK, "v": 1}), saved("/save", {**MILK, "v": 2})), YES),
    "4_but_not_by_the_next_item": (lambda: showing("Saved", refused(status=409, sent=MILK), saved("/save", {"title": "Rice"})), NO),
    "4_nor_unread": (lambda: showing("Saved", refused(status=409, parts_read=UNREAD), saved()), NO),
    "4_nor_if_it_was_no_conflict": (lambda: showing("Saved", refused(), saved()), NO),
    "5_after_the_save": (lambda: showing("Saved", saved(at=FIRST), refused(at=SECOND), precedes=[SECOND]), YES),
    "5_let_go_beside_the_save": (lambda: showing("Saved", saved(at=FIRST, ended=30), refused(at=SECOND, parts_read=UNREAD)), YES),
    "5_but_not_with_typed_text": (lambda: showing("Saved", saved(at=FIRST), refused(at=SECOND, sent=MILK), precedes=[SECOND]), NO),
    "5_nor_the_second_half_of_a_save": (lambda: showing("Saved", saved(at=FIRST), refused(at=SECOND)), NO),
    "5_the_next_pages_own": (lambda: showing("Inbox", refused(parts_read=UNREAD), events=MOVED), YES),
    "5_but_not_if_it_announces_success": (lambda: showing("Order placed", refused(parts_read=UNREAD), events=MOVED), NO),
    "6_never_read": (lambda: showing("Could not save", refused(parts_read=UNREAD)), NO),
    "6_there_before": (lambda: showing("Following", refused(), precedes=[FIRST]), NO),
    "6_what_looks_like_logging": (lambda: showing("Saved", refused("/patients/7/vitals", parts_read=UNREAD)), UNKNOWN),
    "6_which_a_put_never_does": (lambda: showing("Saved", refused("/vitals", method="PUT", parts_read=UNREAD)), NO),
    "7_an_error_class": (lambda: showing("Name already registered", refused(), marks="div alert alert-danger"), YES),
    "7_a_word_of_failure": (lambda: showing("Invalid email or password", refused()), YES),
    "7_a_negation": (lambda: showing("Änderungen nicht gespeichert", refused()), YES),
    "7_but_not_beside_success": (lambda: showing("Saved. The mail was not sent", refused()), UNKNOWN),
    "7_nor_in_a_box_of_success": (lambda: showing("Invalid rows", refused(), marks="div toast-success"), UNKNOWN),
    "7_nor_an_alert": (lambda: showing("Hmm", refused(), place="alert"), UNKNOWN),
    "7_nor_a_colour": (lambda: showing("Hmm", refused(), colour="red"), UNKNOWN),
    "7_nor_a_dangerous_button": (lambda: showing("Undo", refused(), marks="button btn-danger", place="control"), UNKNOWN),
    "7_nor_a_state": (lambda: showing("Rejected", refused()), UNKNOWN),
    "8_success": (lambda: showing("Order placed", refused(), line="Order placed. No payment is due today"), NO),
    "8_by_its_class": (lambda: showing("Hienoa", refused(), marks="p toast--success"), NO),
    "8_but_not_with_an_objection": (lambda: showing("Deleted by another user", refused()), UNKNOWN),
    "8_on_the_way_to_sign_in": (lambda: showing("Saved", to_sign_in("/courses/7/sessions")), NO),
    "8_which_may_be_the_way_out": (lambda: showing("Done", to_sign_in("/logout")), UNKNOWN),
    "9_words_that_are_not_known": (lambda: showing("Enrolled", refused()), UNKNOWN),
    "recorded_as_refused": (lambda: showing("Saved", refused(), recorded={"POST /save": False}), YES),
    "which_does_not_skip_row_6": (lambda: showing("Hmm", refused(parts_read=UNREAD), recorded={"POST /save": False}), NO),
    "recorded_as_working": (lambda: showing("Could not save", refused(), recorded={"POST /save": True}), NO),
}  # fmt: skip


@pytest.mark.parametrize(("judged", "verified"), CASES.values(), ids=list(CASES))
def test_the_first_row_that_fits_decides(judged, verified):
    found = judged()
    assert found.verified == verified, found.reason
    assert "POST /" in f"{found.reason} {found.notes}" or "PUT /" in str(found.reason)


@pytest.mark.parametrize(
    "write",
    [
        refused("/api/rows/71/like", 402),
        refused(status=200, answer={"error": "No"}),
        refused(status=200, answer={"type": "error", "error": {"status": 500, "message": "Internal Error"}}),
        to_sign_in("/save"),
        request(status=None, error="refused"),
    ],
)
def test_if_intended_settles_it(write):
    doubted = showing("Enrolled", write)
    assert doubted.verified != YES
    named = all_of(text("Enrolled"), doubted.to_json()["ifIntended"])
    assert verdict(named, requests=[write]).verified == YES
    assert "71" not in json.dumps(named)


def test_a_claim_that_is_not_met_has_no_if_intended():
    assert "ifIntended" not in verdict(readings={0: MISSING}, requests=[request(status=500)]).to_json()


def test_an_error_does_not_excuse_a_success_that_is_claimed_with_it():
    match_details = {0: MatchDetails([Appearance(text="Saved")]), 1: MatchDetails([Appearance(text="Invalid date")])}
    facts = {"readings": {0: SHOWS, 1: SHOWS}, "before": {0: MISSING, 1: MISSING}, "match_details": match_details}
    write = refused(answer={"error": "Invalid date"})
    assert verdict(all_of(text("Saved"), text("Invalid date")), requests=[write], **facts).verified == NO


@pytest.mark.parametrize(("path", "verified"), [("/logout", UNKNOWN), ("/notes", NO)])
def test_a_write_that_leads_to_sign_in_is_not_ok(path, verified):
    assert verdict(net(path, ok=True), requests=[to_sign_in(path)]).verified == verified


NAMES = ["/save", "/api/metrics", "/patients/7/vitals", "/logout", "/search", "/sessions", "/events", "/x"]
MESSAGES = ["Saved", "Could not save", "Buy milk", "Enrolled", "Pick another day", "Loading…"]
situations = st.fixed_dictionaries(
    {
        "status": st.sampled_from([200, 401, 409, 422]),
        "is_sent_on": st.booleans(),
        "sent": st.sampled_from([None, MILK]),
        "parts_read": st.sampled_from([READ, UNREAD, None]),
        "save_at": st.sampled_from([None, 5 + ACTION, 30]),
        "precedes": st.sampled_from([(), (SECOND,)]),
        "marks": st.sampled_from(["", "p success"]),
        "events": st.sampled_from([(), MOVED]),
        "newly_invalid": st.sampled_from([(), ["name"]]),
    }
)


def judged_in(situation, words, name, other_name="/other"):
    facts = dict(situation)
    redirects = [Redirect(302, f"{APP}/login")] if facts.pop("is_sent_on") else []
    write = refused(
        name, facts.pop("status"), facts.pop("sent"), {"error": "Pick another day"}, facts.pop("parts_read")
    )
    write = write.replace(cursor=SECOND, ended=SECOND + 1, redirects=redirects)
    save_at = facts.pop("save_at")
    return showing(words, write, *([saved(other_name + "/it", at=save_at)] if save_at else []), **facts).verified


@examples(400)
@given(situations, st.sampled_from(MESSAGES), st.sampled_from(NAMES), st.sampled_from(NAMES))
def test_renaming_a_route_changes_no_yes(situation, words, name, other_name):
    assert (judged_in(situation, words, "/a") == YES) == (judged_in(situation, words, name, other_name) == YES)


@examples(400)
@given(situations, st.sampled_from(["Could not save", "Enrolled", "Pick another day", "Loading…"]))
def test_words_that_are_not_known_never_make_a_yes(situation, words):
    assert judged_in(situation, words, "/a") == YES or judged_in(situation, "Zorblat quux", "/a") != YES


@examples(400)
@given(situations.map(lambda situation: {**situation, "events": (), "newly_invalid": ()}))
def test_nor_do_they_in_the_place_of_a_success_unless_a_fact_speaks_for_it(situation):
    assert judged_in(situation, "Saved", "/a") == YES or judged_in(situation, "Zorblat quux", "/a") != YES


@pytest.mark.parametrize(
    "message", ["Couldn't be saved", "No se pudo guardar", "Non enregistré", "保存失败", "Not sent"]
)
def test_what_denies_a_success_says_failure(message):
    assert guesses.says_failure(message) and not guesses.says_success(message)


@pytest.mark.parametrize("message", ["Saved with no errors", "Note added", "Guardado", "保存しました", "Сохранено ✓"])
def test_a_success_does_not(message):
    assert guesses.says_success(message) and not guesses.may_say_failure(message)
