"""Names an element by its meaning, so that another page can find it again. No ref gets past here."""

import json
from typing import Any, Dict, Optional

from reticle.deadline import Deadline
from reticle.errors import ReticleError
from reticle.flows.format import claims
from reticle.page.page import Page
from reticle.page.read.query import find
from reticle.page.refs import Element, is_ref
from reticle.schema import Json, Key, convert

_MAX_TWINS = 200


def anchor(page: Page, element: Element, deadline: Deadline) -> Json:
    """Return the probe's {target, element, secretName}, with a target that is unique among all frames."""
    found: Json = page.ask_about(element, "anchor", deadline)
    if len(page.intake.current) > 1:
        target = {key: value for key, value in found["target"].items() if key != "nth"}
        twins = [each["ref"] for each in find(page, target, _MAX_TWINS, deadline, acting=True, hiddenToo=True).elements]
        if len(twins) > 1 and page.refs.name(element) in twins:
            found["target"] = {**target, "nth": twins.index(page.refs.name(element))}
    return found


class Namer:
    """Takes the refs out of one call's arguments. `met` has the targets of refs that were acted on, and may be gone."""

    def __init__(self, page: Page, met: Dict[str, Json], deadline: Deadline) -> None:
        self._page = page
        self._met = met
        self._deadline = deadline

    def claim(self, predicate: Any) -> Json:
        return claims.rewritten(predicate, self._leaf)

    def target(self, target: Json) -> Json:
        named = {key: value for key, value in target.items() if key != "ref"}
        if target.get("ref"):
            named.update(self._met.get(target["ref"]) or self._anchor(target["ref"])["target"])
        return {**named, "scope": self.selector(named["scope"])} if "scope" in named else named

    def selector(self, scope: Any) -> Any:
        """A scope is kept as a CSS selector, which must fit its element and no other."""
        if not isinstance(scope, str) or not is_ref(scope):
            return scope
        found = self._anchor(scope)
        role, testid = found["element"]["role"], found["element"].get("testid")
        tag = self._page.ask_about(self._page.refs.resolve(scope), "inspect", self._deadline)["tag"]
        ways = [testid and f"[data-testid={json.dumps(testid, ensure_ascii=False)}]", found["target"].get("css")]
        for css in filter(None, [*ways, f'[role="{role}"]', tag]):
            if [each["ref"] for each in find(self._page, {"css": css}, 2, self._deadline).elements] == [scope]:
                return css
        raise _unnameable(scope, "Give the scope as a CSS selector")

    def _leaf(self, node: Json) -> Json:
        for key in [key for key in ("query", "target") if node.get(key) is not None]:
            is_bare_ref = isinstance(node[key], str) and is_ref(node[key])
            node[key] = self._claimed({"ref": node[key]} if is_bare_ref else convert(node[key], Key("object"), key))
        return self._claimed(node)

    def _claimed(self, target: Json) -> Json:
        """Another element can take this one's place in a row, and a claim would then be about that."""
        named = self.target(target)
        if "nth" in named and "nth" not in target:
            raise _unnameable(target["ref"], "Claim by a target with a scope, or by a count")
        return named

    def _anchor(self, ref: str) -> Json:
        return anchor(self._page, self._page.refs.resolve(ref), self._deadline)


def hint_for(found: Json) -> Optional[Json]:
    """What an element is to a person, if its target does not say. It only guides healing."""
    role, name = found["element"]["role"], found["element"]["name"]
    return None if "name" in found["target"] or not name else {"role": role, "name": name}


def _unnameable(ref: str, advice: str) -> ReticleError:
    why = f"a flow is being recorded, and {ref} has no name of its own to be saved by"
    return ReticleError("not_recordable", f"{why}. {advice}. Nothing was done.")
