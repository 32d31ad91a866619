"""Masks a server's output on its way to the disk, however it is coloured and however it is cut into writes."""

import re
from typing import Dict, Hashable, Mapping

from reticle.backend.logs.lines import without_colours
from reticle.redact import Redactor
from reticle.settings import SECRET_PREFIX

_MOST_CONTEXT = 8192
# Up to the last line that begins something new: one that is not blank, indented, or a row of a PEM key.
_BEFORE_LAST_BLOCK = re.compile(r".*\n(?=\S)(?![\w+/=]+\n)", re.DOTALL)


class Masker:
    def __init__(self, environment: Mapping[str, str]) -> None:
        self._redactor = Redactor()
        self._blocks: Dict[Hashable, str] = {}  # Each stream's last, as a secret's key may be in an earlier write.
        for name, value in environment.items():
            if name.startswith(SECRET_PREFIX):
                self._redactor.learn(value)

    def mask(self, lines: str, stream: Hashable) -> str:
        """Return a stream's next whole lines, with no colours and no secrets."""
        earlier = self._blocks.get(stream, "")
        text = earlier + without_colours(lines)
        before = _BEFORE_LAST_BLOCK.match(text)
        self._blocks[stream] = text[before.end() if before else 0 :][-_MOST_CONTEXT:]
        masked = self._redactor.for_keeping(text, len(earlier))
        return masked if masked.endswith("\n") else masked + "\n"  # A key's mask takes its line ends with it.
