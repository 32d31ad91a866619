"""Claims about downloads, in each kind of page."""

import unicodedata

import pytest

from reticle.model.network.body import Body
from reticle.page.evidence import downloads
from reticle.redact import Redactor, process_redactor
from tests.flows.pantry import click, write_flow
from tests.support.cases.person import SAVE_BLOB, download
from tests.support.driving import GO, button

DECOMPOSED = unicodedata.normalize("NFD", "Müller")


def saving(what):
    return "<meta charset=utf-8>" + button(f"save({what})", script=f"{SAVE_BLOB} let count = 0;")


def test_a_lease_downloads_and_keeps_two_files_of_one_name_apart(driver):
    url = driver.open(saving("'rows.csv', `Export ${++count}.`"))["url"]
    lease = {"sessionId": driver.lease(action="acquire", url=url)["sessionId"]}
    first = driver.act_and_wait(target=GO, action="click", until=download(name="rows.csv"), **lease)
    second = driver.act_and_wait(target=GO, action="click", until=download(contains="Export 2."), **lease)
    earlier = driver.assert_(predicate=download(contains="Export 1.", since=first["since"]), **lease)
    driver.lease(action="release", **lease)
    assert [verdict["verified"] for verdict in (first, second, earlier)] == ["yes"] * 3


def test_a_replay_downloads(driver):
    url = driver.open('<a href="/api/export?download=rows.csv&body=name,Ada">Export</a>')["url"]
    write_flow(driver.sandbox.project, "export", click({"role": "link"}, download(name="rows.csv", contains="Ada")))
    assert driver.flow_replay(flowName="export", url=url)["verified"] == "yes"


@pytest.mark.parametrize(("saved", "claimed"), [(DECOMPOSED, "Müller"), ("Müller", DECOMPOSED)])
def test_an_accent_matches_in_either_form(driver, saved, claimed):
    driver.open(saving(f"'{saved}.csv', 'name,{saved}'"))
    assert driver.prove(download(name=f"{claimed}.csv", contains=claimed))["verified"] == "yes"
    assert driver.assert_(predicate=download(contains="Muller"))["verified"] == "no"
    assert driver.assert_(predicate=download(contains="name,"))["verified"] == "yes"


def test_a_quoted_download_is_masked_and_its_secret_can_be_claimed(driver):
    driver.open(saving("""'me.json', '{"user":"ada","password":"canary-7731"}'"""))
    because = driver.prove(download(contains="Bob"), timeout_ms=2000)["because"]
    assert "ada" in because and "canary" not in because
    assert driver.assert_(predicate=download(contains="canary-7731"))["verified"] == "yes"


def test_a_search_keeps_only_the_masked_start_of_a_file():
    redactor = Redactor(process_redactor())
    redactor.learn("canary-7731")
    search = downloads.search(Body("x" * 195 + " canary-7731 " + "row\r\n" * 10**5), ["row\nrow", "Bob"], redactor)
    assert search.found == {"row\nrow": True, "Bob": False}
    assert search.start == "x" * 195 + " …"
