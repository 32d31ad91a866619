"""What the screen says: which parts of a claim the action brought about, and how they read."""

import re
from typing import Callable, List, NamedTuple, Sequence

from reticle.model.event import CURSORS_PER_MS, Dialog, Message, Outgoing
from reticle.model.evidence import Evidence
from reticle.model.network.request import Request
from reticle.model.screen.appearance import Appearance, MatchDetails
from reticle.model.steps.claim import Predicate
from reticle.model.trace import ServerWork
from reticle.model.verdict import NO, YES, Finding
from reticle.traffic.text import as_whole_words, folded, holds
from reticle.verdict import guesses
from reticle.verdict.case import Case
from reticle.verdict.claims.bases import PagePredicate
from reticle.verdict.claims.visibility import ScreenPredicate
from reticle.verdict.predicates.element import ElementPredicate
from reticle.verdict.predicates.route import Route

_CLOCK_SLACK = 250 * CURSORS_PER_MS
_SHORTEST_ECHO = 2
_LONGEST_ANNOUNCEMENT = 120
_MOST_ECHOES = 200


class Part(NamedTuple):
    """Something that is claimed of how the page stands, and that holds."""

    words: str  # Those that the claim gives.
    appearances: Sequence[Appearance] = ()  # Empty unless it says that something is on the screen.
    details: MatchDetails = MatchDetails()
    finding: Finding = Finding(YES, "")
    is_absence: bool = False  # It says that something is not on the screen.
    is_address: bool = False

    def came_before(self, write: Outgoing) -> bool:
        """Return whether it stood as it does before the write's answer came."""
        if isinstance(write, ServerWork):
            # It is known late when something showed, and the page and the server may be on different machines.
            seen_at, carrier = self.details.seen_at, write.carrier
            was_early = seen_at is not None and seen_at + _CLOCK_SLACK < (write.ended or 0)
            return was_early or (isinstance(carrier, Request) and carrier.cursor in self.details.precedes)
        if isinstance(write, Message):
            return self.details.seen_at is not None and self.details.seen_at < (write.ended or 0)
        # A busy page gets a stream's data and its error in one read, so the stream's own order counts too.
        is_in_stream = bool(self.appearances and self.words) and folded(self.words) in folded(write.answer.before_error)
        return write.cursor in self.details.precedes or is_in_stream


def claimed_parts(case: Case) -> List[Part]:
    """Return the parts of the claim that are new. With no claim, all that the action showed stands in for them."""
    evidence = case.evidence
    if case.claim is None:
        return [Part(shown.text, [shown]) for shown in all_newly_shown(evidence)]
    parts = []
    for leaf, affirmed in case.claim.signed_leaves():
        if not isinstance(leaf, PagePredicate):
            continue
        finding, details = leaf.weigh(evidence, affirmed), evidence.match_details.get(leaf.number, MatchDetails())
        is_new = finding.fresh is True if evidence.acted else not details.is_old
        if finding.truth == (YES if affirmed else NO) and is_new:
            parts.append(_part_of(leaf, affirmed, finding, details))
    return parts


def _part_of(leaf: Predicate, affirmed: bool, finding: Finding, details: MatchDetails) -> Part:
    value = leaf.value if isinstance(leaf, ElementPredicate) else None
    words = value or " ".join(filter(None, (target.text or target.name for target in leaf.targets)))
    if not isinstance(leaf, ScreenPredicate):
        return Part(words, (), details, finding, is_address=isinstance(leaf, Route))
    if affirmed == leaf.is_negative:
        return Part(words, (), details, finding, is_absence=True)
    # Its own words stand in, if its element was not found.
    return Part(words, details.appearances or [Appearance(text=words)], details, finding)


def all_newly_shown(evidence: Evidence) -> List[Appearance]:
    """Return what a step with no claim has shown."""
    alerts = [dialog for dialog in evidence.window(evidence.of(Dialog)) if dialog.dialog == "alert"]
    return [*evidence.newly_shown, *(Appearance(text=alert.text, place="alert") for alert in alerts)]


class MessageReader:
    """Reads messages with the user's own data taken out, so that a task called "Fix the error" is not an error."""

    def __init__(self, writes: Sequence[Outgoing]) -> None:
        sent = {text for write in writes for text in write.payload.texts if len(text) >= _SHORTEST_ECHO}
        self._sent = sorted(sent, key=len, reverse=True)

    def has_data(self, words: str) -> bool:
        """Return whether these words are something that was sent, or hold something that was."""
        words = folded(words)
        return len(words) >= _SHORTEST_ECHO and any(holds(sent, words) or holds(words, sent) for sent in self._sent)

    def is_only_data(self, words: str) -> bool:
        words = folded(words)
        if len(words) < _SHORTEST_ECHO or not self.has_data(words):
            return False
        return any(holds(sent, words) for sent in self._sent) or not re.search(r"\w", self._without_data(words))

    def is_plain_error(self, shown: Appearance) -> bool:
        """Return whether it has an error class or words of failure, and nothing in it speaks of success."""
        is_error = guesses.is_marked_as_error(shown) or guesses.says_failure(self._own_words(shown.text))
        return is_error and not self.speaks_of_success(shown)

    def may_be_error(self, shown: Appearance) -> bool:
        said = self._own_words(shown.text)
        return guesses.is_marked_as_error(shown) or shown.colour == "red" or guesses.may_say_failure(said)

    def speaks_of_success(self, shown: Appearance, claimed: str = "") -> bool:
        said = claimed if claimed and len(shown.text) > _LONGEST_ANNOUNCEMENT else shown.text
        return guesses.is_marked_as_success(shown) or guesses.says_success(self._own_words(said))

    def announces_success(self, shown: Appearance, claimed: str = "") -> bool:
        """Return whether it speaks of success, and of nothing else."""
        return self.speaks_of_success(shown, claimed) and not self.may_be_error(shown)

    def says_stored(self, shown: Appearance, claimed: str) -> bool:
        """Return whether what is claimed of it says that something was stored."""
        return self.announces_success(shown, claimed) and guesses.says_stored(self._own_words(claimed or shown.text))

    def _own_words(self, text: str) -> str:
        """Return the text without the user's data.

        A lone word of success, such as "saved", stays even if it was sent, as it may be the app's own. A word of
        failure that was sent goes, so that it cannot pass for an error message.
        """
        return self._without_data(folded(text), spared=guesses.says_success)

    def _without_data(self, text: str, spared: Callable[[str], bool] = lambda _word: False) -> str:
        for sent in [sent for sent in self._sent if sent in text][:_MOST_ECHOES]:
            if " " in sent or not spared(sent):
                text = re.sub(as_whole_words(sent), " ", text)
        return text
