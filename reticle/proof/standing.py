"""Where a change stands, going by the history. It starts no browser, and needs no daemon."""

import contextlib
import re
from typing import Dict, List, NamedTuple, Optional, Sequence, Set, Tuple

from reticle.backend.coverage import app_files, git, tally
from reticle.backend.coverage.code_lines import MARKUP
from reticle.base.schema import Json
from reticle.model.coverage import Coverage, Version
from reticle.model.trace import MAX_TEMPLATES
from reticle.model.verdict import NO, UNKNOWN, YES
from reticle.proof.edits import ProjectFiles
from reticle.proof.history import Entry, History, Measuring
from reticle.settings import Settings

PROVED, FIXED, FAILING, STALE, UNPROVED = "proved", "fixed", "failing", "stale", "unproved"
_MAX_VERSIONS = 30  # Of one file. Those before are forgotten.
_NO_CODE = re.compile(r"\s*(?:$|#|//|/\*|\*|<!--|\{#)")


class ClaimStatus(NamedTuple):
    entry: Entry
    state: str
    was: Optional[Entry] = None  # The no that it fixed.


class Proof(NamedTuple):
    base: git.Commit
    diff: git.Diff
    claims: List[ClaimStatus]
    states: tally.States  # Of each changed line. One that "ran" is proved.
    files: List[str]  # The app's that have changed.
    awaiting_a_yes: List[str]  # Those with unmeasured edits that no yes has followed.
    unrendered: List[str]  # Templates of which a yes has followed the edit, but none on a page that used them.

    @property
    def lines(self) -> Coverage:
        return tally.as_coverage(self.states)

    def claims_that_are(self, *states: str) -> List[ClaimStatus]:
        return [claim for claim in self.claims if claim.state in states]

    @property
    def status(self) -> str:
        if self.claims_that_are(FAILING):
            return FAILING
        has_gaps = self.lines.missed or self.awaiting_a_yes or self.unrendered
        return UNPROVED if self.claims_that_are(UNKNOWN) or has_gaps else PROVED

    def to_json(self) -> Json:
        lines, awaiting = self.lines, sorted([*self.awaiting_a_yes, *self.unrendered])
        return {
            "status": self.status,
            "claims": [_claim_as_json(claim) for claim in self.claims],
            "lines": {"proved": lines.ran, "unproved": lines.missed, "unmeasured": lines.unmeasured},
            **({"awaitingYes": awaiting} if awaiting else {}),
        }


def _claim_as_json(claim: ClaimStatus) -> Json:
    entry = claim.entry
    why = {"because": entry.because, "source": entry.source} if claim.state in (FAILING, UNKNOWN) else {}
    told = {"says": entry.says, "state": claim.state, "wrote": entry.wrote, **why}
    return {name: value for name, value in told.items() if value is not None}


def proof_of(settings: Settings, revision: str, history: History) -> Proof:
    base = git.base_of(revision, settings)
    diff = git.diff_since(base, settings)
    entries = history.entries()
    code = ProjectFiles(settings.project, history)
    states = tally.line_states(settings, diff.changes, _measured(entries, diff, code, history))
    _add_lines_that_do_not_run(states, diff, settings)
    thinned = [file for file in diff.removed if _lost_code(file, diff, states, settings)]
    unmeasured = sorted({*thinned, *(file for file in states if tally.UNMEASURED in states[file].values())})
    files = sorted({*thinned, *(file for file in states if states[file])})
    last_yes = max((entry.at for entry in entries if entry.verified == YES), default=0)
    claims = _claims([entry for entry in entries if entry.at >= base.time], code, files, unmeasured)
    awaiting = [file for file in unmeasured if code.edited_at(file) > last_yes]
    unrendered = [file for file in unmeasured if _is_unrendered(file, entries, code)]
    return Proof(base, diff, claims, states, files, awaiting, unrendered)


def _measured(entries: Sequence[Entry], diff: git.Diff, code: ProjectFiles, history: History) -> tally.Measured:
    """Return each changed file's versions, in which a line counts as run only if that proved it."""
    is_measured = bool(entries) and entries[-1].is_measured
    measuring = Measuring.load(history.fact(Measuring.__name__) or {}) if is_measured else Measuring()
    wanted: Dict[str, Tuple[Set[int], Set[int]]] = {
        source: (set(), set()) for source, file in code.files.items() if file in diff.changes
    }
    last_yes = max((entry.id for entry in entries if entry.verified == YES), default=0)
    for entry in entries:
        for source in wanted.keys() & entry.ran.keys():
            (proved, unseen), ran = wanted[source], entry.ran[source]
            proved.update(ran.lines if entry.verified == YES else (), ran.at_startup if entry.id <= last_yes else ())
            unseen.update(ran.unseen)
    by_file: Dict[str, List[str]] = {}
    for source in wanted:
        by_file.setdefault(code.files[source], []).append(source)
    versions: Dict[str, List[Version]] = {
        file: [code.source(source).version(*wanted[source]) for source in sources[-_MAX_VERSIONS:]]
        for file, sources in by_file.items()
    }
    return tally.Measured(versions, measuring.python, measuring.scripts, set(measuring.imported_lazily))


def _add_lines_that_do_not_run(states: tally.States, diff: git.Diff, settings: Settings) -> None:
    """Add the changed lines of markup and styles as unmeasured, as none can be seen to run."""
    for file, changed in diff.changes.items():
        is_template = file in states and file.endswith(MARKUP)
        if is_template or app_files.is_style_or_schema(file, settings.coverage_ignore):
            with contextlib.suppress(OSError):
                lines = tally.read(settings.project, file).decode("utf-8", "replace").split("\n")
                written = [number for number, line in enumerate(lines, 1) if line.strip()]
                unmeasured = [number for number in written if changed is None or number in changed]
                states[file] = {**dict.fromkeys(unmeasured, tally.UNMEASURED), **states.get(file, {})}


def _is_unrendered(file: str, entries: Sequence[Entry], code: ProjectFiles) -> bool:
    """Return whether the yeses since a template's edit were all on pages that are known not to have used it."""
    proofs = [entry for entry in entries if entry.verified == YES and entry.at >= code.edited_at(file)]
    rendered = {template for entry in proofs for template in entry.templates}
    may_be_cut = any(len(entry.templates) >= MAX_TEMPLATES for entry in proofs)
    if not rendered or file in rendered or may_be_cut or not code.exists(file):
        return False
    # Django and Jinja report parents and includes too. Express reports only the view, so a partial is never seen.
    reports_all = any(code.files.get(source, "").endswith(".py") for entry in proofs for source in entry.ran)
    is_in_templates = file.endswith(MARKUP) and "templates" in file.split("/")
    return (reports_all and is_in_templates) or any(file in entry.templates for entry in entries)


def _lost_code(file: str, diff: git.Diff, states: tally.States, settings: Settings) -> bool:
    """Return whether code was taken out of a file, with no line in its place that could prove that."""
    ignored = settings.coverage_ignore
    if not (app_files.is_code(settings.project, file, ignored) or app_files.is_style_or_schema(file, ignored)):
        return False
    in_its_place = states.get(file, {})
    return any(
        not all(map(_NO_CODE.match, texts)) and in_its_place.keys().isdisjoint(range(line, line + len(texts) + 1))
        for line, texts in diff.removed[file].items()
    )


def _claims(
    entries: Sequence[Entry], code: ProjectFiles, files: Sequence[str], unmeasured: Sequence[str]
) -> List[ClaimStatus]:
    """Return the last verdict of each claim, less those that were given up for another about the same action."""
    last: Dict[Tuple[str, str], Entry] = {}
    last_no: Dict[Tuple[str, str], Entry] = {}
    for entry in entries:
        last.pop((entry.action, entry.claim), None)
        last[entry.action, entry.claim] = entry
        if entry.verified == NO:
            last_no[entry.action, entry.claim] = entry
    last_yes = {entry.action: entry.id for entry in entries if entry.verified == YES}
    # A server's file that is not measured may have run for any verdict, so an edit to it makes them all stale.
    unseen = [file for file in unmeasured if file.endswith((".py", *app_files.OTHER_LANGUAGES))]
    claims = []
    for key, entry in last.items():
        if entry.verified != YES and last_yes.get(entry.action, 0) > entry.id:
            continue
        suspects = unseen if entry.ran else files
        was = last_no.get(key)
        if code.has_edited(entry) or any(code.edited_at(file) > entry.at for file in suspects):
            claims.append(ClaimStatus(entry, STALE))
        elif entry.verified == YES and was and _was_edited_between(was, entry, code, files):
            claims.append(ClaimStatus(entry, FIXED, was))
        else:
            claims.append(ClaimStatus(entry, {YES: PROVED, NO: FAILING}.get(entry.verified, UNKNOWN)))
    return claims


def _was_edited_between(earlier: Entry, later: Entry, code: ProjectFiles, files: Sequence[str]) -> bool:
    ran_then = {code.files.get(source) for source in earlier.ran}
    has_new_version = any(source not in earlier.ran and code.files.get(source) in ran_then for source in later.ran)
    suspects = {*files, *later.templates, *filter(None, ran_then)}
    is_edited = any(earlier.at < code.edited_at(file) < later.at for file in suspects)
    return is_edited or (has_new_version and any(code.edited_at(file) > earlier.at for file in suspects))
