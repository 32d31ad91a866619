"""The verdict on a trial: a write was made to fail, and the app must own up to that."""

import re
from typing import List, NamedTuple, Optional, Sequence

from reticle.model.evidence import Evidence
from reticle.model.network.request import Request
from reticle.model.screen.appearance import Appearance
from reticle.model.steps.claim import Claim, Predicate
from reticle.model.verdict import NO, UNKNOWN, YES, FaultKind, Reason, Verdict
from reticle.redact import quote
from reticle.traffic.text import folded
from reticle.verdict import guesses
from reticle.verdict.facts.screen import MessageReader, all_newly_shown
from reticle.verdict.faults import faults_of, of_kind

ERROR_WORDS = "Internal Server Error"  # What the trial's own answer says.


class ClaimedPart(NamedTuple):
    """A part of the step's claim that is about the screen, and did not hold before the step."""

    part: Claim
    fact: Optional[str]  # If it holds now.


class TrialEvidence(NamedTuple):
    evidence: Evidence
    writes: Sequence[Request]  # Those that were to fail.
    claimed: Sequence[ClaimedPart]
    healthy_text: str  # All that showed when the write worked.


def judge_trial(tried: TrialEvidence) -> Verdict:
    """Return the verdict. It is not final while the app may yet give up, after retries."""
    if not tried.writes:
        return Verdict(UNKNOWN, Reason("the step did not make that write this time"))
    if not all(write.mocked for write in tried.writes):
        return Verdict(UNKNOWN, Reason("the write got past the trial's mock"))
    reader, write = MessageReader(tried.writes), tried.writes[0]
    lead, showing = tried.evidence.site.describe(write), _still_showing(tried, reader)
    if showing:
        return Verdict(NO, Reason(f"{lead}, yet {showing}"), stack=write.stack)
    thrown = next(iter(of_kind(faults_of(tried.evidence), FaultKind.UNCAUGHT_ERROR)), None)
    if thrown:
        return Verdict(NO, Reason(f"{lead}, and {thrown.fact}"), stack=[*thrown.stack, *write.stack])
    news = _news(tried, reader)
    told = [shown for shown in news if _has_words_of_its_own(shown)]
    if told:
        return Verdict(YES, Reason(f"{lead}, and the app showed {quote(told[0].text, 120)}"))
    if news:
        reason = Reason(
            lead, doubt="the app showed only the trial's own error", advice="have it say so in its own words"
        )
        return Verdict(UNKNOWN, reason, final=False, stack=write.stack)
    return Verdict(NO, Reason(f"{lead}, and nothing tells the user"), final=False, stack=write.stack)


def _still_showing(tried: TrialEvidence, reader: MessageReader) -> Optional[str]:
    """Return the fact by which the claim holds although the write failed, if it does.

    A dialog may well close before the answer comes, so an absence counts only if all else that is claimed holds.
    """
    news = all_newly_shown(tried.evidence)
    for claimed in tried.claimed:
        shows = _as_success(claimed, news, reader)
        if shows:
            return shows
    is_all_gone = all(fact and part.denials() for part, fact in tried.claimed)
    return tried.claimed[0].fact if tried.claimed and is_all_gone else None


def _as_success(claimed: ClaimedPart, news: Sequence[Appearance], reader: MessageReader) -> Optional[str]:
    """Return the fact by which a positive part shows, or showed as a success. Its words in an error do not count."""
    part = claimed.part
    words = [word for target in part.targets for word in target.words] if isinstance(part, Predicate) else []
    naming = [shown for shown in news if any(word in shown.text for word in words)]
    if part.denials() or (naming and all(map(reader.may_be_error, naming))):
        return None
    announced = next(filter(reader.announces_success, naming), None)
    return claimed.fact or (f"{quote(announced.text, 120)} showed" if announced else None)


def _news(tried: TrialEvidence, reader: MessageReader) -> List[Appearance]:
    """Return what showed, and did not when the write worked. A plain error comes first."""
    healthy = _without_numbers(tried.healthy_text)
    news = [shown for shown in all_newly_shown(tried.evidence) if _without_numbers(shown.text) not in healthy]
    errors = [shown for shown in news if reader.is_plain_error(shown)]
    # Whatever else is new may be an error in a language that is not known.
    others = [
        shown
        for shown in news
        if not (reader.announces_success(shown) or guesses.says_progress(shown.text))
        if reader.may_be_error(shown) or not (reader.has_data(shown.text) or guesses.place_of(shown) == "progress")
    ]
    return [*errors, *others]


def _has_words_of_its_own(shown: Appearance) -> bool:
    echo = rf'"error"\s*:|{ERROR_WORDS}'
    return bool(re.search(r"[^\W\d]", re.sub(echo, "", shown.text, flags=re.IGNORECASE)))


def _without_numbers(text: str) -> str:
    """Return the text without digits and spaces, as times and ids differ between any two runs."""
    return re.sub(r"[\d\s]+", "", folded(text))
