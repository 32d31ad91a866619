import pytest
from hypothesis import given
from hypothesis import strategies as st

from reticle.redact import Redactor, raw


@pytest.mark.parametrize(
    "text",
    [
        "https://ci:hunter2222@grid.test/wd",
        "/reset?user=ada&token=hunter2222#top",
        "/cb#access_token=hunter2222",
        "csrfmiddlewaretoken=hunter2222&user%5Bname%5D=a",
        '{"user": {"newPassword": "hunter2222"}}',
        '{"apiKey":"hunter2222',
        "Authorization: Bearer hunter2222",
        "got eyJhunter2222.eyJzdWIi.c2ln back",
    ],
)
def test_a_secret_is_known_by_its_shape_or_its_key(text):
    safe = Redactor().text(text)
    assert "hunter2222" not in safe
    assert raw(safe) == text


@pytest.mark.parametrize(
    "text", ['{"author": "Ada", "passengers": "two", "tokens": 12}', "/search?q=password&code=US", "Basic settings"]
)
def test_ordinary_text_is_left_alone(text):
    assert Redactor().text(text) == text


def test_a_token_met_once_is_known_wherever_it_turns_up():
    redactor = Redactor()
    redactor.text('{"token": "hunter2222"}')
    assert redactor.text("logged in with hunter2222") == "logged in with [REDACTED]"


def test_a_password_that_is_a_plain_word_spares_paths():
    redactor = Redactor()
    redactor.learn("admin")
    assert redactor.text("/admin/login?p=admin") == "/admin/login?p=[REDACTED]"


@given(st.text(alphabet='abc12 &"\\/é', min_size=8, max_size=20), st.text(max_size=20))
def test_a_learnt_secret_is_in_no_text(secret, around):
    redactor = Redactor()
    redactor.learn(secret)
    assert secret not in redactor.text(f"{around} <{secret}> {around}")
