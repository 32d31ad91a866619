"""A function for each kind of predicate, which returns a claim. The tools check their values when they are used."""

from typing import TYPE_CHECKING, Any, Mapping, Optional, Union

from reticle.api.arguments import camel_cased, split_target
from reticle.api.claim import Claim

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from reticle.api import keywords as kw


def _claim(kind: str, keywords: Mapping[str, Any], **leading: Any) -> Claim:
    given = {name: value for name, value in leading.items() if value is not None}
    return Claim({"kind": kind, **camel_cased({**given, **keywords})})


def a11y(**keywords: "Unpack[kw.A11y]") -> Claim:
    """axe-core finds no violation of this `impact` (by default serious) or worse."""
    return _claim("a11y", keywords)


def animation(name: Optional[str] = None, **keywords: "Unpack[kw.Animation]") -> Claim:
    """Such an animation or transition has run."""
    return _claim("animation", keywords, name=name)


def console(contains: Optional[str] = None, **keywords: "Unpack[kw.Line]") -> Claim:
    """Such a line was logged. Uncaught errors and rejections count as `error`."""
    return _claim("console", keywords, contains=contains)


def db(table: Optional[str] = None, **keywords: "Unpack[kw.Db]") -> Claim:
    """The app's server ran such statements."""
    return _claim("db", keywords, table=table)


def download(name: Optional[str] = None, **keywords: "Unpack[kw.Download]") -> Claim:
    """Such a file was downloaded."""
    return _claim("download", keywords, name=name)


def element(**keywords: "Unpack[kw.Element]") -> Claim:
    """The element that the keywords name is in this `state`, by default visible."""
    return _claim("element", keywords)


def layout(**keywords: "Unpack[kw.Layout]") -> Claim:
    """Nothing scrolls sideways, is cut off, is covered or is broken."""
    return _claim("layout", keywords)


def mail(to: Optional[str] = None, **keywords: "Unpack[kw.Mail]") -> Claim:
    """The app's server handed over such a mail."""
    return _claim("mail", keywords, to=to)


def message(contains: Optional[str] = None, **keywords: "Unpack[kw.Message]") -> Claim:
    """Such a message passed on a WebSocket or an event stream."""
    return _claim("message", keywords, contains=contains)


def net(url_contains: Optional[str] = None, **keywords: "Unpack[kw.Net]") -> Claim:
    """Such a request was made."""
    return _claim("net", keywords, url_contains=url_contains)


def perf(**keywords: "Unpack[kw.Perf]") -> Claim:
    """Layout shift, the longest task and React's commits stayed within these limits."""
    return _claim("perf", keywords)


def persists(predicate: Claim, **keywords: "Unpack[kw.Persists]") -> Claim:
    """The claim also holds on a fresh load of the page, or of `url`."""
    return _claim("persists", keywords, predicate=predicate)


def route(pathname: Optional[str] = None, **keywords: "Unpack[kw.Route]") -> Claim:
    """The page's address has this path."""
    return _claim("route", keywords, pathname=pathname)


def server(contains: Optional[str] = None, **keywords: "Unpack[kw.Line]") -> Claim:
    """The app's server logged such a line."""
    return _claim("server", keywords, contains=contains)


def settled(quiet_ms: Optional[int] = None, **keywords: "Unpack[kw.Predicate]") -> Claim:
    """Own work has ended, and the page has not changed for this long."""
    return _claim("settled", keywords, quiet_ms=quiet_ms)


def signal(name: Optional[str] = None, **keywords: "Unpack[kw.Signal]") -> Claim:
    """The app sent such a signal."""
    return _claim("signal", keywords, name=name)


def state(path: Optional[str] = None, **keywords: "Unpack[kw.State]") -> Claim:
    """A store has a value at this path. `equals=None` claims that it is null."""
    return _claim("state", keywords, path=path)


def storage(key: str, **keywords: "Unpack[kw.Storage]") -> Claim:
    """This key is set, by default in local storage."""
    return _claim("storage", keywords, key=key)


def style(property: str, equals: Any, **keywords: "Unpack[kw.Style]") -> Claim:
    """All that the keywords name has this computed value."""
    query, rest = split_target(keywords)
    return _claim("style", rest, query=query, property=property, equals=equals)


def text(contains: "Union[str, kw.FromData]", **keywords: "Unpack[kw.Text]") -> Claim:
    """These words show."""
    return _claim("text", keywords, contains=contains)


def title(contains: str, **keywords: "Unpack[kw.Predicate]") -> Claim:
    """The document's title has these words."""
    return _claim("title", keywords, contains=contains)
