"""One recording: the steps that were taken, as they were taken, until they are turned into a flow."""

from typing import Any, Dict, List, Mapping, Optional, Tuple
from urllib.parse import urlsplit

from reticle.flows import affected, tabs
from reticle.flows.format import claims
from reticle.flows.format.document import MAX_STEPS
from reticle.flows.format.secrets import Typed, TypedNumber, Vault
from reticle.flows.format.steps import with_cursors
from reticle.page.page import Page
from reticle.redact import Redactor, is_secret_key, raw
from reticle.schema import Json
from reticle.verdict.claims import parse_claim
from reticle.verdict.targets import NAMING_KEYS

_LISTED = 5
_SHORTEST_TOKEN = 8  # A shorter value, such as "dark" or "true", is a setting.
_SETS = {"network_mock": "network mocks", "clock": "the clock"}
_LEAST_PIN = 1000
_EXPECTED = ("equals", "value", "dataMatches", "data")
_BOUNDS = ("$gt", "$gte", "$lt", "$lte", "$length")


class Recording:
    def __init__(self, session_id: Optional[str]) -> None:
        """With no session id it follows the page of its first step."""
        self.is_running = True
        self.steps: List[Json] = []
        self.typed: List[Tuple[str, str]] = []  # Each secret, after its field.
        self.met: Dict[str, Json] = {}
        self._session_id = session_id
        self._pages: Dict[int, Page] = {}  # By tab.
        self._redactor = Redactor()
        self._start: Json = {}
        self._origin = ""
        self._cursors: List[int] = []  # At which each step began, step 0 included.
        self._loaded_at = 0
        self._sources: Optional[List[str]] = None
        self._notes: List[str] = []
        self._shown: List[str] = []

    @property
    def notes(self) -> List[str]:
        more = len(self._notes) - _LISTED
        return self._notes[:_LISTED] + ([f"and {more} more"] if more > 0 else [])

    def warn(self, note: str) -> None:
        self._notes += [] if note in self._notes else [note]

    def follows(self, page: Page) -> bool:
        if not self._pages and self._session_id in (None, page.id):
            self._begin(page)
        elif self._pages and page not in self._pages.values():
            opened = tabs.opened_by(list(self._pages.values()), self._cursors[0])
            self._pages.update({opened.index(page.id) + 1: page} if page.id in opened else {})
        if page not in self._pages.values():
            self.warn(f"what was done in session {page.id} is left out: a flow has one page and the tabs that it opens")
        return page in self._pages.values()

    def add(self, page: Page, fields: Json, result: Json) -> None:
        if len(self.steps) >= MAX_STEPS:
            self.warn(f"the steps after the first {MAX_STEPS} are left out")
            return
        tab = next(number for number, each in self._pages.items() if each is page)
        step = {**with_cursors(fields, self._step_at), **({"tab": tab} if tab else {})}
        self._shown += [urlsplit(raw(page.url)).path, *_shown_in(fields, result)]
        if fields["tool"] == "navigate" and not self.steps:
            self._open_at(fields.get("url") or raw(page.url), fields.get("status"), result["since"])
            return
        if not self.steps and fields["tool"] in _SETS:  # It began only once this step had been taken.
            self._notes = [note for note in self._notes if not note.startswith(f"at the start {_SETS[step['tool']]}")]
        if "url" in step:
            self._origin = self._origin or _origin_of(step["url"])
            step["url"] = self._from_origin(step["url"])
        self.steps.append(step)
        is_a_move = fields["tool"] in ("act", "navigate")
        self._cursors.append(result["since"] if is_a_move else page.intake.journal.cursors.next())
        if result.get("verified", "yes") != "yes" and {"until", "predicate"} & set(step):
            self.warn(f"the claim of step {len(self.steps)} was {result['verified']}, and is kept as it was claimed")

    def stop(self) -> None:
        if self.is_running and self._pages:
            self._sources = affected.of(list(self._pages.values()), self._loaded_at)
        self.is_running, self._pages = False, {}

    def content(self, environment: Mapping[str, str]) -> Json:
        """What its file holds, with no secret in it."""
        typed, steps = list(self.typed), [dict(step) for step in self.steps]
        for step in steps:
            for key in {"until", "predicate"} & set(step):
                step[key] = claims.rewritten(step[key], lambda node: _mark_stored_secret(node, typed))
        vault = Vault(environment, self._shown)
        vault.name_typed(typed)
        content = vault.conceal({**self._start, "steps": steps}, self._redactor)
        return {**content, **({"sources": self._sources} if self._sources else {})}

    def _begin(self, page: Page) -> None:
        self._pages[0], self._redactor = page, page.redactor
        loads = [
            each for each in page.intake.traffic.since(0) if each.via == "document" and each.frame == page.channel.top
        ]
        self._open_at(raw(page.url), loads[-1].status if loads else None, page.intake.journal.cursors.next())
        self._loaded_at = loads[-1].cursor - 1 if loads else 0
        for caveat in page.caveats():
            self.warn(f"at the start {caveat}, which a replay lacks unless that is set while recording")

    def _open_at(self, url: str, status: Optional[int], cursor: int) -> None:
        self._origin, self._cursors, self._loaded_at = _origin_of(url), [cursor], cursor
        self._shown.append(urlsplit(url).path)
        self._start = {"startPath": self._from_origin(url)} if self._origin else {}
        self._start.update({"startStatus": status} if status and status >= 400 else {})

    def _from_origin(self, url: str) -> str:
        if not self._origin or _origin_of(url) != self._origin:
            return url
        parts = urlsplit(url)
        path = f"/.{parts.path}" if parts.path.startswith("//") else parts.path or "/"  # Or it would name a host.
        return parts._replace(scheme="", netloc="", path=path).geturl()

    def _step_at(self, cursor: Any) -> Json:
        """A cursor becomes the first step that began at it or after it."""
        return {"step": sum(began < float(cursor) for began in self._cursors)}


def _origin_of(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}".lower() if parts.netloc else ""


def _shown_in(fields: Json, result: Json) -> List[str]:
    """The words of a step that were in plain sight: its target's, those typed in the open, and those proved to show."""
    places = [fields.get(key, {}) for key in ("target", "element", "args")]
    claimed = fields.get("until", fields.get("predicate"))
    if claimed and result.get("verified") == "yes":
        for leaf, affirmed in parse_claim(claimed).signed_leaves():
            if leaf.kind in ("text", "element") and not claims.is_denial(leaf, affirmed):
                places += [{"text": leaf.keys.get("contains")}, leaf.keys.get("target", {})]
    words = [place.get(key) for place in places for key in (*NAMING_KEYS, "value")]
    return [each for each in words if isinstance(each, str) and not isinstance(each, Typed)]


def _mark_stored_secret(node: Json, typed: List[Tuple[str, str]]) -> Json:
    """The value of a cookie, or of a key such as "token", is a secret in a claim too. So is a typed one as a number."""
    key = str(node.get("key") or node.get("path") or "")
    is_secret = node.get("area") == "cookie" or is_secret_key(key)

    def marked(value: Any, is_whole: bool) -> Any:
        if isinstance(value, dict):
            return {
                name: inner if name in _BOUNDS else marked(inner, is_whole and name == "$contains")
                for name, inner in value.items()
            }
        if is_whole and isinstance(value, str) and len(value) >= _SHORTEST_TOKEN:
            typed.append((key, value))
            return Typed(value)
        is_typed = type(value) is int and value >= _LEAST_PIN and any(str(value) == secret for _, secret in typed)
        return TypedNumber(value) if is_typed else value

    expected = {name: marked(node[name], is_secret and name == "equals") for name in _EXPECTED if name in node}
    inner = {"json": _mark_stored_secret(node["json"], typed)} if isinstance(node.get("json"), dict) else {}
    return {**node, **expected, **inner}
