"""What a case is, and the pieces that several topics build theirs from."""

from typing import NamedTuple

from tests.support.driving import CLEAN, GO, all_of, button, net, text

SAVED = all_of(net("/api/save", method="POST", status=200, count=1), text("Saved"), CLEAN)
SAVE = 'await post("/api/save"); say("Saved")'


class Case(NamedTuple):
    page: str
    claim: dict
    verified: str
    says: str = ""
    files: dict = {}  # noqa: RUF012
    target: dict = GO
    action: str = "click"
    args: dict = {}  # noqa: RUF012
    at_timeout: bool = False  # The verdict comes only at the timeout, so that is kept short.
    needs: str = ""  # "wire" or "real input", which the user's own tab lacks; "no tab"; or "chromium".
    one_browser: bool = False  # Browsers do not differ in what it shows.
    of_the_judge: bool = False  # It differs from another only in the judge, so it runs on saved evidence.


def late_failure(prelude, html="", script="", **more):
    """The page says "Saved" at once, and after `prelude` its write gets a 500."""
    onclick = f'say("Saved"); const fail = () => post("/api/save?status=500"); {prelude}'
    return Case(button(onclick, html, script), text("Saved"), "no", "500", **more)


def never(page, claim, says="", **more):
    return Case(page, claim, "no", says, at_timeout=True, **more)


def leaving(onclick, verified, says="", script=""):
    """A click that does something, and at once goes to a page that says "Saved"."""
    page = button(f'{onclick}; location = "/next"', script=script)
    return Case(page, text("Saved"), verified, says, files={"/next": "Saved"}, needs="wire")
