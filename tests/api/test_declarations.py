"""The API offers all that the tools declare, and nothing else."""

import inspect
import sys

import pytest

from reticle import api
from reticle.api.actions import Actions
from reticle.api.arguments import TARGET_KEYS
from reticle.model.steps.action import ACTIONS
from reticle.model.steps.target import Target
from reticle.tools.registry import lookup
from reticle.verdict.claims.parsing import parse_claim
from reticle.verdict.predicates import KINDS

needs_types = pytest.mark.skipif(sys.version_info < (3, 11), reason="the keywords' types need typing_extensions")


class Listener(Actions):
    def call(self, tool, arguments=None):
        self.heard = arguments
        return {"verified": "yes", "because": ""}


def with_every_keyword(function):
    from reticle.api import keywords

    *leading, rest = inspect.signature(function).parameters.values()
    declared = getattr(keywords, rest.annotation[len("Unpack[kw.") : -1]).__annotations__
    return function(**dict.fromkeys([*(parameter.name for parameter in leading), *declared], "x"))


@needs_types
@pytest.mark.parametrize("kind", ACTIONS)
def test_each_action_is_a_method_with_its_keys(kind):
    page = Listener()
    with_every_keyword(getattr(page, kind.replace("IntoView", "_into_view")))
    assert page.heard["action"] == kind
    assert set(page.heard) == set(lookup("reticle_act_and_wait").keys) - {"ref", "sessionId"}
    assert set(page.heard["args"]) == set(ACTIONS[kind].json_keys())
    assert set(page.heard["target"]) == set(TARGET_KEYS) == set(Target.json_keys())


@needs_types
@pytest.mark.parametrize("kind", sorted(set(KINDS) - {"allOf", "anyOf", "not"}))
def test_each_predicate_is_a_function_with_its_keys(kind):
    other_spellings = {"by", "query"} if kind == "element" else set()
    assert kind in api.__all__
    assert set(with_every_keyword(getattr(api, kind)).to_json()) == {"kind", *KINDS[kind].json_keys()} - other_spellings


def test_a_long_chain_is_not_too_deep():
    claim = api.text("0")
    for number in range(1, 40):
        claim &= api.text(str(number))
    either, negated = parse_claim((claim | ~api.state("cart", equals=None)).to_json()).parts
    assert (len(either.parts), negated.kind, negated.parts[0].equals) == (40, "not", None)


@pytest.mark.parametrize("misuse", [lambda it: it and it, lambda it: not it, lambda it: it & "Saved"])
def test_a_claim_is_not_mistaken_for_a_truth(misuse):
    with pytest.raises(api.ReticleError):
        misuse(api.text("Saved"))
