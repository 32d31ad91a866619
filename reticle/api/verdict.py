"""A verdict, as a Python program sees it."""

import json
from typing import Any, Dict, List, Mapping, Optional

from reticle.api.claim import Claim
from reticle.base.terminal import printable, printable_lines


class Verdict:
    """True only if `verified` is "yes". `reply` is all that the tool said, and the rest is safe to print."""

    def __init__(self, reply: Mapping[str, Any]) -> None:
        self.verified: str = reply["verified"]
        self.because: str = printable_lines(reply["because"])
        self.source: Optional[str] = printable(reply["source"]) if reply.get("source") else None
        self.notes: List[str] = [printable_lines(note) for note in reply.get("notes", ())]
        self.wrote: Optional[Dict[str, Dict[str, int]]] = reply.get("wrote")
        self.if_intended: Optional[Claim] = Claim(reply["ifIntended"]) if "ifIntended" in reply else None
        self.since: Optional[int] = reply.get("since")
        self.reply: Dict[str, Any] = dict(reply)

    def __bool__(self) -> bool:
        return self.verified == "yes"

    def __repr__(self) -> str:
        return f"<Verdict {self._headline()}>"

    def __str__(self) -> str:
        more = {
            name: self.reply[name]
            for name in ("step", "wrote", "ifIntended", "evidence", "candidates", "late")
            if name in self.reply
        }
        details = [f"{name}: {printable(json.dumps(value, ensure_ascii=False))}" for name, value in more.items()]
        return "\n".join([self._headline(), *details, *(f"note: {note}" for note in self.notes)])

    def _headline(self) -> str:
        return f"{self.verified}{f' at {self.source}' if self.source else ''}: {self.because}"
