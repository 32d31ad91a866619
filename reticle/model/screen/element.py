"""What the probe says of an element."""

from typing import Dict, Iterable, Optional, Sequence

from reticle.base.record import Record
from reticle.base.schema import brief


class Element(Record):
    ref: str = ""
    role: str
    name: str
    text: str = ""
    value: str = ""
    testid: str = ""
    states: Sequence[str] = ()
    place: str = ""  # Its row or section, or what cuts it off.
    attrs: Optional[Dict[str, Optional[str]]] = None  # Those that were asked for.

    def describe(self, with_ref: bool = True) -> str:
        words = [self.role]
        if self.name or self.text:
            words.append(brief(self.name or self.text, 60))
        if self.testid:
            words.append(f"testid={brief(self.testid)}")
        if self.value:
            words.append(f"= {brief(self.value, 60)}")
        marks = [*([self.ref] if with_ref and self.ref else []), *self.states]
        if marks:
            words.append(f"({', '.join(marks)})")
        return " ".join([*words, self.place]).rstrip()


def describe_all(elements: Iterable[Element], with_refs: bool = True) -> str:
    return ", ".join(element.describe(with_refs) for element in elements)
