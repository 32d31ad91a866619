"""Says where a change stands: in a line, for an agent that would stop, and as Markdown for a pull request."""

import re
from typing import Callable, List, Mapping, Optional, Sequence

from reticle.backend.coverage import tally
from reticle.base.schema import shortened
from reticle.base.terminal import printable
from reticle.model.verdict import UNKNOWN
from reticle.proof.standing import FAILING, FIXED, PROVED, STALE, ClaimStatus, Proof

TITLES = {
    PROVED: "Proved",
    FIXED: "Fixed",
    FAILING: "Failing",
    STALE: "Stale",
    UNKNOWN: "Unknown",
    "unproved": "Not proved",
}
_DONE = {"insert": "inserted into", "update": "updated in", "delete": "deleted from"}
_MARKDOWN = re.compile(r"[\\`*_\[\]<>|~&$]")
_MENTION = re.compile(r"(@(?=\w)|#(?=\d))")
_MAX_CLAIMS, _MAX_PLACES, _MAX_FOR_THE_GATE = 15, 8, 3


def counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count} {noun}s"


def rows(wrote: Optional[Mapping[str, Mapping[str, int]]]) -> List[str]:
    """Return what an action committed, a phrase for each table and operation."""
    tables = (wrote or {}).items()
    return [f"{counted(count, 'row')} {_DONE[op]} {table}" for table, counts in tables for op, count in counts.items()]


def count_lines(proof: Proof, state: str) -> int:
    return sum(list(lines.values()).count(state) for lines in proof.states.values())


def summary(proof: Proof) -> str:
    if not proof.files and not proof.claims:
        return "No code of the app has changed."
    states = [state for state in TITLES if proof.claims_that_are(state)]
    claims = ", ".join(f"{len(proof.claims_that_are(state))} {state}" for state in states) or "none"
    lines = {"proved": tally.RAN, "not proved": tally.MISSED, "unmeasured": tally.UNMEASURED}
    told = ", ".join(
        f"{count_lines(proof, state)} {word}" for word, state in lines.items() if count_lines(proof, state)
    )
    return f"Claims: {claims}. Changed lines: {told or 'none'}."


def gaps(proof: Proof, place: Callable[[str], str] = str) -> List[str]:
    """Return what keeps the code from being proved, its claims aside."""
    found = []
    if proof.lines.missed:
        found.append(f"No yes has followed a run of {_places(proof.lines.missed, place)}.")
    if proof.awaiting_a_yes:
        found.append(f"No yes has followed the last edit to {_places(proof.awaiting_a_yes, place)}.")
    if proof.unrendered:
        found.append(f"No yes has been on a page that rendered {_places(proof.unrendered, place)}.")
    return found


def _places(places: Sequence[str], place: Callable[[str], str]) -> str:
    more = f" and {len(places) - _MAX_PLACES} more" if len(places) > _MAX_PLACES else ""
    return ", ".join(map(place, places[:_MAX_PLACES])) + more


def for_the_gate(proof: Proof) -> str:
    unmet = proof.claims_that_are(FAILING, UNKNOWN)[-_MAX_FOR_THE_GATE:]
    claims = [
        f"{TITLES[claim.state]}: {shortened(claim.entry.says, 200)} ({shortened(claim.entry.because, 200)})"
        for claim in unmet
    ]
    advice = (
        "Use the app so that this code runs, and claim what must follow: call the tool reticle_act_and_wait, or in a "
        "shell `reticle call act_and_wait`. `reticle proof` shows what is left. If it cannot be proved, tell the user "
        "what is unproved, and why."
    )
    return "\n".join(map(printable, ["reticle: this change is not proved yet.", *claims, *gaps(proof), advice]))


def as_markdown(proof: Proof) -> str:
    unmet = [_item(claim) for claim in proof.claims_that_are(FAILING, UNKNOWN)]
    stale = [_item(claim) for claim in proof.claims_that_are(STALE)]
    unmeasured = proof.lines.unmeasured
    sections = {
        "Not proved": [*_capped(unmet), *gaps(proof, _code)],
        "Not measured": [f"Whether these ran is not known: {_places(unmeasured, _code)}."] if unmeasured else [],
        "Proved": _capped([_item(claim) for state in (FIXED, PROVED) for claim in proof.claims_that_are(state)]),
        "Stale": _capped(stale),
    }
    lines = [
        f"### reticle: {TITLES[proof.status].lower()}",
        "",
        f"The change since `{proof.base.id[:7]}`. {summary(proof)}",
    ]
    for title, items in sections.items():
        if items:
            lines += ["", f"**{title}**", "", *(f"- {item}" for item in items)]
    return "\n".join(lines)


def _capped(items: List[str]) -> List[str]:
    return items[:_MAX_CLAIMS] + ([f"And {len(items) - _MAX_CLAIMS} more."] if len(items) > _MAX_CLAIMS else [])


def _item(claim: ClaimStatus) -> str:
    entry = claim.entry
    parts = [f"**{TITLES[claim.state]}** on {_code(entry.page)}:", _text(entry.says)]
    if claim.state in (FAILING, UNKNOWN):
        parts.append(
            f"But {_text(shortened(entry.because, 300))}" + (f", at {_code(entry.source)}." if entry.source else ".")
        )
    elif claim.state == STALE:
        parts.append("Its code has been edited since.")
    elif claim.was:
        parts.append(f"Before the edit, {_text(shortened(claim.was.because, 200))}.")
    if claim.state in (PROVED, FIXED):
        if entry.wrote:
            parts.append(f"Committed: {_text(', '.join(rows(entry.wrote)))}.")
        if entry.caveats:
            parts.append(f"({_text('; '.join(entry.caveats))})")
    return " ".join(parts)


def _text(text: str) -> str:
    """Return the text so that Markdown shows it as it is, and it mentions no user and no issue."""
    return _MENTION.sub(r"\1&#8288;", _MARKDOWN.sub(r"\\\g<0>", printable(text)))


def _code(text: str) -> str:
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    padding = " " if len(fence) > 1 else ""
    return f"{fence}{padding}{printable(text)}{padding}{fence}"
