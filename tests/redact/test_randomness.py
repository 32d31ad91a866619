"""A value that looks like a credential is masked wherever it stands, and the ids that a reader needs are not."""

import random
import string

import pytest

from reticle.redact import MASK, Redactor, fingerprinted, may_hide

TOKEN = "q7Xk2PzR9mVb4Lw8TnYc3HdJ6sFg"


@pytest.mark.parametrize(
    "value",
    [
        TOKEN,
        "ST-81cK3pQ9zX4mB7vN2wLd5Rt",
        "9944b09199c62bcf9418ad846dd0e4bbdfc6ee4b",
        "acme_test_4kQ39HqLyjWDxrjtT1zdp7dc",
        "c3k9x2-8f14e45fceea167a5a36dedd4bea2543",
        "JBSWY3DPEHPK3PXPJZQW2ZI7",
    ],
)
@pytest.mark.parametrize(
    "shape",
    [
        "http://localhost:3000/api/reset/@/now",
        "http://a.io:81/@",
        "é http://db/@",
        "/in?ticket=@&a=b",
        '{"access":["@"]}',
        "/a?next=%2Fb%2F@",
    ],
)
def test_it_is_masked_whatever_its_key(shape, value):
    assert Redactor().text(shape.replace("@", value)) == shape.replace("@", MASK)


def test_base64_is_masked_whole():
    assert Redactor().text('{"a": "wJx7rXUt/K7MDqNG+bPxRfi9Zk2Q=="}') == f'{{"a": "{MASK}"}}'


@pytest.mark.parametrize(
    "text",
    [
        "/orders/3f2b8c1e-5a47-4d90-b6e3-7c1a9f0d2e48/items/123456789012345678901234",
        "/orders/ORDER_3F2B8C1E-5A47-4D90-B6E3-7C1A9F0D2E48",
        "/a/507f1f77bcf86cd799439011/01HZX3K9QW8R7T6Y5V4B3N2M1P/clx3k9qw80000r7t6y5v4b3n2",
        "/blog/mysql-vs-pgsql-vs-mssql-db/iphone-15-pro-max-256gb/my-post-3f2b8c1e9a0b",
        "/assets/application-8f14e45fceea167a5a36dedd4bea2543.js /main.3f2b8c1e5a474d90b6e3.chunk.css",
        "https://qzkxwvbnmjhgfdtrplcs.example.com/rest",
        "2026-01-01T00:00:00.000Z backup-20260101T120000Z INV-2024-000123-AB-CD DE89370400440532013000",
        "Geschwindigkeitsbegrenzung handleOAuth2CallbackRequest XMLHttpRequestUpload ERR_HTTP2_PROTOCOL_ERROR",
        "src/components/ui/Button2/v3/index q=css+html+js+php+sql+xml " + "x" * 99,
    ],
)
def test_ids_and_words_stay(text):
    assert Redactor().text(text) == text


@pytest.mark.parametrize("alphabet", [string.ascii_letters + string.digits + "-_", "0123456789abcdef"])
def test_hardly_a_random_token_is_missed(alphabet):
    chance = random.Random(1)
    tokens = ["".join(chance.choices(alphabet, k=32)) for _ in range(2000)]
    assert sum(Redactor().text(token) != MASK for token in tokens) <= 2


def test_a_kept_value_is_known_again_by_its_fingerprint_which_is_never_shown():
    kept = Redactor().for_keeping(f"made cus_{TOKEN} now", 0)
    assert TOKEN not in kept and kept == fingerprinted(f"made cus_{TOKEN} now") == fingerprinted(kept)
    assert fingerprinted(f"cus_{TOKEN[::-1]}") not in kept
    assert Redactor().text(kept) == f"made cus_{MASK} now"
    assert (may_hide(kept, TOKEN[:8]), may_hide(kept, "Traceback")) == (True, False)


def test_what_a_page_shows_keeps_plain_words_and_teaches_nothing():
    redactor = Redactor()
    redactor.learn("admin")
    redactor.learn_credential("c00kie-value")
    assert redactor.shown(f"admin c00kie-value {TOKEN} ?token=abc12345") == f"admin {MASK} {MASK} ?token={MASK}"
    assert redactor.shown("abc12345") == "abc12345"
