"""What a write is for, as far as its address and its body say."""

import re
from typing import List, Optional, Set
from urllib.parse import unquote, urlsplit

from reticle.model.request import Request
from reticle.redact import raw
from reticle.verdict.writes.calls import calls_of, procedures_of
from reticle.verdict.writes.payloads import operations_of

# Wherever it stands in a path, each of these words means that the write stores nothing of the user's.
_TELEMETRY = re.compile(
    r"analytics|telemetry|metrics?|tracking|beacons?|rum|vitals|sentry|otel|heartbeat|impressions?|pageviews?|logging"
    r"|logger|monitoring|instrumentation|csp|posthog|mixpanel|amplitude|plausible|matomo|umami|gtm"
)
# These mean so only at the end of a path, and an app may have data by the same name.
_INCIDENTAL = re.compile(
    r"logs?|track|events?|collect|capture|ingest|stats?|statistics|audits?|errors?|traces?|ping|hits?|views?|viewed|seen"
    r"|visits?|presence|typing|activity|usage|perf|diagnostics|refresh|csrf|validate|validation|suggest|autocomplete"
    r"|preview|prefetch|search|lookup"
)
_SIGN_IN_PAGE = re.compile(
    r"(?:^|/)(?:\w+[-_])?(?:(?:log|sign)[-_]?(?:in|on)|sso|authorize|authenticate|auth(?=/?$)|sessions?/new|anmelden"
    r"|anmeldung|connexion|iniciar[-_]sesion|entrar|accedi|inloggen)(?:[/.?]|$)",
    re.IGNORECASE,
)
_SIGNING = re.compile(r"(?:log(?:ged)?|sign(?:ed)?)[-_ ]?(?:in|on|up|out|off)\b", re.IGNORECASE)
_ABOUT_ACCESS = re.compile(
    rf"{_SIGNING.pattern}|regist|passw|(?<!\bp)reset|forgot|session|auth(?!or)|authoriz"
    r"|\bsso|token|refresh|verif|activat|confirm ?(?:email|account)|^(?:api |v )*join$|abmeld|d[ée]connexion|salir"
    r"|(?:accept|redeem) ?invit|invit.{,80} (?:accept|redeem)"
    r"|(?:delete|close) ?(?:my )?account\b|account (?:delete|close)",
    re.IGNORECASE,
)
_RETURN_ADDRESS = re.compile(
    r"[?&](?:next|return_?(?:to|url)?|redirect_?(?:to|url|uri)?|callbackUrl|continue)=([^&#]*)", re.IGNORECASE
)
_VERB = re.compile(
    r"create|add|insert|new|update|edit|patch|set|save|put|upsert|delete|remove|mutation|mutate|one|many|all|by|id|pk|my"
)
_IDENTIFIER = re.compile(r".*\d.*\d.*|\d|[\w-]{20,}|.*%.*")


def is_telemetry(request: Request) -> bool:
    """A PUT or a DELETE is about the app's own data, whatever that is called."""
    paths = [words_in(each) for each in procedures_of(request)] or [_words_of(request)]
    return request.method in ("POST", "GET") and all(any(map(_TELEMETRY.fullmatch, words)) for words in paths)


def may_be_incidental(request: Request) -> bool:
    """Whether it looks like logging, or like a question that is asked with a POST. In a batch, each call must."""
    if request.method != "POST":
        return False
    calls = incidental_calls(request)
    is_by_its_path = not procedures_of(request) and _is_incidental(_words_of(request))
    return is_by_its_path or (bool(calls) and all(calls))


def incidental_calls(request: Request) -> List[bool]:
    """For each of its calls, whether that looks like logging or only asks."""
    operations = operations_of(request)
    if operations:
        mutates = any(each.is_mutation for each in operations)
        return [(mutates and not each.is_mutation) or _starts_as_incidental(each.name) for each in operations]
    return [_is_incidental(words_in(each)) for each in procedures_of(request)]


def _is_incidental(words: List[str]) -> bool:
    telling = [word for word in words if word not in ("batch", "bulk", "token", "json")]
    return any(map(_TELEMETRY.fullmatch, words)) or any(map(_INCIDENTAL.fullmatch, telling[-1:]))


def _starts_as_incidental(name: str) -> bool:
    return any(map(_INCIDENTAL.fullmatch, words_in(name)[:1]))


def is_query(request: Request) -> bool:
    """GraphQL sends its reads with a POST."""
    operations = operations_of(request)
    return bool(operations) and not any(each.is_mutation for each in operations)


def is_about_access(request: Request) -> bool:
    """Whether it signs up, in or out, resets a password, renews a token or closes the account."""
    url = urlsplit(raw(request.url))
    names = " ".join(
        [url.path, url.query if url.query[:1] == "/" else "", *(each.name for each in operations_of(request))]
    )
    return has_password(request) or speaks_of_access(" ".join(words_in(names)))


def has_password(request: Request) -> bool:
    return bool(request.sent and re.search(r"passw\w*(?:\]|%5D)?\"?[=:]", raw(request.sent.text), re.IGNORECASE))


def speaks_of_access(text: str) -> bool:
    return bool(_ABOUT_ACCESS.search(text))


def is_sign_in_page(url: str) -> bool:
    parts = urlsplit(raw(url))
    return any(_SIGN_IN_PAGE.search(each) for each in (parts.path, parts.fragment))


def sign_in_page_of(request: Request) -> Optional[str]:
    """The sign-in page to which it was sent on, unless that is where it should lead."""
    urls = [*(hop.url for hop in request.hops[1:]), *filter(None, [request.forwarded])]
    asks_for_a_password = bool(request.received and re.search(r"type=[\"']?password", request.received.text))
    found = [url for url in urls if is_sign_in_page(url) or (asks_for_a_password and _RETURN_ADDRESS.search(url))]
    if not found or (is_about_access(request) and not _was_turned_back(request, urls[0])):
        return None
    return found[0]


def _was_turned_back(request: Request, url: str) -> bool:
    """Whether the sign-in page will lead back to the write's own address, and so stood in its way."""
    back, path = _RETURN_ADDRESS.search(raw(url)), urlsplit(raw(request.url)).path
    leads_back = back is not None and unquote(back.group(1)).partition("?")[0] == path
    # A new password may end the session, but not that of an account that is being added.
    may_sign_out = has_password(request) and not {"add", "new", "create"} & set(words_in(path)[-1:])
    return leads_back and not _SIGNING.search(path) and not may_sign_out


def route_of(request: Request) -> str:
    """What stays the same of a write from one run to the next: its method, its path without ids, and its operation."""
    url = urlsplit(request.url)
    path = "/".join("*" if step is None else step for step in path_without_ids(request))
    action = f"?{url.query.partition('&')[0]}" if url.query[:1] == "/" else ""  # SvelteKit's.
    return " ".join([request.method, path + action, *filter(None, (each.name for each in operations_of(request)))])


def path_without_ids(request: Request) -> List[Optional[str]]:
    """The steps of its path, with None for each id."""
    return [None if _IDENTIFIER.fullmatch(step) else step for step in urlsplit(raw(request.url)).path.split("/")]


def resource_of(request: Request) -> str:
    """The first word of its path that is not a prefix such as "api"."""
    return next((word for word in _words_of(request) if not re.fullmatch(r"api|rest|v", word)), "")


def subjects_of(request: Request) -> Set[str]:
    """What its calls are about, such as "tag" for createTag or tags.add. It is empty if their names do not say."""
    words = (word for name in calls_of(request) for word in words_in(name))
    return {re.sub(r"(?:ies|e?s|[ey])$", "", word) for word in words if not _VERB.fullmatch(word)}


def _words_of(request: Request) -> List[str]:
    return words_in(urlsplit(raw(request.url)).path)


def words_in(name: str) -> List[str]:
    """Split a path, or a name in any case, such as "/api/addItem"."""
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)]
