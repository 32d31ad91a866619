"""What a dev server shows while the app does not compile."""

from typing import NamedTuple, Optional


class BuildError(NamedTuple):
    message: str
    source: Optional[str] = None  # `file:line`, or the file alone.
    wording: str = ""  # All that the overlay says of it, apart from the lines of source that it quotes.

    @property
    def fact(self) -> str:
        return f"the app does not compile: {self.message}"

    def describe(self) -> str:
        return f"{self.fact} ({self.source})" if self.source else self.fact
