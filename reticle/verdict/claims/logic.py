"""Three-valued logic: how the findings for the parts of a claim combine."""

from typing import Optional, Sequence

from reticle.model.verdict import NO, UNKNOWN, YES, Finding


def truth_of(holds: bool) -> str:
    return YES if holds else NO


def negated(finding: Finding) -> Finding:
    return finding._replace(truth={YES: NO, NO: YES}.get(finding.truth, UNKNOWN))


def all_of(findings: Sequence[Finding]) -> Finding:
    return _deciding(findings, NO) or _deciding(findings, UNKNOWN) or _together(findings, YES)


def any_of(findings: Sequence[Finding]) -> Finding:
    return _deciding(findings, YES) or _deciding(findings, UNKNOWN) or _together(findings, NO)


def _deciding(findings: Sequence[Finding], truth: str) -> Optional[Finding]:
    """Return the part that settles the whole by itself.

    One that is new, lasting, certain and has a line to fix is preferred.
    """
    parts = [finding for finding in findings if finding.truth == truth]
    if not parts:
        return None
    best = max(
        parts,
        key=lambda part: (truth != YES or part.fresh is not False, not part.fleeting, part.certain, bool(part.stack)),
    )
    # An unknown part leaves the whole open for as long as another part may still settle it.
    return best._replace(certain=False) if truth == UNKNOWN and len(findings) > 1 else best


def _together(findings: Sequence[Finding], truth: str) -> Finding:
    said = [finding.fresh for finding in findings if finding.fresh is not None]
    notable = [finding for finding in findings if finding.fact and not finding.is_routine]
    told = notable if notable and truth == YES else findings
    return Finding(
        truth,
        "; ".join(finding.fact for finding in told if finding.fact),
        certain=all(finding.certain for finding in findings),
        fresh=any(said) if said else None,
        fleeting=any(finding.fleeting for finding in findings),
        stack=next((finding.stack for finding in findings if finding.stack), ()),
        notes=tuple(note for finding in findings for note in finding.notes),
        subjects=tuple(subject for finding in findings for subject in finding.subjects),
    )
