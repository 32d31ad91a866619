"""Answers that real frameworks gave to writes from their own clients.

Each file in `captured/` names its packages' versions on its first line. They were Next 16.5.3, SvelteKit 3.7.0 and
React Router 8.5.5 on their dev servers, tRPC 11.37.2, Socket.IO 4.8.4 and GraphQL Yoga 6.2.0, all on Node 22.
A case's outcome is what its handler was written to do, and is model-labelled. Only the apps' folders were renamed.
"""

import json
from pathlib import Path

import pytest

from reticle.model.network.body import Body
from reticle.traffic.formats import socketio
from reticle.traffic.outcome import Outcome, outcome_of
from reticle.traffic.payloads import read_payload
from tests.verdict.test_judge import request

CAPTURED = Path(__file__).with_name("captured")


def cases_of(*names):
    found = []
    for name in names:
        _versions, *cases = map(json.loads, (CAPTURED / f"{name}.jsonl").read_text(encoding="utf-8").splitlines())
        found += [pytest.param(case, id=f"{name} {case['outcome']} {case['case']}") for case in cases]
    return found


@pytest.mark.parametrize("case", cases_of("next", "sveltekit", "react_router", "trpc", "graphql"))
def test_answer_is_read_as_its_handler_meant_it(case):
    answer = {"received": Body(case["received"]), "content_type": case["type"]}
    write = request(case["path"], case["status"], sent=case["sent"], **answer)
    assert outcome_of(write) == Outcome(case["outcome"])
    assert not write.answer.is_unreadable
    if case["outcome"] == "refused" and "Too short" in case["received"]:
        assert write.answer.message == "Too short"
    if "redirect" in case["case"] and "x-component" not in case["type"]:  # Next gives the address in a header.
        assert write.answer.forwarded == "/?done"


@pytest.mark.parametrize("case", cases_of("socketio"))
def test_acknowledgement_is_read_as_its_handler_meant_it(case):
    answer = socketio.reply_in(case["received"], case["sent"], read_payload("", case["sent"]))
    assert (answer.is_error, answer.message) == ((True, "Too short") if case["outcome"] == "refused" else (False, ""))
