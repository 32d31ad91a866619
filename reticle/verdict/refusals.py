"""The verdict on a claim that holds beside a refused write. The rows are those of docs/verdicts.md, in order.

Row 1 is not here: a refusal that is named, ignored or retried is no fault at all.
"""

from typing import Callable, FrozenSet, List, NamedTuple, Optional, Sequence, Tuple
from urllib.parse import urlsplit

from reticle.model.event import Outgoing, RouteChange
from reticle.model.network.request import Request
from reticle.model.trace import ServerWork, Statement
from reticle.model.verdict import NO, UNKNOWN, YES
from reticle.traffic.retries import repeats
from reticle.traffic.routes import route_of
from reticle.traffic.text import folded, holds
from reticle.verdict import guesses
from reticle.verdict.case import Case
from reticle.verdict.facts import server_work, writes
from reticle.verdict.facts.screen import MessageReader, Part, claimed_parts


class Ruling(NamedTuple):
    verified: str
    row: int
    sign: str = ""  # What shows that the app carried on, or what keeps us from telling.


class RefusedWrite:
    """One refused write, and what the app did about it."""

    def __init__(self, write: Outgoing, case: Case) -> None:
        self.write = write
        self._case, self._evidence = case, case.evidence
        self._parts = claimed_parts(case)
        self._shown = [part for part in self._parts if part.appearances]
        carried = [write]
        self._saves: List[Outgoing] = [other for other in writes.own_writes(self._evidence) if _is_a_save(other)]
        self._request = write  # What the page sent for it.
        if isinstance(write, ServerWork) and write.carrier:
            # The server lost it behind a 200, so only its statements show what was saved.
            self._saves = [
                statement for statement in server_work.own_work(self._evidence, Statement) if statement.has_stored
            ]
            self._request = write.carrier
            if not any(writes.typed_in(save, self._evidence) for save in self._saves):
                carried.append(write.carrier)
        self._reader = MessageReader(carried)
        self._typed = [text for sent in carried for text in writes.typed_in(sent, self._evidence)]

    def ruling(self) -> Ruling:
        recorded = self._evidence.recorded.get(route_of(self.write)) if isinstance(self.write, Request) else None
        if self._evidence.site.strict:
            return Ruling(NO, 0, "strict is set")
        if recorded:
            return Ruling(NO, 0, "it worked when the flow was recorded")
        if self._case.claim is None and self._is_plainly_an_error():
            return Ruling(YES, 7)
        rows: Sequence[Tuple[int, str, Callable[[], Optional[str]]]] = (
            (2, YES, self._tells_of_it),
            (2, YES, self._tells_of_the_same_before),
            (3, NO, self._claims_what_was_lost),
            (4, YES, self._made_up_for_it),
            (5, YES, self._did_not_rest_on_it),
            (6, NO, self._did_not_wait_for_it),
        )
        for row, verified, sign_of in rows:
            sign = sign_of()
            if sign:
                return self._doubted_by_name(Ruling(verified, row, sign))
        if recorded is False or self._is_plainly_an_error():
            return Ruling(YES, 7)
        if self._announces_success():
            return self._doubted_by_name(Ruling(NO, 8, "the app announced success"))
        return Ruling(UNKNOWN, 9, "nothing says whether that was expected")

    def _doubted_by_name(self, ruling: Ruling) -> Ruling:
        """Return the ruling, or an unknown in the place of a no if the write's name suggests that it is harmless."""
        if ruling.verified != NO:
            return ruling
        has_another_save = bool(self._saves) or 0 < len(self.write.answer.failed_calls) < len(self.write.payload.calls)
        if guesses.looks_like_logging(self._request) and (ruling.row == 6 or has_another_save):
            return Ruling(UNKNOWN, ruling.row, "it may only be logging")
        if writes.sign_in_page_of(self.write) and guesses.looks_like_access(self.write):
            return Ruling(UNKNOWN, ruling.row, "that may be where it should lead")
        return ruling

    def _tells_of_it(self) -> Optional[str]:
        """Return how the page shows the refusal, if it does (row 2). An echo of what was sent does not count."""
        after = [part for part in self._shown if not part.came_before(self.write)]
        telling = [part for part in after if not self._reader.is_only_data(part.words)]
        if self._case.claim and len(telling) < len(self._shown):
            return None
        others = [part for part in telling if not self._has_the_servers_message(part)]
        if len(others) < len(telling) and not (self._case.claim and self._any_announces_success(others)):
            return "the server's own message shows"
        # A sign-in page may well say that signing out worked.
        if self._announces_success() and not writes.sign_in_page_of(self.write):
            return None
        return self._shows_the_answer(telling)

    def _shows_the_answer(self, telling: List[Part]) -> Optional[str]:
        """Return a sign if the page shows what the server answered with. `telling` are the parts that came after it."""
        if self._is_on_its_page():
            unseen = [part for part in self._parts if not part.appearances]
            is_on_it = bool(telling) or any(not (part.is_absence or part.is_address) for part in unseen)
            return "it shows on the server's own page" if is_on_it or self._case.claim is None else None
        page_text = folded(self.write.answer.page_text)
        if any(holds(page_text, folded(part.words or part.appearances[0].text)) for part in telling):
            return "it shows in the server's own answer"
        if self._evidence.newly_invalid and (telling or self._case.claim is None):
            return "a field was marked invalid"
        return None

    def _tells_of_the_same_before(self) -> Optional[str]:
        """Return a sign if the page shows an earlier refusal of the same text (row 2).

        The autosave of an invalid form sends its text again once it has been refused.
        """
        if not self._typed or isinstance(self.write, ServerWork):
            return None
        for earlier in filter(writes.is_refused, writes.own_writes(self._evidence)):
            has_the_text = all(writes.carries(earlier, text) for text in self._typed)
            if (
                has_the_text
                and self.write.began_after(earlier.ended)
                and RefusedWrite(earlier, self._case)._tells_of_it()
            ):
                return "an earlier refusal of the same text shows"
        return None

    def _has_the_servers_message(self, part: Part) -> bool:
        # A conflict may be answered with the record itself, whose title is no message.
        messages = [folded(message) for message in self.write.answer.messages]
        messages = [message for message in messages if message not in self.write.payload.texts]
        lines = [folded(shown.text) for shown in part.appearances]
        showing = [message for message in messages if any(holds(line, message) for line in lines)]
        # "Saved" may stand in one line with the message.
        is_beside_it = guesses.says_success(part.words) and not any(
            holds(message, folded(part.words)) or holds(folded(part.words), message) for message in showing
        )
        return bool(showing) and not is_beside_it

    def _is_on_its_page(self) -> bool:
        """Return whether the page that shows is the one that the server answered with."""
        sign_in_page = writes.sign_in_page_of(self.write)
        is_signing_in = sign_in_page and urlsplit(sign_in_page).path == urlsplit(self._evidence.site.url).path
        return self.write in self._evidence.documents or bool(is_signing_in)

    def _claims_what_was_lost(self) -> Optional[str]:
        """Return a sign if the claim rests on the very data that was refused (row 3)."""
        if self._case.claim is None:
            return None
        if self._shown and all(self._reader.is_only_data(part.words) for part in self._shown):
            saves = [save for save in self._saves if not isinstance(save, ServerWork)]
            later = MessageReader([save for save in saves if (save.ended or 0) > self.write.cursor])
            if not all(later.is_only_data(part.words) for part in self._shown):
                return "what is claimed is the data that it carried"
        if self._parts and not self._shown and self._replaced_the_page():
            return "what is claimed would hold of any page that took this one's place"
        return None

    def _replaced_the_page(self) -> bool:
        """Return whether its answer is the page now, or it led to a sign-in page, by a load or by the app's script."""
        evidence, write = self._evidence, self.write
        if write in evidence.documents:
            return True
        # Another part, such as that the app dropped its token, shows that the app itself dealt with the refusal.
        if not all(part.is_absence for part in self._parts):
            return False
        loads = [page.url for page in evidence.own(evidence.documents) if page.began_after(write.ended)]
        routes = [change.url for change in evidence.own(evidence.of(RouteChange)) if change.cursor > write.cursor]
        went_to_sign_in = any(map(guesses.is_sign_in_page, [*loads, *routes])) and not guesses.looks_like_access(write)
        return bool(writes.sign_in_page_of(write)) or went_to_sign_in

    def _made_up_for_it(self) -> Optional[str]:
        """Return a sign if a later write did instead of one that met a conflict (row 4)."""
        status = self.write.answer.status or (self.write.status if isinstance(self.write, Request) else None)
        if status not in writes.CONFLICTS or not self._was_read():
            return None
        later = [save for save in self._saves if save.began_after(self.write.ended)]
        return "a later write made up for it" if any(not self._is_next_in_a_batch(save) for save in later) else None

    def _is_next_in_a_batch(self, save: Outgoing) -> bool:
        """Return whether it goes the same way as the refused write, and stores something else."""
        write = self.write
        if isinstance(save, Request) and isinstance(write, Request):
            if route_of(save) != route_of(write) or save.payload.calls != write.payload.calls:
                return False
            if save.url != write.url:
                return True
        if self._typed:
            return not any(writes.carries(save, typed) for typed in self._typed)
        if write.payload.texts:
            return not all(writes.carries(save, text) for text in write.payload.texts)
        return not repeats(save, write)

    def _did_not_rest_on_it(self) -> Optional[str]:
        """Return a sign if what is claimed does not depend on this write (row 5)."""
        if self._typed:
            return None
        if any(map(self._waited_for, self._saves)):
            return "the claim waited for another write"
        evidence = self._evidence
        request = self._request
        if request in evidence.documents:
            is_a_page_view = isinstance(request, Request) and not request.is_write
            is_unclaimed = is_a_page_view and (bool(self._saves) or not self._announces_success())
            return "the next page's own view made it" if is_unclaimed else None
        for move in [*evidence.own(evidence.documents), *evidence.own(evidence.of(RouteChange))]:
            # If a save led to this page, a message of success there is about that save.
            follows_a_save = any(save is move or (save.ended or 0) <= move.cursor for save in self._saves)
            if request.began_after(move.cursor) and (follows_a_save or not self._announces_success()):
                return "the next page made it as it started"
        return None

    def _waited_for(self, save: Outgoing) -> bool:
        """Return whether what is claimed came of that save's answer, and not of the one that was refused."""
        write, parts = self.write, self._parts if self._case.claim else []
        if any(part.came_before(save) for part in parts):
            return False
        ran_side_by_side = not write.began_after(save.ended) and not save.began_after(write.ended)
        if ran_side_by_side and _parts_read(save) and _parts_read(write) == frozenset():
            return True
        if parts:
            return all(part.came_before(write) for part in parts)
        is_what_is_claimed = save in self._case.finding.subjects
        return is_what_is_claimed and (save.ended or 0) < (write.ended or 0)

    def _did_not_wait_for_it(self) -> Optional[str]:
        """Return a sign if the app went on without the answer (row 6)."""
        if not self._was_read():
            return "the app never looked at the answer"
        if self._case.claim and any(part.came_before(self.write) for part in self._parts):
            return "what is claimed was there before the answer came"
        return None

    def _was_read(self) -> bool:
        """Return whether the app read a part of the answer from which it could tell. What is unseen counts as read."""
        write, read = self.write, _parts_read(self.write)
        if read is None or not isinstance(write, Request):
            return True
        telling_part = "status" if write.went_wrong else "body"
        if writes.sign_in_page_of(write):
            telling_part = "address"
        body_tells = write.received is None or bool(write.received.text.strip(" \r\n{}[]"))
        return telling_part in read or ("body" in read and body_tells)

    def _is_plainly_an_error(self) -> bool:
        """Return whether what shows is plainly an error message (row 7)."""
        reader = self._reader
        if not any(all(map(reader.is_plain_error, part.appearances)) for part in self._shown):
            return False
        # With no claim, the rest of what showed may be about anything.
        parts = self._shown if self._case.claim else []
        return not any(reader.speaks_of_success(shown, part.words) for part in parts for shown in part.appearances)

    def _announces_success(self) -> bool:
        """Return whether what shows announces success (row 8)."""
        return self._any_announces_success(self._shown)

    def _any_announces_success(self, parts: List[Part]) -> bool:
        return any(self._reader.announces_success(shown, part.words) for part in parts for shown in part.appearances)


def _is_a_save(write: Outgoing) -> bool:
    """Return whether it worked, and may have stored something. No app waits for a beacon."""
    is_beacon = isinstance(write, Request) and write.via == "beacon"
    return writes.worked(write) and not is_beacon and not write.payload.is_query


def _parts_read(write: Outgoing) -> Optional[FrozenSet[str]]:
    return write.parts_read if isinstance(write, Request) else None
