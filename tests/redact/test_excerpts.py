"""Each way to cut the app's text, at each place in each kind of secret."""

import pytest

from reticle.redact import MASK, Redactor, cut, excerpt, excerpt_of_ends, process_redactor, quote, start_before_secrets

# Only the secrets have a Z or a Q.
PASSWORD, TOKEN = 'ZQ "Z&Qz QZ', "ZQ7ZQ7ZQ7"
SPILT = [
    PASSWORD,
    "ZQ%20%22Z%26Qz%20QZ",
    f"password={PASSWORD}",  # By its key alone, it would end at its first space.
    TOKEN,
    "pin=ZQZ4",
    '<input value="ZQZQ" name="password">',  # Its key comes after it.
    "ZQk2ZQr9ZQv4ZQw8ZQj6ZQx3",
]
CUTS = {
    "start": excerpt,
    "ends": excerpt_of_ends,
    "quoted": quote,
    "data": lambda text, length: quote({"lines": [text]}, length),
    "evidence": lambda text, length: excerpt(cut(text, length)),
}


@pytest.fixture(scope="module")
def redactor():
    made = Redactor(process_redactor())
    made.learn(PASSWORD)
    made.notice(f"token={TOKEN}")
    return made


@pytest.mark.parametrize("way", CUTS)
@pytest.mark.parametrize("spilt", SPILT)
def test_no_cut_leaves_a_character_of_a_secret(redactor, spilt, way):
    text = f"before {spilt} and then {spilt} after"
    for length in range(1, len(text) + 50):
        shown = redactor.known_only(CUTS[way](text, length))
        assert not set("ZQ") & set(shown), (length, shown)
    assert "before" in shown and "after" in shown


@pytest.mark.parametrize("spilt", SPILT)
def test_the_start_that_a_claim_may_look_for_has_no_secret(redactor, spilt):
    start = start_before_secrets(f"before {spilt} after")
    assert start.startswith("before ") and not set("ZQ") & set(start)


def test_what_the_probes_own_cut_left_of_a_password_is_masked(redactor):
    assert quote("." * 300 + PASSWORD[:7], 400) == f'"{"." * 300}{MASK}"'


def test_a_secret_of_another_project_is_not_masked(redactor):
    assert Redactor(process_redactor()).known_only(excerpt(f"order {TOKEN} failed")) == f"order {TOKEN} failed"


def test_a_value_is_secret_by_the_path_that_leads_to_it():
    assert [quote("abc", path=["user", key]) for key in ("name", "password")] == ['"abc"', f'"{MASK}"']
