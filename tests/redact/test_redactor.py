import base64
import html
import json
import re
from urllib.parse import quote, quote_plus

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reticle.redact import MASK, Redactor, excerpt, known
from reticle.redact import quote as quote_excerpt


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
    assert "hunter2222" not in Redactor().text(text) + excerpt(text) + quote_excerpt(text)


@pytest.mark.parametrize(
    "text", ['{"author": "Ada", "passengers": "two", "tokens": 12}', "/search?q=password&code=US", "Basic settings"]
)
def test_ordinary_text_is_left_alone(text):
    assert Redactor().text(text) == text


def test_a_token_met_once_is_known_wherever_it_turns_up():
    redactor = Redactor()
    redactor.notice('{"token": "hunter2222"}')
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


@pytest.mark.parametrize(
    ("shape", "masked"),
    [
        (
            '{"token": {"value": "X", "more": [{"n": 12}]}, "a": "b"}',
            '{"token": {"value": "M", "more": [{"n": "M"}]}, "a": "b"}',
        ),
        ('{"token": ["X", "a\\"]"], "a": "b"}', '{"token": ["M", "M"], "a": "b"}'),
        ('{"auth": {"user": "Ada", "id": "X", "pin": "abc"}}', '{"auth": {"user": "Ada", "id": "M", "pin": "M"}}'),
        ('{"tokens": ["X", "word"]}', '{"tokens": ["M", "word"]}'),
        ('{"a": "{\\"token\\":\\"X\\",\\"pin\\":1234}"}', '{"a": "{\\"token\\":\\"M\\",\\"pin\\":M}"}'),
        ('{"query": "mutation { in(password: \\"X\\", n: 1) }"}', None),
        ('mutation { in(password: """X""") }', None),
        ('{"name": "password", "value": "X"}', None),
        ('[["x-api-key", "X"], ["password", "email"]]', None),
        ("<s:Password Type='text'>X</s:Password><a>b</a>", None),
        ("<credentials><a><![CDATA[X]]></a></credentials>", None),
        ("&lt;token&gt;X&lt;/token&gt;", None),
        ('<input type="hidden" name="csrf_token" value="X">', None),
        ('<login user="a" password="X"/>', None),
        ('Content-Disposition: form-data; name="password"\r\n\r\nX\r\n--b', None),
        ("/a?next=%252Fcb%253Ftoken%253DX%2526b%253Dc", None),
        ("user%5Bpassword%5D=X&a=b", None),
        ("CONNECT\nlogin:ada\npasscode:X\n\n\0", None),
        ("Authorization: X\nAccept: */*", None),
        ("Cookie: X\nAccept: */*", None),
        ("token: X", None),
        ('{"html": "<login password=\\"X\\"/>"}', None),
        ("token%5Bvalue%5D=X&a=b", None),
        ("token: {value: X}", None),
        ("password:\n  X", None),
        ('{"value":"X","name":"password"}', None),
        ('<field name="password">X</field>', None),
        ("<name>password</name><value>X</value>", None),
        ("got token X for Ada", None),
        ("API key: X", None),
        ("<QueryDict: {'password': ['X']}>", None),
        ('Parameters: {"password"=>"X"}', None),
        ("{ user: 'ada', secret: 'X' }", None),
        ('<meta content="X" name="csrf-token">', None),
        ('<input value="X" type="hidden" name="authenticity_token">', None),
        ('{"code_verifier": "X", "recoveryCodes": ["X"]}', None),
        ('{"nodes":[{"type":"data","data":[{"user":1,"apiKey":2},"ada-1815","X"]}]}', None),
        ('{"data":"[{\\"token\\":1,\\"user\\":2},\\"X\\",\\"ada-1815\\"]"}', None),
        ('[{"_1":2},"data",{"_3":4,"_5":6},"user","ada-1815","accessToken","X"]', None),
        ('<script>[["ShallowReactive",1],{"credentials":2,"self":1},[3,2],"X","cut sho', None),
    ],
)
def test_a_value_under_a_secret_key_is_masked_and_nothing_else(shape, masked):
    safe = Redactor().text(shape.replace("X", "c4nary-8841"))
    assert safe == (masked.replace("M", MASK) if masked else shape.replace("X", MASK))
    assert Redactor().text(str(safe)) == safe


@pytest.mark.parametrize(
    "text",
    [
        "Invalid token: expired",
        "Unexpected token '<' in JSON",
        "password: must be at least 8 characters",
        "mutation ($password: String!) { in(password: $password) }",
        '    token = request.args["t"]',
        '{"url": "/in?token=", "name": "Ada", "token": null, "password": ""}',
        '{"session": {"user": {"email": "ada2@example.com"}, "expires": "2026-01-01T00:00:00Z"}}',
        '{"type": "password", "label": "Password", "spin": "fast", "design": "flat"}',
        '<input name="password" type="password"><input name="a" value="b">',
        "Usage: login <token> now",
        "at refreshToken (http://localhost:3000/auth.js:10:5)",
        "at refreshToken src/auth2.js:10",
        'Unexpected token { in JSON at position 12\n  File "app.py", line 10',
        '{"label": "Password:", "hint": "Enter a token: ", "n": 1234}',
        '<label id="password">Password</label> {"password.label": "Password"}',
        '[{"id":1,"tokens":2,"pin":9},"ada-1815","many"]',
        '[{"id":1,"pin":1},{"id":2,"pin":0}]',
        '<input value="Ada" name="user"><input type="password" name="password">',
        "100% of a\\b &amp; c",
    ],
)
def test_words_about_a_secret_are_left_alone(text):
    assert Redactor().text(text) == text


def test_an_open_bracket_in_a_log_hides_no_more_than_its_line():
    assert Redactor().text('secret = {"a": "b",\nFile "app.py", line 3').endswith('\nFile "app.py", line 3')


def test_decoded_json_is_secret_at_any_depth():
    state = {"token": {"a": [{"b": "x"}], "ok": True}, "auth": {"user": "Ada", "id": "c4nary-8841"}}
    assert Redactor().value(state) == {"token": {"a": [{"b": MASK}], "ok": True}, "auth": {"user": "Ada", "id": MASK}}
    assert Redactor().value("x", "token", "value") == MASK


@pytest.mark.parametrize(
    "shape",
    [
        {"passwords": ["X", "X"], "secrets": {"db": {"main": "X"}}},
        {"apiKeys": [{"live": "X"}], "refresh_tokens": {"ada": "X"}},
        {"auth": {"user": "Ada", "key": "X", "secrets": ["X"]}},
        {"session": {"id": "X", "user": {"id": "ada", "role": "admin"}, "status": "idle"}},
        {"auth": ["X", "X"], "sessionKey": "X"},
        {"session": {"id": 12, "title": "Keynote"}, "secrets": 3, "passwords": "Saved passwords"},
        {"tokens": [{"value": "the"}], "cookies": ["oatmeal"], "sessions": [{"id": "keynote"}]},
    ],
)
def test_plain_words_are_masked_where_they_are_the_secret_and_ordinary_data_beside_them_is_not(shape):
    text, masked = (json.dumps(shape).replace('"X"', f'"{value}"') for value in ("open sesame", MASK))
    assert Redactor().text(text) == masked
    assert Redactor().value(json.loads(text)) == json.loads(masked)


def test_a_sessions_id_is_masked_in_a_form_and_when_it_is_read_by_its_path():
    assert Redactor().text("session[id]=sesame&session[email]=ada") == f"session[id]={MASK}&session[email]=ada"
    assert [Redactor().value("sesame", "session", *path) for path in (["id"], ["user", "id"])] == [MASK, "sesame"]


ENCODERS = st.sampled_from(
    [
        lambda text: quote(text, safe=""),
        lambda text: quote(text, safe="*~!'()@"),
        lambda text: re.sub("%..", lambda match: match.group().lower(), quote_plus(text)),
        lambda text: json.dumps(text)[1:-1].replace("/", "\\/"),
        lambda text: json.dumps(text, ensure_ascii=False)[1:-1],
        lambda text: ascii(text)[1:-1],
        lambda text: html.escape(text).encode("ascii", "xmlcharrefreplace").decode(),
    ]
)
PASSWORDS = st.text("a1 %4&;#+/\\\"'<*~é€😀", max_size=10).map(lambda middle: f"Q7{middle}Z9")


@given(PASSWORDS, st.lists(ENCODERS, max_size=3))
def test_a_password_is_masked_through_any_three_encoders(password, encoders):
    redactor, encoded = Redactor(), password
    redactor.learn(password)
    for encode in encoders:
        encoded = encode(encoded)
    assert redactor.text(f"a%20b ({encoded}) c") == f"a%20b ({MASK}) c"


@pytest.mark.parametrize("before", ["", "a", "ab", "ada:"])
def test_a_password_is_masked_inside_base64(before):
    redactor = Redactor()
    redactor.learn("hunter2222")
    assert MASK in redactor.text(base64.b64encode(f"{before}hunter2222!".encode()).decode())


def test_what_is_left_of_a_password_at_a_cut_is_masked():
    redactor = Redactor()
    redactor.learn("hunter2222")
    assert redactor.known_only("sent hunter2… to hunter") == f"sent {MASK}… to hunter"


def test_no_flood_of_tokens_pushes_out_a_password_or_a_cookie(monkeypatch):
    monkeypatch.setattr(known, "MAX_TOKENS", 100)
    outer = Redactor()
    redactor = Redactor(outer)
    redactor.learn("hunter2222")
    redactor.learn_credential("c00kie-value")
    redactor.text(" ".join(f"/i?signature=a{number:09}" for number in range(400)))
    for masker in (redactor, outer):
        assert masker.known_only("hunter2222 c00kie-value a000000399 a000000001") == f"{MASK} {MASK} {MASK} a000000001"
