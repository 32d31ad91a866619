"""What the screen says: which parts of a claim the action brought about, and whether they are an error or a success."""

import re
from typing import List, NamedTuple, Sequence

from reticle.model.appearance import Appearance, Portrait
from reticle.model.claim import Predicate
from reticle.model.event import Dialog
from reticle.model.evidence import Evidence
from reticle.model.request import Request
from reticle.model.verdict import NO, YES, Finding
from reticle.verdict import wording
from reticle.verdict.bases import PagePredicate
from reticle.verdict.case import Case
from reticle.verdict.sight import ScreenPredicate
from reticle.verdict.writes.payloads import fields_of, texts_in

_SHORTEST_ECHO = 2
_LONGEST_ANNOUNCEMENT = 120
_LETTER = "[^\\W_\u2e80-\U0010ffff]"  # Of a script that has spaces between its words.
_NOT_IN_A_WORD = f"(?!(?<={_LETTER}){_LETTER})"


class Part(NamedTuple):
    """A part of a claim that holds, and is about how the page stands."""

    leaf: Predicate
    finding: Finding
    portrait: Portrait
    shows: bool  # It says that something is on the screen.

    @property
    def words(self) -> str:
        return " ".join(filter(None, (each.text or each.name for each in self.leaf.targets)))

    @property
    def appearances(self) -> Sequence[Appearance]:
        """Its own words stand in, if its element was not found."""
        return (self.portrait.appearances or [Appearance(text=self.words)]) if self.shows else ()


def new_parts(case: Case) -> List[Part]:
    """Those that are not known to have held before the action."""
    parts, evidence = [], case.evidence
    for leaf, affirmed in case.claim.signed_leaves() if case.claim else ():
        finding, portrait = leaf.weigh(evidence, affirmed), evidence.portraits.get(leaf.number, Portrait())
        is_new = finding.fresh is True if evidence.acted else not portrait.is_old
        if isinstance(leaf, PagePredicate) and finding.truth == (YES if affirmed else NO) and is_new:
            shows = isinstance(leaf, ScreenPredicate) and affirmed != leaf.is_negative
            parts.append(Part(leaf, finding, portrait, shows))
    return parts


class Reader:
    """Reads messages with the user's own data taken out, so that a task called "Fix the error" is not an error."""

    def __init__(self, writes: Sequence[Request], server_messages: Sequence[str] = ()) -> None:
        sent = {text.strip().lower() for write in writes for text in texts_in(fields_of(write))}
        self._sent = sorted((text for text in sent if len(text) >= _SHORTEST_ECHO), key=len, reverse=True)
        # A conflict may be answered with the record itself, whose title is no message.
        self._messages = {message.strip().lower() for message in server_messages} - sent - {""}

    def is_data(self, words: str) -> bool:
        """Whether these words are something that was sent, or hold something that was."""
        words = words.strip().lower()
        return len(words) >= _SHORTEST_ECHO and any(
            words == each or holds(each, words) or holds(words, each) for each in self._sent
        )

    def is_error(self, shown: Appearance) -> bool:
        said = self._without_data(shown.text)
        is_the_servers = any(holds(shown.text.lower(), message) for message in self._messages)
        return shown.tone == "error" or is_the_servers or wording.reads_as_error(said, shown.place != "item")

    def is_alarm(self, shown: Appearance) -> bool:
        """An error, or an alert that does not say that all went well."""
        return self.is_error(shown) or (
            shown.place == "alert" and not self.is_success(shown) and not self.is_data(shown.text)
        )

    def is_success(self, shown: Appearance, claimed: str = "") -> bool:
        said = shown.text if len(shown.text) <= _LONGEST_ANNOUNCEMENT else claimed
        return not self.is_error(shown) and (
            shown.tone == "success" or wording.reads_as_success(self._without_data(said))
        )

    def _without_data(self, text: str) -> str:
        said = text.lower()
        for each in self._sent:
            # One word that was sent, such as "saved" or "error", may as well be the app's own.
            if each in said and (" " in each or not (wording.reads_as_error(each) or wording.reads_as_success(each))):
                said = re.sub(_as_whole_words(each), " ", said)
        return said


def news_of(evidence: Evidence) -> List[Appearance]:
    """What a step with no claim has shown."""
    alerts = [each for each in evidence.window(evidence.of(Dialog)) if each.dialog == "alert"]
    return [*evidence.news, *(Appearance(text=each.text, place="alert") for each in alerts)]


def holds(text: str, words: str) -> bool:
    """Whether they stand in it as whole words."""
    return words in text and bool(re.search(_as_whole_words(words), text))


def _as_whole_words(words: str) -> str:
    return f"{_NOT_IN_A_WORD}{re.escape(words)}{_NOT_IN_A_WORD}"
