import json
from urllib.parse import quote, quote_plus

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reticle.base.errors import ReticleError
from reticle.flows.format import secrets
from reticle.flows.format.secrets import Typed, Vault
from reticle.redact import Redactor

VARIABLE = "RETICLE_SECRET_PASSWORD"
ADMIN = "RETICLE_SECRET_ADMIN"
SECRETS = st.text('ab $&/{}"é\\', max_size=8).map(lambda middle: f"Q7{middle}Z9")
PIECES = st.sampled_from(["$", "{", "}", "${$}", "${" + VARIABLE + "}", "${RETICLE_SECRET_", " x ", None])


def concealed(value, *typed, environment=None):
    vault = Vault(environment or {})
    vault.name_typed(list(typed))
    return vault.conceal(value, Redactor())


@given(SECRETS, st.lists(PIECES, max_size=8), st.sampled_from([str, quote_plus, lambda text: quote(text, safe="")]))
def test_a_secret_is_hidden_in_any_text_and_comes_back_exactly(secret, pieces, encode):
    original = {"contains": "".join(piece or encode(secret) for piece in pieces)}
    hidden = concealed(original, ("password", secret))
    assert "Q7" not in hidden["contains"]
    secrets.check_placeholders(hidden)
    assert secrets.variables_in(hidden) == [VARIABLE] * (None in pieces)
    assert secrets.reveal(hidden, {VARIABLE: secret}) == original


def test_a_password_that_is_an_ordinary_word_leaves_paths_and_the_format_alone():
    step = {"url": "/button/list", "target": {"role": "button"}, "value": Typed("button")}
    assert concealed(step, ("password", "button")) == {**step, "value": "${" + VARIABLE + "}"}


def test_the_value_that_the_environment_has_keeps_the_name_of_its_field():
    steps = {"steps": [Typed("wrong"), Typed("right"), Typed("right")]}
    typed = [("password", "wrong"), ("password", "right"), ("again", "right")]
    names = [text[2:-1] for text in concealed(steps, *typed, environment={VARIABLE: "right"})["steps"]]
    assert names == [f"{VARIABLE}_2", VARIABLE, VARIABLE]


def test_a_token_that_was_never_typed_becomes_a_variable_too():
    hidden = concealed({"url": "/reset?page=2&token=c4n4ry-91", "data": {"apiKey": "c4n4ry-92", "token": "*"}})
    assert hidden["url"] == "/reset?page=2&token=${RETICLE_SECRET_TOKEN}"
    assert "c4n4ry" not in json.dumps(hidden)
    assert hidden["data"]["token"] == "*"


def test_an_empty_variable_is_missing():
    with pytest.raises(ReticleError, match=VARIABLE):
        secrets.require([VARIABLE], {VARIABLE: ""})


@pytest.mark.parametrize(
    ("environment", "name"),
    [({}, VARIABLE), ({VARIABLE: "other"}, f"{VARIABLE}_2"), ({VARIABLE: "other", ADMIN: "typed"}, ADMIN)],
)
def test_a_secret_never_gets_a_variable_that_holds_something_else(environment, name):
    assert concealed({"value": Typed("typed")}, ("password", "typed"), environment=environment) == {
        "value": secrets.placeholder(name)
    }


@pytest.mark.parametrize(
    ("text", "known", "shown", "is_kept"),
    [
        ("Welcome margaret", "margaret", True, True),
        ("m2@example.com", "m2@example.com", True, True),
        ("Welcome margaret", "margaret", False, False),
        ("Key 9f8e7d6c", "9f8e7d6c", True, False),
        ("/in?token=margaret", "margaret", True, False),
    ],
)
def test_a_known_value_stays_only_if_it_is_plain_words_that_the_page_showed(text, known, shown, is_kept):
    redactor = Redactor()
    redactor.learn(known)
    assert (known in Vault({}, [text] * shown).conceal({"text": text}, redactor)["text"]) == is_kept


@pytest.mark.parametrize("text", ["${RETICLE_SECRET_PIN:base64}", "${RETICLE_SECRET_PIN", "${RETICLE_SECRET_A-B}"])
def test_a_misspelt_secret_is_refused(text):
    with pytest.raises(ReticleError, match="misspelt"):
        secrets.check_placeholders({"contains": text})
    secrets.check_placeholders({"contains": secrets.literal(text)})
