"""Some models fill every optional argument with null, "", {} or []."""

import json

import pytest

from reticle import tools
from reticle.base.errors import ReticleError
from reticle.base.schema import check
from reticle.engine.commands.act import Act
from reticle.engine.commands.mock import NetworkMock
from reticle.engine.commands.request import SendRequest
from reticle.model.steps.action import ACTIONS, parse_action
from reticle.model.steps.target import Target
from reticle.tools.registry import all_tools
from reticle.verdict.claims.parsing import parse_claim
from reticle.verdict.predicates import KINDS
from tests.support.driving import GO, button, text

each_placeholder = pytest.mark.parametrize("blank", [None, "", {}, []])


def filled(given, records, blank):
    return {**{name: blank for record in records for name in record.json_keys()}, **given}


@each_placeholder
def test_no_tool_hears_of_one(blank):
    for tool in all_tools():
        optional = {name: key for name, key in tool.keys.items() if not key.required and not key.empty_counts}
        assert check(dict.fromkeys(optional, blank), optional, tool.name) == {}


@each_placeholder
def test_a_step_means_the_same_when_filled_at_every_depth(blank):
    args = filled({"promptText": None}, ACTIONS.values(), blank)
    until = filled({"kind": "text", "contains": "Saved", "type": blank}, KINDS.values(), blank)
    step = Act.parse(
        filled({"action": "click", "target": filled(GO, [Target], blank), "args": args, "until": until}, [Act], blank),
        "it",
    )
    assert (step.target, step.action) == (Target.parse(GO), parse_action("click", {}))
    assert step.until.replace(written=None) == parse_claim(text("Saved")).replace(written=None)


@each_placeholder
def test_a_target_or_claim_with_nothing_else_in_it_is_one(blank):
    step = Act.parse(
        {"action": "click", "ref": "e1", "target": filled({}, [Target], blank), "until": {"kind": blank}}, "it"
    )
    assert (step.target.ref, step.until) == ("e1", None)


@each_placeholder
def test_an_empty_json_is_a_body_only_where_it_can_be_one(blank):
    def body(**arguments):
        return SendRequest.parse({"url": "/a", "json": blank, **arguments}, "it").action.body

    assert (body(method="GET"), body(method="POST", form={"a": 1})) == (None, "a=1")
    assert body(method="POST") == (None if blank in (None, "") else json.dumps(blank))


@each_placeholder
def test_equals_is_still_a_claim(blank):
    assert parse_claim({"kind": "state", "path": "a", "equals": blank}).equals == blank


def test_one_that_means_something_counts():
    assert parse_action("fill", {"value": ""}).value == ""
    assert parse_action("fill", {"value": "", "text": "Ada"}).value == "Ada"
    assert parse_action("upload", {"name": "empty.txt", "content": ""}).content == ""
    assert parse_claim({"kind": "element", "label": "Name", "value": ""}).value == ""
    assert NetworkMock.parse({"mocks": []}, "it").mocks == []
    assert Target.parse({"role": "button", "name": ""}).name == ""
    assert Target.parse({"role": "button", "name": "", "text": ""}).name is None
    assert not parse_action("click", {"promptText": ""}).accepts_dialog


@pytest.mark.parametrize(
    "claim", [text(""), {"kind": "route", "contains": ""}, {"kind": "allOf", "predicates": []}, text("a", contians="")]
)
def test_a_claim_that_is_left_with_nothing_or_has_an_unknown_key_is_refused(claim):
    with pytest.raises(ReticleError):
        parse_claim(claim)


def test_flat_schemas_have_no_object_without_properties(sandbox):
    listed = sandbox.mcp("--flat-schemas").request("tools/list")["result"]["tools"]
    assert json.dumps(listed).count('"type": "object"') == len(listed) == len(tools.catalog())


@pytest.mark.one_python
def test_a_flow_that_was_recorded_with_them_replays(driver):
    driver.record(action="start", recordingName="")
    driver.open(button("say('Saved')"))
    until = filled({"kind": "not", "predicate": filled(text("Error"), KINDS.values(), "")}, KINDS.values(), [])
    both = filled(
        {"kind": "allOf", "predicates": [filled(text("Saved"), KINDS.values(), None), until]}, KINDS.values(), {}
    )
    assert driver.act_and_wait(
        action="click", ref="", target=json.dumps(filled(GO, [Target], "")), args={}, until=both
    )["pass"]
    driver.flow_save(flowName="filled", setup=[], recordingName=None)
    assert driver.flow_replay(flowName="filled", url="")["pass"]
