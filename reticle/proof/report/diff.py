"""The change, line by line, marked with what ran."""

import os
from typing import Callable, Iterator, List, Mapping, Sequence

from reticle.backend.coverage import git, tally
from reticle.base.schema import shortened
from reticle.proof.report.page import BAD, DOUBTFUL, GOOD, Badge, DiffLine, FileDiff
from reticle.redact import Redactor
from reticle.settings import Settings

MAX_LINES = 3000
_CONTEXT = 2
_LINE_CHARACTERS = 300
_MARKS = {tally.RAN: "proved", tally.MISSED: "unproved", tally.UNMEASURED: "unmeasured"}


def marked(files: Sequence[str], diff: git.Diff, states: tally.States, settings: Settings, word: str) -> List[FileDiff]:
    """Return the files, those with a line that is not proved first. `word` is for a line that is."""
    redactor = Redactor()
    for secret in settings.secrets.values():
        redactor.learn(secret)
    found, room = [], MAX_LINES
    for file in sorted(files, key=lambda file: tally.MISSED not in states.get(file, {}).values()):
        lines = list(_lines_of(file, diff, states.get(file, {}), settings.project, redactor.text)) if room else []
        cut = [DiffLine(None, "… the report has no room for more", "gap")] if not room or len(lines) > room else []
        counts = list(states.get(file, {}).values())
        kinds = [
            (tally.MISSED, f"not {word}", BAD),
            (tally.UNMEASURED, "unmeasured", DOUBTFUL),
            (tally.RAN, word, GOOD),
        ]
        badges = [Badge(f"{counts.count(state)} {words}", tone) for state, words, tone in kinds if state in counts]
        found.append(FileDiff(file, [*lines[:room], *cut], badges))
        room = max(0, room - len(lines))
    return found


def _lines_of(
    file: str, diff: git.Diff, states: Mapping[int, str], project: str, mask: Callable[[str], str]
) -> Iterator[DiffLine]:
    data = tally.read(project, file) if os.path.isfile(os.path.join(project, file)) else b""
    texts = [line.decode("utf-8-sig", "replace") for line in data.splitlines()]
    added = diff.changes.get(file, set())
    added, removed = set(range(1, len(texts) + 1)) if added is None else added, diff.removed.get(file, {})
    shown = {line + offset for line in (*added, *removed) for offset in range(-_CONTEXT, _CONTEXT + 1)}
    last = 0
    for number in sorted(shown & set(range(1, len(texts) + 2))):
        if last and number > last + 1:
            yield DiffLine(None, "⋯", "gap")
        for text in removed.get(number, ()):
            yield DiffLine(None, shortened(mask(text), _LINE_CHARACTERS), "removed")
        if number <= len(texts):
            mark = _MARKS.get(states.get(number, ""), "added" if number in added else "")
            yield DiffLine(number, shortened(mask(texts[number - 1]), _LINE_CHARACTERS), mark)
        last = number
