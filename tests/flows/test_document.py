import copy
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reticle.base.errors import ReticleError
from reticle.flows.format import document
from reticle.flows.library import Library
from tests.flows.pantry import SAVE, SAVED, click, flow_path, sample, write_file, write_flow

VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(st.characters(), max_size=40),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.text(max_size=8), inner, max_size=4),
    max_leaves=12,
)
EVERY_STEP = [
    click(until={"kind": "not", "of": {"kind": "net", "since": {"step": 0}}}, element=SAVE),
    {"tool": "act", "action": "drag", "target": SAVE, "args": {"to": SAVE}},
    {"tool": "assert", "predicate": SAVED, "since": {"step": 1}, "tab": 1},
    {"tool": "navigate", "url": "/next", "status": 404},
    {"tool": "scroll_to", "target": SAVE, "container": "ul"},
    {"tool": "network_mock", "mocks": [{"urlContains": "/api", "status": 503}]},
    {"tool": "viewport", "width": 400, "height": 700},
    {"tool": "clock", "advanceMs": 5},
]
DOCUMENTS = [{"version": 2, "steps": EVERY_STEP}, json.loads(sample("sign-in")), json.loads(sample("add-item"))]


def parse(content):
    return document.parse("it", "it.json", content)


def places_in(value, path=()):
    keys = value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    return [place for key in keys for place in [(*path, key), *places_in(value[key], (*path, key))]]


@given(VALUES)
def test_a_file_reads_back_as_it_was_written(value):
    content = {"steps": [{"until": value}]}
    assert json.loads(document.dump(content)) == json.loads(json.dumps(content))


@given(st.sampled_from([(document, place) for document in DOCUMENTS for place in places_in(document)]), VALUES)
def test_any_value_in_any_place_is_read_or_refused_with_the_file(where, value):
    content = holder = copy.deepcopy(where[0])
    for key in where[1][:-1]:
        holder = holder[key]
    holder[where[1][-1]] = value
    try:
        assert all(step.describe() for step in parse(content).steps)
    except ReticleError as error:
        assert error.message.startswith("it.json: ")


def test_each_key_of_a_step_has_a_line_of_its_own():
    lines = document.dump({"version": 2, "steps": [click()]}).decode().splitlines()
    assert '      "target": {"role": "button", "name": "Save"}' in lines


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ([], "not a flow"),
        ({"version": 5, "steps": []}, "Upgrade reticle"),
        ({"version": 2, "steps": [click()] * 1001}, "more than 1000"),
        ({"version": 2, "steps": [click(), click(untill=SAVED)]}, 'step 2: it has an unknown key "untill"'),
        ({"version": 2, "steps": [click(until={"kind": "net", "staus": 200})]}, '"staus"'),
        ({"version": 2, "steps": [click()], "success": SAVED}, '"success" is not read'),
        ({"version": 2, "steps": [click({"ref": "e4"})]}, "holds a ref"),
        ({"version": 2, "steps": [click(until={"kind": "text", "text": "a", "scope": "e4"})]}, "holds a ref"),
        ({"version": 2, "steps": [click(until={"kind": "net", "since": 4711})]}, '{"step": N}'),
        ({"version": 2, "steps": [{"tool": "assert", "predicate": SAVED, "since": {"step": 2}}]}, "from 0 to 1"),
        ({"version": 2, "startPath": "file:///etc/hosts", "steps": []}, '"startPath"'),
        ({"version": 1, "steps": [], "success": {"signall": "x"}}, '"success": the claim has an unknown key'),
        ({"version": 1, "steps": [{"steps": [{"expcet": {}}]}]}, 'step 1.1: it has an unknown key "expcet"'),
    ],
)
def test_a_fault_is_named_with_its_place(content, words):
    with pytest.raises(ReticleError) as refusal:
        parse(content)
    assert words in refusal.value.message


def test_version_1_keeps_every_check():
    *_, added, success = parse(json.loads(sample("add-item"))).steps
    assert added.claim["predicates"] == [
        {"kind": "signal", "name": "item:added", "dataMatches": {"name": "Red lentils", "id": "*"}, "count": 1},
        {"kind": "net", "method": "POST", "urlContains": "/api/items", "status": 201},
        {"kind": "state", "store": "pantry", "path": "items", "equals": {"$length": 1}},
    ]
    assert [part["kind"] for part in success.claim["predicates"]] == ["state", "settled", "element"]
    assert parse(json.loads(sample("sign-in"))).variables == ["RETICLE_SECRET_LOGIN_PASSWORD"]


def test_version_1_keeps_the_claim_of_a_sequence_and_of_its_last_step():
    last = {"anchor": {"kind": "component", "component": "Row"}, "action": "click", "expect": {"signal": "a"}}
    waits = {"anchor": {"kind": "signal", "name": "c"}}
    first, second = parse({"version": 1, "steps": [{"steps": [last], "expect": {"signal": "b"}}, waits]}).steps
    assert [part["name"] for part in first.claim["predicates"]] == ["a", "b"]
    assert (second.command.tool, second.fields) == ("assert", {"predicate": {"kind": "signal", "name": "c"}})


def test_saving_never_replaces_another_flow_unasked(tmp_path):
    library = Library(str(tmp_path))
    for _ in range(2):
        library.save("save", {"steps": [click(until=SAVED)]}, overwrite=False)
    with pytest.raises(ReticleError, match="flow_exists"):
        library.save("save", {"steps": [click()]}, overwrite=False)
    assert library.load(library.find("save")).claims == 1
    library.save("save", {"steps": [click()]}, overwrite=True)
    assert library.load(library.find("save")).claims == 0
    assert [path.name for path in flow_path(tmp_path, "save").parent.iterdir()] == ["save.json"]


def test_a_name_is_never_a_path(tmp_path):
    (tmp_path / "package.json").write_text("{}")
    library = Library(str(tmp_path))
    with pytest.raises(ReticleError, match="not a name"):
        library.save("../../package", {"steps": []}, overwrite=True)
    with pytest.raises(ReticleError, match="no_flow"):
        library.find("../../package")


def test_flows_of_one_name_in_two_folders_are_both_found(tmp_path):
    for name in ("a/in", "b/in", "b/out", "._litter"):
        write_flow(tmp_path, name)
    library = Library(str(tmp_path))
    assert [entry.name for entry in library.entries()] == ["a/in", "b/in", "out"]
    assert [entry.name for entry in library.select(["in", "a/in"])] == ["a/in", "b/in"]
    with pytest.raises(ReticleError, match="ambiguous"):
        library.find("in")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_from_another_editor_reads_the_same(tmp_path, encoding):
    text = "// Checked by hand.\r\n" + sample("sign-in").replace("\n", "\r\n")
    write_file(tmp_path, "in", "").write_bytes(text.encode(encoding))
    library = Library(str(tmp_path))
    assert library.load(library.find("in")).document == json.loads(sample("sign-in"))
