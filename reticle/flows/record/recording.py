"""One recording: the steps that were taken, as they were taken, until they are turned into a flow."""

import time
from typing import Any, Dict, List, Mapping, NamedTuple, Optional, Sequence, Tuple
from urllib.parse import urlsplit

from reticle.base.origin import origin_of
from reticle.base.schema import Json, brief, non_empty
from reticle.engine.command import Command
from reticle.engine.commands.act import Act
from reticle.engine.commands.assertion import Assert
from reticle.engine.commands.navigate import Navigate
from reticle.engine.commands.scroll import ScrollTo
from reticle.flows import affected, tabs
from reticle.flows.format import written_claims
from reticle.flows.format.document import MAX_STEPS
from reticle.flows.format.secrets import Typed, TypedNumber, Vault
from reticle.flows.format.steps import CLAIM_KEYS, with_cursors
from reticle.flows.tabs import Seat
from reticle.model.result import Result
from reticle.model.steps.claim import Claim
from reticle.model.steps.target import Target
from reticle.model.verdict import Verdict
from reticle.page.page import Page
from reticle.redact import Redactor, is_secret_key
from reticle.redact.keys import SHORTEST_TOKEN
from reticle.verdict.claims.visibility import ScreenPredicate

_LISTED = 5
_LEAST_PIN = 1000
_EXPECTED = ("equals", "value", "dataMatches", "data")
_BOUNDS = ("$gt", "$gte", "$lt", "$lte", "$length")


class _Unsettled(NamedTuple):
    """The last action, while it has had no yes."""

    number: int
    action: Act
    verdict: Optional[Verdict]


class Recording:
    def __init__(self, session_id: Optional[str], is_implicit: bool = False) -> None:
        """With no session id it follows the page of its first step. An implicit one is kept unasked, for one page."""
        self.is_implicit = is_implicit
        self.added_at = self.saved_at = 0.0
        self.is_running = True
        self.steps: List[Json] = []
        self.typed: List[Tuple[str, str]] = []  # Each secret, after its field.
        self.met: Dict[str, Target] = {}
        self._session_id = session_id
        self._pages: Dict[Seat, Page] = {}
        self._redactors: List[Redactor] = []
        # The steps whose claims were not met, by the action that they are about.
        self._wrong: Dict[str, List[int]] = {}
        self._unproved: Dict[int, str] = {}  # The verdict of each step whose claim did not get a yes.
        self._last_action = ""
        self._first_user = ""
        self._start: Json = {}
        self._origin = ""
        self._cursors: List[int] = []  # At which each step began, step 0 included.
        self._loaded_at = 0
        self._sources: Optional[List[str]] = None
        self._notes: List[str] = []
        self._shown: List[str] = []
        self._numbers: Dict[int, int] = {}  # Of each action's step.
        self._unsettled: Optional[_Unsettled] = None

    @property
    def notes(self) -> List[str]:
        kept = [
            f"the claim of step {at} was {was}, and is kept as it was claimed" for at, was in self._unproved.items()
        ]
        notes = [*self._notes, *kept]
        more = len(notes) - _LISTED
        return notes[:_LISTED] + ([f"and {more} more"] if more > 0 else [])

    def warn(self, note: str) -> None:
        if note not in self._notes:
            self._notes.append(note)

    def has(self, page: Page) -> bool:
        """Return whether it is one of its pages, or a tab that one of those has opened."""
        if page.is_popup and page not in self._pages.values():
            for user in {seat.user for seat in self._pages}:
                opened = tabs.opened_by(self._pages, user, self._cursors[0])
                if page.id in opened:
                    self._pages[Seat(user, opened.index(page.id) + 1)] = page
        return page in self._pages.values()

    def is_open_beside(self, page: Page) -> bool:
        """Return whether its first page is another, and is still open."""
        first = next(iter(self._pages.values()))
        return first is not page and not first.channel.closed

    def follows(self, page: Page, is_opening: bool = False) -> bool:
        """Return whether it records this page, and take the page on if it should.

        It follows one page, every named lease, and their tabs. `is_opening` says that the page is sent to a URL.
        """
        is_wanted = bool(page.user) or self._session_id in (None, page.id)
        if not self._pages and is_wanted:
            self._begin(page)
        elif not self.has(page) and is_wanted and not page.is_popup and self._has_room_for(page):
            self._pages[Seat(page.user)] = page
            self._redactors.append(page.redactor)
            if not is_opening:
                self.add(page, Navigate(url=page.url), Result())
        if not self.has(page):
            self.warn(f"what was done in session {page.id} is left out: give a lease a name, and a flow follows it")
        return self.has(page)

    def _has_room_for(self, page: Page) -> bool:
        if page.user and Seat(page.user) in self._pages:
            self.warn(f"{page.user} was acquired again, and a replay goes on with the first one's login")
        return bool(page.user) or (Seat() not in self._pages and page.kind != "lease")

    def add(self, page: Page, command: Command, result: Result) -> None:
        self.added_at = time.monotonic()
        if len(self.steps) >= MAX_STEPS:
            self.warn(f"the steps after the first {MAX_STEPS} are left out")
            return
        self._shown += [urlsplit(page.url).path, *_shown_in(command, result)]
        began = result.since if command.opens_window and result.since else page.now()
        seat = next(seat for seat, seated in self._pages.items() if seated is page)
        if isinstance(command, Navigate) and not self.steps and seat == next(iter(self._pages)):
            self._open_at(command.url or page.url, command.status, began)
            return
        if isinstance(command, Navigate) and command.url:
            self._origin = self._origin or origin_of(command.url)
            command = command.replace(url=self._from_origin(command.url))
        if isinstance(command, Assert) and not result.failed and self._settle_last_action(command):
            return
        self._append(command, seat, began, is_proof=bool(command.claim) and not result.failed)
        self._follow_result(page, command, result)

    def _append(self, command: Command, seat: Seat, began: int, is_proof: bool) -> None:
        if command.opens_window or not self._last_action.startswith(f"{seat} "):
            self._last_action = f"{seat} {command.describe() if command.opens_window else len(self.steps)}"
        if is_proof:
            self._drop_wrong_claims()
        fields = with_cursors(command.to_json(), self._step_at)
        self.steps.append({"tool": command.tool, **non_empty(**{"as": seat.user}), **fields, **non_empty(tab=seat.tab)})
        self._cursors.append(began)

    def _follow_result(self, page: Page, command: Command, result: Result) -> None:
        """Note what the last step left unproved, as a later step may settle or correct it."""
        if command.opens_window:
            self._unsettled = None
        if isinstance(command, Act):
            self._numbers[page.window.action] = len(self.steps)
            if result.failed or not result.verdict:
                self._hold_back_refusals(command, result.verdict)
        if command.claim and result.verdict and result.failed:
            self._unproved[len(self.steps)] = result.verdict.verified
            if not result.verdict.fault:
                self._wrong.setdefault(self._last_action, []).append(len(self.steps))

    def _drop_wrong_claims(self) -> None:
        """Leave out the claims about an action that the agent has now put right."""
        for number in reversed(self._wrong.pop(self._last_action, [])):
            step = self.steps[number - 1]
            if "until" not in step and number < len(self.steps):
                continue  # Later steps count from it.
            claim = step.pop("until", None) or self.steps.pop()["predicate"]
            del self._cursors[len(self.steps) + 1 :]
            said = brief(claim, 100)
            self.warn(f"the claim {said} was {self._unproved.pop(number)} and then corrected, so it is left out")

    def note_late_fault(self, page: Page, action: int, because: str) -> None:
        if page in self._pages.values() and action in self._numbers:
            self.warn(f"step {self._numbers[action]} was no after all, as later {because}")

    def _hold_back_refusals(self, action: Act, verdict: Optional[Verdict]) -> None:
        """Leave the last step's refused writes out until a claim about that step gets a yes."""
        self._unsettled = _Unsettled(len(self.steps), action, verdict)
        worked = {route: True for route, has_worked in (action.writes or {}).items() if has_worked}
        self.steps[-1].pop("writes", None)
        self.steps[-1].update(non_empty(writes=worked))

    def _settle_last_action(self, proved: Assert) -> bool:
        """Take a claim that got a yes after an action that did not. Return whether it was joined to that step."""
        if self._unsettled is None or proved.since is not None:
            return False
        number, action, verdict = self._unsettled
        step = self.steps[number - 1]
        is_intended = bool(verdict and verdict.fault and proved.claim.expects(verdict.fault.subject))
        if verdict is None or is_intended:
            step.update(non_empty(writes=action.writes))
            self._unsettled = None
        if verdict is None or not is_intended:
            return False
        claim = with_cursors(proved.to_json(), self._step_at)["predicate"]
        has_it_all = "until" not in step or step["until"] in (claim.get("predicates") or claim.get("of") or ())
        step["until"] = claim if has_it_all else {"kind": "allOf", "predicates": [step["until"], claim]}
        self._unproved.pop(number, None)
        return True

    def stop(self) -> None:
        self._note_sources()
        self.is_running, self._pages = False, {}

    def _note_sources(self) -> None:
        if self._pages:
            self._sources = affected.files_loaded(list(self._pages.values()), self._loaded_at)

    def content(self, environment: Mapping[str, str], in_use: Sequence[str] = ()) -> Tuple[Json, Dict[str, str]]:
        """Return what its file holds, with no secret in it, and the secret that each variable stands for."""
        self._note_sources()
        typed, steps = list(self.typed), [dict(step) for step in self.steps]
        for step in steps:
            for key in set(CLAIM_KEYS) & set(step):
                step[key] = written_claims.rewritten(step[key], lambda node: _mark_stored_secret(node, typed))
        vault = Vault(environment, self._shown, in_use)
        vault.name_typed(typed)
        content = vault.conceal(
            {**self._start, **non_empty(startAs=self._first_user), "steps": steps}, *self._redactors
        )
        return {**content, **non_empty(sources=self._sources)}, vault.values

    def _begin(self, page: Page) -> None:
        self._first_user = "" if self.is_implicit else page.user
        self._pages[Seat(self._first_user)] = page
        self._redactors.append(page.redactor)
        loads = page.documents(0)
        self._open_at(page.url, loads[-1].status if loads else None, page.now())
        self._loaded_at = loads[-1].cursor - 1 if loads else 0
        for caveat in page.caveats().values():
            self.warn(f"at the start {caveat}, which a replay lacks unless that is set while recording")

    def _open_at(self, url: str, status: Optional[int], cursor: int) -> None:
        self._origin, self._cursors, self._loaded_at = origin_of(url), [cursor], cursor
        self._shown.append(urlsplit(url).path)
        self._start = {"startPath": self._from_origin(url)} if self._origin else {}
        if status and status >= 400:
            self._start["startStatus"] = status

    def _from_origin(self, url: str) -> str:
        if not self._origin or origin_of(url) != self._origin:
            return url
        parts = urlsplit(url)
        path = f"/.{parts.path}" if parts.path.startswith("//") else parts.path or "/"  # Or it would name a host.
        return parts._replace(scheme="", netloc="", path=path).geturl()

    def _step_at(self, cursor: Any) -> Json:
        """Return the first step that began at a cursor or after it."""
        return {"step": sum(began < float(cursor) for began in self._cursors)}


def _shown_in(command: Command, result: Result) -> List[str]:
    """Return a step's words that were in plain sight: its target's, those typed openly, and those proved to show."""
    targets = [command.target] if isinstance(command, (Act, ScrollTo)) and command.target else []
    if command.claim and not result.failed:
        targets += _targets_that_show(command.claim)
    words: List[Any] = [word for target in targets for word in target.words]
    if isinstance(command, Act):
        words += [command.element and command.element.name, *map((command.args or {}).get, ("value", "text", "name"))]
    return [word for word in words if isinstance(word, str) and not isinstance(word, Typed)]


def _targets_that_show(claim: Claim) -> List[Target]:
    denied = claim.denials()
    shown = [leaf for leaf in claim.leaves() if isinstance(leaf, ScreenPredicate) and leaf not in denied]
    return [target for leaf in shown for target in leaf.targets]


def _mark_stored_secret(node: Json, typed: List[Tuple[str, str]]) -> Json:
    """Return a predicate with its secrets marked, and add them to `typed`.

    Those are the value of a cookie or of a key such as "token", and a typed secret that is expected as a number.
    """
    key = str(node.get("key") or node.get("path") or "")
    is_secret = node.get("area") == "cookie" or is_secret_key(key)

    def marked(value: Any, is_whole: bool) -> Any:
        if isinstance(value, dict):
            return {
                name: inner if name in _BOUNDS else marked(inner, is_whole and name == "$contains")
                for name, inner in value.items()
            }
        if is_whole and isinstance(value, str) and len(value) >= SHORTEST_TOKEN:  # "dark" is only a setting.
            typed.append((key, value))
            return Typed(value)
        is_typed = type(value) is int and value >= _LEAST_PIN and any(str(value) == secret for _, secret in typed)
        return TypedNumber(value) if is_typed else value

    expected = {name: marked(node[name], is_secret and name == "equals") for name in _EXPECTED if name in node}
    inner = {"json": _mark_stored_secret(node["json"], typed)} if isinstance(node.get("json"), dict) else {}
    return {**node, **expected, **inner}
