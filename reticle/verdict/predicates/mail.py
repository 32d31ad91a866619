from typing import Optional

from reticle.base.record import key
from reticle.base.schema import brief, refuse
from reticle.model.event import Event
from reticle.model.evidence import Evidence
from reticle.model.trace import Mail
from reticle.model.verdict import NO, Finding
from reticle.verdict.claims.bases import TracePredicate, tally
from reticle.verdict.claims.logic import negated
from reticle.verdict.facts import server_work


class MailPredicate(TracePredicate):
    """[The app's server](server.md#claims) handed over such a mail. `contains` searches its subject and text."""

    kind = "mail"

    to: Optional[str] = key(default=None, may_be_blank=False)
    contains: Optional[str] = key(default=None, may_be_blank=False)
    count: Optional[int] = None

    def validate(self, where: str) -> None:
        if self.absent and self.count:
            raise refuse(f'{where} has both "absent" and a "count". Keep one.')

    @property
    def is_negative(self) -> bool:
        return self.absent or self.count == 0

    def expects_fault(self, fault: Event, affirmed: bool) -> bool:
        return isinstance(fault, Mail) and affirmed == self.is_negative and self._is_about(fault)

    def check(self, evidence: Evidence) -> Finding:
        mails = [work for work in self.work_in(evidence) if isinstance(work, Mail)]
        sent = [mail for mail in mails if self._is_about(mail) and not mail.error]
        what = (
            "mail" + (f" to {self.to}" if self.to else "") + (f" with {brief(self.contains)}" if self.contains else "")
        )
        found = tally(what, None if self.absent else self.count, len(sent), self.why_unseen(evidence))
        if found.truth == NO and mails and not sent and not self.is_negative:
            found = found._replace(fact=f"{found.fact}; {server_work.describe(mails[-1])}")
        found = found._replace(subjects=tuple((sent or mails)[-1:]))
        return negated(found) if self.absent else found

    def _is_about(self, mail: Mail) -> bool:
        addresses = [address.lower().rpartition("<")[2].rstrip("> ") for address in mail.to]
        wanted = (self.to or "").lower()
        is_to = not wanted or any(
            address == wanted or (wanted[0] == "@" and address.endswith(wanted)) for address in addresses
        )
        words = " ".join((self.contains or "").split())
        return is_to and words in " ".join(f"{mail.subject} {mail.text}".split())
