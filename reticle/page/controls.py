"""Control of a page beyond what a user can do: its clock, its storage, and paging through a long list."""

import json
import time
from typing import Optional

from reticle import home
from reticle.deadline import Deadline
from reticle.errors import ReticleError
from reticle.files import inside
from reticle.page.evidence.observer import Observer
from reticle.page.page import Page
from reticle.page.read.query import explain_miss, find
from reticle.page.read.readings import cookies_here
from reticle.redact import MASK
from reticle.schema import Json, brief
from reticle.verdict.targets import describe_target

_SETTLE_MS = 1500
_VALUE_CHARACTERS = 2000


def freeze_clock(page: Page, deadline: Deadline) -> None:
    if page.frozen_at is None:
        _keep_clock(page, time.time() * 1000)
        page.frames.survey("freezeClock", {"date": page.frozen_at}, deadline)


def advance_clock(page: Page, ms: int, deadline: Deadline) -> int:
    """Return how many timers fired."""
    with page.turn():
        freeze_clock(page, deadline)
        answers = page.frames.survey("advanceClock", {"ms": ms}, deadline).answers
        _keep_clock(page, answers[0].result["date"])
        Observer(page, None, _SETTLE_MS).wait_for_own_work(deadline)
    return sum(answer.result["fired"] for answer in answers)


def reset_clock(page: Page, deadline: Deadline) -> None:
    if page.frozen_at is not None:
        _keep_clock(page, None)
        page.frames.survey("resetClock", {}, deadline)


def _keep_clock(page: Page, date: Optional[float]) -> None:
    page.frozen_at = date
    page.channel.keep_clock(date)


def read_storage(page: Page, area: str, key: Optional[str], deadline: Deadline) -> Json:
    """A cookie's value is never given."""
    jar = cookies_here(page) if area == "cookie" else None
    entries = (
        page.ask("read", deadline, kind="storage", area=area).get("entries", {})
        if jar is None
        else {each["name"]: "" for each in jar}
    )
    wanted = {name: value for name, value in entries.items() if key in (None, name)}
    return {
        name: MASK if area == "cookie" else page.redactor.value(value, name)[:_VALUE_CHARACTERS]
        for name, value in wanted.items()
    }


def save_storage(page: Page, path: str, deadline: Deadline) -> Json:
    """Write the cookies, and the local storage of the page's frames, in Playwright's format."""
    target, jar = inside(page.settings.project, path), page.channel.cookies()
    if jar is None:
        raise ReticleError(
            "needs_drive",
            "the user's own tab hides its HttpOnly cookies, so it cannot be saved. Start reticle mcp with --drive URL.",
        )
    if target.exists() and b'"cookies"' not in target.read_bytes()[:200]:
        raise ReticleError("file_exists", f"{target} is not a storage state, and would be lost. Give another path.")
    answers = page.frames.survey("read", {"kind": "storage", "area": "local"}, deadline).answers
    stored = {
        "/".join(each.url.split("/")[:3]): each.result.get("entries") for each in answers if each.url.startswith("http")
    }
    origins = [
        {"origin": origin, "localStorage": [{"name": name, "value": value} for name, value in items.items()]}
        for origin, items in stored.items()
        if items
    ]
    target.parent.mkdir(parents=True, exist_ok=True)
    home.write_atomically(target, json.dumps({"cookies": jar, "origins": origins}, indent=2).encode() + b"\n", 0o600)
    return {
        "saved": str(target),
        "cookies": len(jar),
        "origins": len(origins),
        "note": "it holds live logins; keep it out of version control",
    }


def scroll_to(page: Page, target: Json, container: Optional[str], max_scrolls: int, deadline: Deadline) -> Json:
    """Page down until the target is rendered. At the end of the list, start once from the top."""
    box = page.for_probe({"scope": container}).get("scope") if container else None
    scrolls, rewound = 0, False
    with page.turn():
        while True:
            matches = find(page, target, 1, deadline)
            if matches.count:
                page.ask_about(page.refs.resolve(matches.elements[0]["ref"]), "reveal", deadline)
                return {"found": True, "scrolls": scrolls, **matches.elements[0]}
            if scrolls >= max_scrolls or deadline.left < 5:
                where = f"after {scrolls} scrolls. Call again to go on, or raise maxScrolls."
                break
            if not page.ask("scrollPage", deadline, container=box, rewind=False):
                if rewound or not page.ask("scrollPage", deadline, container=box, rewind=True):
                    hint = explain_miss(target, find(page, target, 1, deadline, explain=True))
                    where = f"in {brief(container) if container else 'the page'}, from top to bottom. {hint}"
                    break
                rewound = True
            scrolls += 1
            Observer(page, None, _SETTLE_MS).wait_for_own_work(deadline)
    raise ReticleError("no_match", f"no {describe_target(target)} {where}")
