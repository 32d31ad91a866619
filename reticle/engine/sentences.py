"""Puts a step and its claim into plain words, for a reader who has not seen a predicate."""

import functools
from typing import Any, List, Optional, Sequence

from reticle.base.schema import brief
from reticle.engine.command import Command
from reticle.engine.commands.act import Act
from reticle.model.result import ActedOn
from reticle.model.steps import action as actions
from reticle.model.steps.claim import Claim
from reticle.model.steps.target import Scope, Target, is_ref
from reticle.settings import SECRET_PREFIX
from reticle.verdict.claims.bases import LogPredicate
from reticle.verdict.claims.dynamic import DynamicPredicate
from reticle.verdict.predicates import audits, combinators, db, element, mail, net, persists, route, text, title

_VERBS = {
    "dblclick": "double-click",
    "hover": "hover over",
    "wheel": "turn the wheel over",
    "scrollIntoView": "scroll to",
}
_NOUNS = {"textbox": "field", "searchbox": "field", "spinbutton": "field", "combobox": "list", "img": "picture"}
_STATES = {"visible": "shows", "present": "is in the page", "inViewport": "is in view", "focused": "has the focus"}
_DONE = {"insert": "inserts into", "update": "updates", "delete": "deletes from", "select": "reads"}
NO_FAULT = "nothing goes wrong"


def sentence(steps: Sequence[str], claim: Optional[Claim]) -> str:
    """Return the steps in turn, and then what is claimed to follow."""
    lead = ", then ".join(filter(None, [", ".join(steps[:-1]), *steps[-1:]]))
    words = ": ".join(filter(None, [lead, of_claim(claim) if claim else NO_FAULT]))
    return f"{words[0].upper()}{words[1:]}."


def of_step(command: Command, acted_on: Optional[ActedOn] = None) -> str:
    """Return what a step does. `acted_on` is what its target turned out to be."""
    if not isinstance(command, Act):
        return "" if command.claim else command.describe()
    action, target = command.action, target_of(command, acted_on)
    what = of_target(target) if target else "the page"
    is_secret = acted_on.is_secret if acted_on else isinstance(action, actions.Edit) and SECRET_PREFIX in action.words
    if isinstance(action, actions.Send):
        return command.describe()
    if isinstance(action, actions.Edit) and action.words:
        return f"type {'a secret' if is_secret else brief(action.words, 60)} into {what}"
    if isinstance(action, actions.Select):
        return f"choose {brief(action.value, 60)} in {what}"
    if isinstance(action, actions.Press):
        return f"press {'a key' if is_secret and not action.text[1:] else action.text} in {what}"
    if isinstance(action, actions.Drag) and action.goal:
        return f"drag {what} to {of_target(action.goal)}"
    if isinstance(action, actions.Upload):
        return f"give a file to {what}"
    return f"{_VERBS.get(action.kind, action.kind)} {what}"


def target_of(command: Act, acted_on: Optional[ActedOn]) -> Optional[Target]:
    """Return an action's target by the role and the name that it turned out to have."""
    if command.target and acted_on and acted_on.name:
        return Target(role=acted_on.role, name=acted_on.name, scope=command.target.scope)
    return command.target


def of_target(target: Target) -> str:
    noun = _NOUNS.get(target.role or "", target.role) or ("field" if target.label or target.placeholder else "element")
    return " ".join([f"the {noun}", *(brief(words, 60) for words in target.words[:1])]) + _within(target.scope)


def _within(scope: Optional[Scope]) -> str:
    if isinstance(scope, Target):
        return f" in {of_target(scope)}"
    return f" in {scope}" if scope and not is_ref(scope) else ""


def _listed(parts: List[str], joint: str) -> str:
    return f" {joint} ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))


def _amount(wanted: Any) -> str:
    words = {"$lt": "under", "$lte": "at most", "$gt": "over", "$gte": "at least"}
    if isinstance(wanted, dict):
        return " and ".join(f"{words.get(name, name)} {value}" for name, value in wanted.items())
    return str(wanted)


def _times(count: Any) -> str:
    if count is None:
        return ""
    return " once" if count == 1 else f" {_amount(count)} times"


def _with(words: Optional[str]) -> str:
    return f" with {brief(words)}" if words else ""


@functools.singledispatch
def of_claim(claim: Claim) -> str:
    """Return what a claim says. A kind that has no wording of its own is told by its keys."""
    keys = [f"{name} {brief(value)}" for name, value in claim.to_json().items() if name not in ("kind", "since")]
    return f"the {claim.kind} check holds" + (f" ({', '.join(keys)})" if keys else "")


@of_claim.register(combinators.AllOf)
@of_claim.register(combinators.AnyOf)
def _several(claim: Claim) -> str:
    return _listed([of_claim(part) for part in claim.parts], "or" if isinstance(claim, combinators.AnyOf) else "and")


@of_claim.register(combinators.Not)
def _not(claim: Claim) -> str:
    return f"it is not so that {of_claim(claim.parts[0])}"


@of_claim.register(persists.Persists)
def _persists(claim: persists.Persists) -> str:
    return f"{of_claim(claim.predicate)} after a fresh load" + (f" of {claim.url}" if claim.url else "")


@of_claim.register(DynamicPredicate)
def _dynamic(claim: DynamicPredicate) -> str:
    return f"the {claim.template.kind} agrees with the app's own data"


@of_claim.register(text.Text)
def _text(claim: text.Text) -> str:
    verbs = ("shows", "does not show") if claim.visible else ("is in the page", "is not in the page")
    return f"{brief(claim.contains)} {verbs[claim.absent]}{_within(claim.scope)}"


@of_claim.register(element.ElementPredicate)
def _element(claim: element.ElementPredicate) -> str:
    state = _STATES.get(claim.state, f"is {claim.state}")
    if claim.value is not None:
        state = f"holds {brief(claim.value)}"
    if claim.absent:
        state = "does not show" if state == "shows" else f"no longer {state}"
    return f"{of_target(claim.query)} {state}{_times(claim.count)}"


@of_claim.register(net.Net)
def _net(claim: net.Net) -> str:
    request = claim.method or ("a request to" if claim.url_contains else "a request")
    request = " ".join(filter(None, [request, claim.url_contains])) + _with(claim.request_contains)
    if claim.count == 0:
        return f"{request} is not made"
    outcome = f"gets {claim.status}" if claim.status else {True: "works", False: "fails", None: "is made"}[claim.ok]
    answer = f" with {claim.json.path or 'its answer'} as {brief(claim.json.equals)}" if claim.json else ""
    return f"{request} {outcome}{_with(claim.body_contains)}{answer}{_times(claim.count)}"


@of_claim.register(route.Route)
def _route(claim: route.Route) -> str:
    return f"the page is {claim.pathname}" if claim.pathname else f"the address has {brief(claim.contains)}"


@of_claim.register(title.Title)
def _title(claim: title.Title) -> str:
    return f"the title has {brief(claim.contains)}"


@of_claim.register(LogPredicate)
def _log(claim: LogPredicate) -> str:
    who = "the server" if claim.kind == "server" else "the page"
    return f"{who} logs {'no' if claim.absent else 'some'} {claim.level or 'line'}{_with(claim.contains)}"


@of_claim.register(db.Db)
def _db(claim: db.Db) -> str:
    does = f"{_DONE.get(claim.op or '', 'uses')} {claim.table or 'a table'}{_with(claim.contains)}"
    rows = "" if claim.rows is None else f" ({_amount(claim.rows)} {'row' if claim.rows == 1 else 'rows'})"
    undone = ", and takes that back" if claim.committed is False else ""
    return f"the server {'never ' if claim.absent else ''}{does}{rows}{_times(claim.count)}{undone}"


@of_claim.register(mail.MailPredicate)
def _mail(claim: mail.MailPredicate) -> str:
    to = f" to {claim.to}" if claim.to else ""
    return f"{'no' if claim.absent else 'a'} mail{_with(claim.contains)} goes{to or ' out'}{_times(claim.count)}"


@of_claim.register(audits.Audit)
def _audit(claim: audits.Audit) -> str:
    return f"there is no flaw of {'layout' if claim.kind == 'layout' else 'accessibility'}{_within(claim.scope)}"
