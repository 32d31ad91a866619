"""Names an element by its meaning, so that another page can find it again. No ref gets past here."""

import json
from typing import Any, Dict, Optional

from reticle.base.deadline import Deadline
from reticle.base.errors import ReticleError
from reticle.base.record import Record
from reticle.base.schema import Json, Key, convert
from reticle.engine.commands.act import Hint
from reticle.flows.format import written_claims
from reticle.model.screen.element import Element
from reticle.model.steps.claim import Claim
from reticle.model.steps.target import Scope, Target, is_ref, parse_scope
from reticle.page.page import Page
from reticle.page.read.query import find
from reticle.page.refs import ElementHandle

_MAX_TWINS = 200


class Anchor(Record):
    target: Target  # It finds this element and no other.
    element: Element

    @property
    def hint(self) -> Optional[Hint]:
        is_named = self.target.name is not None or not self.element.name
        return None if is_named else Hint(role=self.element.role, name=self.element.name)


def anchor(page: Page, element: ElementHandle, deadline: Deadline) -> Anchor:
    found = Anchor.load(page.ask_about(element, "anchor", deadline))
    if len(page.listener.current) > 1:  # The probe made it unique in its own frame only.
        target = found.target.replace(nth=None)
        twins = [twin.ref for twin in find(page, target, _MAX_TWINS, deadline, acting=True, hidden_too=True).elements]
        if len(twins) > 1 and page.refs.name(element) in twins:
            found.target = target.replace(nth=twins.index(page.refs.name(element)))
    return found


class Namer:
    """Takes the refs out of one call's arguments. `met` has the targets of refs that were acted on, and may be gone."""

    def __init__(self, page: Page, met: Dict[str, Target], deadline: Deadline) -> None:
        self._page = page
        self._met = met
        self._deadline = deadline

    def claim(self, claim: Claim) -> Claim:
        return claim.replace(written=written_claims.rewritten(claim.written, self._leaf))

    def target(self, target: Target) -> Target:
        named = self._met.get(target.ref) or self._anchor(target.ref).target if target.ref else target
        return named.replace(scope=self.scope(named.scope))

    def scope(self, scope: Optional[Scope]) -> Optional[Scope]:
        """Return the scope with a selector or a target, which fits its element and no other, in the place of a ref."""
        if isinstance(scope, Target):
            return self.target(scope)
        if scope is None or not is_ref(scope):
            return scope
        found = self._anchor(scope)
        role, testid = found.element.role, found.element.testid
        tag = self._page.ask_about(self._page.refs.resolve(scope), "inspect", self._deadline)["tag"]
        ways = [testid and f"[data-testid={json.dumps(testid, ensure_ascii=False)}]", found.target.css]
        for css in filter(None, [*ways, f'[role="{role}"]', tag]):
            if [match.ref for match in find(self._page, Target(css=css), 2, self._deadline).elements] == [scope]:
                return str(css)
        if found.target.nth is not None:
            raise _unnameable(scope, "Give the scope as a target or a CSS selector")
        return found.target

    def _leaf(self, node: Json) -> Json:
        for name in [name for name in ("query", "target") if node.get(name)]:
            given: Any = {"ref": node[name]} if isinstance(node[name], str) and is_ref(node[name]) else node[name]
            node[name] = self._without_refs(convert(given, Key("object"), name))
        return self._without_refs(node)

    def _without_refs(self, written: Json) -> Json:
        """Return a target or a predicate with its refs named. All else stays as it was written."""
        kept = {name: value for name, value in written.items() if name != "ref"}
        if written.get("ref"):
            named = self.target(Target(ref=written["ref"]))
            if named.nth is not None:  # Another element can take its place in a row, and the claim be about that.
                raise _unnameable(written["ref"], "Claim by a target with a scope, or by a count")
            kept.update(named.to_json())
        scope = self.scope(parse_scope(kept["scope"], "scope")) if kept.get("scope") else None
        return {**kept, "scope": scope.to_json() if isinstance(scope, Target) else scope} if scope else kept

    def _anchor(self, ref: str) -> Anchor:
        return anchor(self._page, self._page.refs.resolve(ref), self._deadline)


def _unnameable(ref: str, advice: str) -> ReticleError:
    why = f"a flow is being recorded, and {ref} has no name of its own to be saved by"
    return ReticleError("not_recordable", f"{why}. {advice}. Nothing was done.")
