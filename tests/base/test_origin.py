import pytest

from reticle.base.origin import origin_of


@pytest.mark.parametrize(
    ("url", "origin"),
    [
        ("HTTP://LocalHost:3000/a?b#c", "http://localhost:3000"),
        ("https://ada:p@ss@shop.test?next=/a@b", "https://shop.test"),
        ("http://localhost:1@other.test", "http://other.test"),
        ("http://[::1]:80", "http://[::1]:80"),
        ("http://other.test\\@localhost/", ""),
        ("http://localhost\n.other.test", ""),
        ("about:blank", ""),
        ("chrome-error://chromewebdata/", ""),
    ],
)
def test_an_origin_is_the_one_that_a_browser_would_reach_or_none(url, origin):
    assert origin_of(url) == origin
