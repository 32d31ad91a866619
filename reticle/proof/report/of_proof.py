"""The report of a proof."""

import os
import time
from pathlib import Path
from typing import List

from reticle.backend.coverage import git
from reticle.files import saving
from reticle.model.verdict import UNKNOWN
from reticle.proof import wording
from reticle.proof.history import History
from reticle.proof.report import diff, page
from reticle.proof.report.page import BAD, DOUBTFUL, GOOD, PLAIN, Badge, Card, Report, Section
from reticle.proof.standing import FAILING, FIXED, PROVED, STALE, ClaimStatus, Proof
from reticle.settings import Settings

_MAX_CARDS = 100
_TONES = {PROVED: GOOD, FIXED: GOOD, FAILING: BAD, STALE: PLAIN}
_HEADLINES = {PROVED: "This change is proved", FAILING: "This change fails"}


def save(path: Path, proof: Proof, history: History, settings: Settings) -> None:
    def cards(*states: str) -> List[Card]:
        claims = [claim for state in states for claim in proof.claims_that_are(state)]
        return [_card(claim, history) for claim in claims[:_MAX_CARDS]]

    unmeasured = wording.count_lines(proof, "unmeasured")
    doubts = [f"Whether {wording.counted(unmeasured, 'changed line')} ran was not measured."] if unmeasured else []
    head = git.commit_of("HEAD", settings)
    since = "" if head == proof.base else f", since {proof.base.id[:7]}"
    report = Report(
        "proof",
        _badge(proof.status),
        _HEADLINES.get(proof.status, "This change is not proved yet"),
        wording.summary(proof),
        [os.path.basename(settings.project), f"working tree on commit {head.id[:7]}{since}", _when(time.time())],
        [
            Section("Not proved", cards(FAILING, UNKNOWN), wording.gaps(proof)),
            Section("Not measured", remarks=doubts),
            Section("Proved", cards(FIXED, PROVED)),
            Section("Stale", cards(STALE), about="Code that these ran has been edited since."),
        ],
        diff.marked(proof.files, proof.diff, proof.states, settings, PROVED),
    )
    saving.save(path, page.render(report), page.FILE_KIND)


def _badge(state: str) -> Badge:
    return Badge(wording.TITLES[state], _TONES.get(state, DOUBTFUL))


def _when(seconds: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M %Z", time.localtime(seconds))


def _card(claim: ClaimStatus, history: History) -> Card:
    entry, where = claim.entry, f"on {claim.entry.page}"
    if claim.state == STALE:
        return Card(_badge(STALE), entry.says, f"{where}; it was {entry.verified}")
    before = [f"Before the edit, {claim.was.because}."] if claim.was else []
    return Card(
        _badge(claim.state),
        entry.says,
        where,
        entry.because and f"But {entry.because}.",
        entry.source,
        wording.rows(entry.wrote) or (["nothing"] if entry.wrote == {} else []),
        [*before, *(f"Note: {caveat}." for caveat in entry.caveats)],
        entry.exhibits,
        picture=history.picture(entry.id),
    )
