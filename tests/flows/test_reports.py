from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reticle.base.errors import ReticleError
from reticle.flows.library import Library
from reticle.flows.replay.heal import heal
from reticle.flows.replay.outcome import FlowOutcome, ListedRequest, StepOutcome, Suite
from reticle.flows.replay.setups import Setups
from reticle.flows.reports import junit, replies, run, text
from reticle.model.verdict import Reason, Verdict
from reticle.proof.report import of_suite
from reticle.tools import content
from tests.flows.pantry import write_flow

WORDS = st.lists(st.sampled_from(["<b>", "]]>", "&", '"', "\x00", "\x1b[2J", "\n", "\ud83d", "\uffff", "é"])).map(
    "".join
)


def suite_saying(words):
    verdict = Verdict("no", Reason(words), source=words, details={words: words}, notes=[words])
    step = StepOutcome(1, "act", words, verdict, {"text": words}, calls=[ListedRequest(words, words, words)])
    step = step._replace(console_lines=[words], server_lines=[words])
    flows = [FlowOutcome(words, words, "no", words, "", [step], [words]), FlowOutcome(words, None, "unknown", words)]
    return Suite(words, flows, 1)


@given(WORDS)
def test_whatever_a_page_says_stays_text(words):
    suite = suite_saying(words)
    cases = ElementTree.fromstring(junit.render(suite)).findall("testsuite/testcase")
    assert [(case[0].tag, case[0].get("message")) for case in cases] == [
        (tag, text.printable(words.replace("\n", " "))) for tag in ("failure", "error")
    ]
    assert of_suite.render(suite_saying(f"x{words}")).count(b"<") == of_suite.render(suite_saying("x")).count(b"<")
    assert all(line.isprintable() for line in text.lines_for(suite.flows[0]).split("\n"))


def test_nothing_to_verify_is_a_pass_in_no_report():
    empty = Suite("http://localhost", [], 0)
    assert ElementTree.fromstring(junit.render(empty)).get("errors") == "1"
    assert run.render(empty)["run"]["verdict"]["status"] == replies.of_suite(empty)["verified"] == "unknown"


def test_a_green_suite_is_told_in_under_300_bytes():
    suite = Suite("http://localhost", [FlowOutcome(f"flow-{at}", None, "yes", "") for at in range(5000)], 9)
    assert len(content.of_success(replies.of_suite(suite))["content"][0]["text"]) < 300


def test_flows_that_time_cut_off_are_named_and_are_no_pass():
    flows = [FlowOutcome("a", None, "yes", ""), FlowOutcome("b", None, "unknown", "", "out_of_time")]
    summary = replies.of_suite(Suite("http://localhost", flows, 50))
    assert (summary["verified"], summary["passed"], summary["unfinished"]) == ("unknown", 1, ["b"])


def cut_off():
    steps = [StepOutcome(at, "act", "click", Verdict("yes" if at < 3 else "unknown", Reason(""))) for at in range(4)]
    return FlowOutcome("pay now", None, "unknown", "step 3, click: time ran out", "out_of_time", steps, ["click"] * 2)


def test_a_replay_that_time_cut_off_says_how_far_it_came_and_gives_the_command_with_no_limit():
    assert replies.of_replay(cut_off(), "http://localhost:3000")["because"] == (
        "step 3, click: time ran out. That is the limit of one tool call; 2 of 5 steps had passed. "
        "In a shell, `reticle verify http://localhost:3000 'pay now'` has no time limit"
    )
    assert replies.of_replay(cut_off()._replace(code="page_hung"), "")["because"] == "step 3, click: time ran out"


def test_time_that_runs_out_is_not_blamed_on_a_set_up_flow_or_on_a_target(tmp_path):
    write_flow(tmp_path, "sign-in")
    path, library = write_flow(tmp_path, "pay", version=3, setup=["sign-in"]), Library(str(tmp_path))
    flow = library.load(library.find("pay"))
    with pytest.raises(ReticleError, match="out_of_time: its set-up flow"):
        Setups(library).play(flow, lambda *_: cut_off())
    assert heal(flow, path, lambda _: cut_off(), apply=True).note == "time ran out, so the file is unchanged"


def test_set_up_flows_that_are_nested_too_deep_are_not_called_a_cycle(tmp_path):
    for depth in range(22):
        write_flow(tmp_path, f"level-{depth}", version=3, setup=[f"level-{depth - 1}"] if depth else [])
    library = Library(str(tmp_path))
    Setups(library).resolve(library.load(library.find("level-20")))
    with pytest.raises(ReticleError, match="of level-21 are nested more than 20 deep"):
        Setups(library).resolve(library.load(library.find("level-21")))
