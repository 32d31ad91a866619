"""One event for each download, though a browser may speak of it three times; and the search of its text.

That text is not kept. The event holds which texts were found, and the file is read again for a claim about another.
"""

import re
from typing import Iterable, Optional

from reticle.browser.channel import DownloadNews
from reticle.model.event import Download
from reticle.model.network.body import Body, FileSearch, comparable
from reticle.page.evidence.journal import Journal
from reticle.redact import Redactor, excerpt

_NUMBERED = re.compile(r" ?\(\d+\)(?=(\.\w+)*$)")  # What a browser adds to a name that it has saved before.
_QUOTED_CHARACTERS = 200
_MASKED_CHARACTERS = 2**16  # More than is quoted, as a secret may be known only by its end.


def merge(news: DownloadNews, journal: Journal) -> Optional[Download]:
    """Add it to what is known of its download. Return an event if that is a new one."""
    open_ = [download for download in journal.events_of(Download, 0) if not download.state and download.url == news.url]
    if news.phase == "ended":
        if open_:
            ended = next((download for download in open_ if download.has_begun), open_[0])
            ended.state, ended.path = news.state, news.path
        return None
    # Its response and its beginning are each told once, in either order.
    half_told = [
        download for download in open_ if not (download.has_begun if news.phase == "began" else download.was_answered)
    ]
    download = half_told[0] if half_told else Download(name=news.name, url=news.url)
    if news.phase == "began":
        download.has_begun, download.saved_as = True, news.name
        download.plain_name = _NUMBERED.sub("", news.name)
    else:
        download.was_answered, download.name = True, news.name
    return None if half_told else download


def search(file: Body, sought: Iterable[str], redactor: Redactor) -> FileSearch:
    """Return which of the texts a file holds. The result keeps nothing of the file but an excerpt."""
    text, start = comparable(file.text), file.text[:_MASKED_CHARACTERS]
    redactor.notice(start)
    return FileSearch(
        found={words: comparable(words) in text for words in sought},
        start=excerpt(start, _QUOTED_CHARACTERS),
        cut=file.cut,
        is_binary="\0" in text or "\ufffd" in text,
    )
