"""Something that is broken in how a page looks, or in how it can be used."""

from typing import NamedTuple, Optional

from reticle.base.record import Record, internal
from reticle.model.screen.element import Element

IMPACTS = ("minor", "moderate", "serious", "critical")


class Flaw(Record):
    rule: str
    problem: str
    tag: str  # Its element, as a developer would write it.
    impact: Optional[str] = None  # axe-core's.
    element: Element = internal(default=Element(role="", name=""))

    def describe(self) -> str:
        is_named = self.element.name or self.element.testid
        return f"{self.element.describe() if is_named else f'{self.tag} ({self.element.ref})'} {self.problem}"

    @property
    def signature(self) -> "Signature":
        """It stays the same when the element is rendered anew."""
        return Signature(self.rule, self.element.role, self.element.testid, self.tag.split(" ")[0], self.element.name)


class Signature(NamedTuple):
    rule: str
    role: str
    testid: str
    tag: str
    name: str
