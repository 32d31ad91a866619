from fnmatch import fnmatchcase
from typing import Optional

from reticle.base.record import key
from reticle.base.schema import brief
from reticle.model.event import CURSORS_PER_MS, Download
from reticle.model.evidence import Evidence
from reticle.model.network.body import comparable
from reticle.model.network.request import Request
from reticle.model.verdict import NO, UNKNOWN, YES, Finding
from reticle.verdict.claims.bases import EventPredicate
from reticle.verdict.facts import writes

_LAG_MS = 300  # The browser may tell of a download before the page has told of the answer that it holds.


class DownloadPredicate(EventPredicate):
    """A file was downloaded whole. `name` is all of its name, with `*` for any text; `contains` searches its text."""

    kind = "download"

    name: Optional[str] = key(default=None, may_be_blank=False)
    contains: Optional[str] = key(default=None, may_be_blank=False)

    def text_sought_in(self, download: Download) -> Optional[str]:
        return self.contains if self._is_named(download) else None

    def check(self, evidence: Evidence) -> Finding:
        downloads = evidence.window(evidence.of(Download), self.since)
        findings = [self._unless_an_error(download, evidence) for download in downloads if self._is_named(download)]
        if findings:
            return min(findings, key=lambda finding: (YES, UNKNOWN, NO).index(finding.truth))
        doubt = self.dropped(Download.kind, evidence)
        if doubt:
            return Finding(UNKNOWN, doubt)
        others = f"; there was {brief(downloads[-1].name)}" if downloads else ""
        return Finding(NO, f"no download{f' of {brief(self.name)}' if self.name else ''}{others}", by_absence=True)

    def _is_named(self, download: Download) -> bool:
        pattern = comparable(self.name or "*").replace("[", "[[]").replace("?", "[?]")
        names = [download.name, download.saved_as, *([] if download.was_answered else [download.plain_name])]
        return any(fnmatchcase(comparable(name), pattern) for name in names if name) or not self.name

    def _unless_an_error(self, download: Download, evidence: Evidence) -> Finding:
        """Return the finding for a download, or an unknown if the file may hold a server's error."""
        finding, source = self._of(download), self._source_of(download, evidence)
        if finding.truth != YES or source is None or evidence.site.ignores(source):
            return finding
        if not (source.went_wrong or source.answer.is_error or writes.is_refused(source)):
            return finding
        error_text = source.received.text if source.received else ""
        if not download.url.startswith("http") and self.contains and self.contains not in error_text:
            return finding
        fact = f"{finding.fact}, but {writes.describe(source, evidence.site)}, so it may hold that error"
        return Finding(UNKNOWN, f'{fact}; claim what it must have with "contains"', certain=True, subjects=(source,))

    def _source_of(self, download: Download, evidence: Evidence) -> Optional[Request]:
        """Return the request that a file came from. For a file that a script made, that is its last call."""
        window = evidence.window(evidence.requests, self.since)
        calls = [request for request in window if not (request.is_resource or request.repeat)]
        known_by = download.cursor + _LAG_MS * CURSORS_PER_MS
        if download.url.startswith("http"):
            sources = [call for call in calls if call.url == download.url]
        else:
            sources = [call for call in calls if call.action == download.action and 0 < (call.ended or 0) < known_by]
        return max(sources, key=lambda request: request.ended or 0, default=None)

    def _of(self, download: Download) -> Finding:
        name, content = brief(download.name), download.content
        if not download.state:
            return Finding(UNKNOWN, f"the download of {name} has not ended")
        if download.state != "complete":
            return Finding(NO, f"the download of {name} failed", by_absence=True)
        if self.contains is None:
            return Finding(YES, f"{name} was downloaded", certain=True, fresh=True)
        if content is None or self.contains not in content.found:
            return Finding(UNKNOWN, f"{name} was downloaded, and could not be read")
        if content.found[self.contains]:
            return Finding(YES, f"{name} was downloaded with {brief(self.contains)}", certain=True, fresh=True)
        lacks = f"{name} was downloaded without {brief(self.contains)}"
        if content.cut:
            return Finding(UNKNOWN, f"{lacks} in its first {Download.MAX_MB} MB, and no more is read")
        if content.is_binary:
            return Finding(UNKNOWN, f"{lacks} in plain text, but it is binary or not UTF-8")
        return Finding(NO, f"{lacks}; it begins {brief(content.start, 120)}", by_absence=True)
