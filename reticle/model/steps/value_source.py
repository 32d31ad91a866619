"""A value in the app's own data that a claim holds the screen against."""

from typing import Any, NamedTuple, Optional

from reticle.base.record import Record, key
from reticle.base.schema import refuse
from reticle.compat import arguments


class ValueSource(Record):
    """Where the value is: in a store, in the last response from a URL, or the number of messages from one."""

    store: Optional[str] = None
    url_contains: Optional[str] = key(
        default=None, name="urlContains", aliases=arguments.URL_CONTAINS, may_be_blank=False
    )
    messages: Optional[str] = key(default=None, empty_counts=True)
    path: str = ""

    def validate(self, where: str) -> None:
        if self.messages == "" and (self.store or self.url_contains or self.path):  # Alone, it means from any URL.
            self.messages = None
        places = [place for place in (self.store, self.url_contains, self.messages) if place is not None]
        if len(places) > 1 or not (places or self.path) or (self.messages is not None and self.path):
            raise refuse(f"{where} must be {{store, path}}, {{urlContains, path}} or {{messages}}.")


class ResolvedValue(NamedTuple):
    name: str  # Such as "cart.total".
    value: Any = None
    length: Optional[int] = None  # Of a list, which may have been cut.
    doubt: str = ""  # Why there is no value.
