"""The cases whose point is in the judge, on the evidence that a browser gave. scripts/capture-evidence saves it."""

import json
from pathlib import Path

import pytest

from reticle.base.errors import ReticleError
from reticle.verdict import saved
from reticle.verdict.judge import judge
from tests.support.cases import OF_THE_JUDGE

FOLDER = Path(__file__).with_name("evidence")


def read(name):
    return json.loads((FOLDER / f"{name}.json").read_bytes())


@pytest.mark.parametrize("name", OF_THE_JUDGE)
def test_the_verdict_and_its_reason(name):
    case, (claim, evidence) = OF_THE_JUDGE[name], saved.load(read(name))
    verdict = judge(claim, evidence).to_json()
    assert claim.to_json() == case.claim, "the case has changed; capture it again"
    assert verdict["verified"] == case.verified, verdict
    assert case.says and case.says in json.dumps(verdict, ensure_ascii=False)


def test_each_file_belongs_to_a_case():
    assert {path.stem for path in FOLDER.iterdir()} == set(OF_THE_JUDGE)


@pytest.mark.parametrize("damage", [{"version": 99}, {"evidence": {"$": "Popen"}}, {"evidence": {"$event": 3}}])
def test_a_file_of_another_version_or_with_damage_is_refused(damage):
    with pytest.raises(ReticleError):
        saved.load({**read(next(iter(OF_THE_JUDGE))), **damage})
