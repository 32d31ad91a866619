"""Leaves about what happened: requests, messages, console lines, signals and performance."""

from typing import Callable, Dict, List, Optional, Sequence
from urllib.parse import unquote

from reticle.redact import raw
from reticle.schema import Json, brief
from reticle.verdict.evidence import Body, Event, Evidence, Request
from reticle.verdict.logic import NO, UNKNOWN, YES, Finding, all_of, negated, truth_of
from reticle.verdict.values import body_has, decoded, descend, request_has, resembles, satisfies

LONG_TASK_MS = 50

# Whether an entry fits a leaf; None if that cannot be seen.
Fit = Optional[bool]


def _all_fit(fits: Sequence[Fit]) -> Fit:
    return False if False in fits else None if None in fits else True


def _url_has(url: str, words: str) -> bool:
    return words in raw(url) or words in unquote(raw(url))


def _search(body: Optional[Body], words: str, has: Callable[[str, str], bool]) -> Fit:
    if body is None:
        return None
    return has(raw(body.text), words) or (None if body.cut else False)


def is_addressed(request: Request, keys: Json) -> bool:
    urls = [request.url, *([request.redirect[1]] if request.redirect else [])]
    return keys.get("method", request.method).upper() == request.method and any(
        _url_has(url, keys.get("urlContains", "")) for url in urls
    )


def request_fits(request: Request, keys: Json) -> Fit:
    if not is_addressed(request, keys):
        return False
    fits: List[Fit] = []
    unanswered = None if request.error is None or request.aborted else False
    if "status" in keys:
        statuses = (request.status or (0 if request.error else None), request.redirect and request.redirect[0])
        hop_is_hidden = request.redirect is not None and statuses[1] is None and 300 <= keys["status"] < 400
        fits.append(
            keys["status"] in statuses or (None if hop_is_hidden else unanswered if request.status is None else False)
        )
    if "ok" in keys:
        fits.append(None if request.status is None and unanswered is None else request.succeeded == keys["ok"])
    if "requestContains" in keys:
        fits.append(_search(request.sent if request.is_write else Body(""), keys["requestContains"], request_has))
    received = Body("") if unanswered is False else request.received
    if "bodyContains" in keys:
        fits.append(_search(received, keys["bodyContains"], body_has))
    if "json" in keys:
        fits.append(_json_fits(received, keys["json"]))
    return _all_fit(fits)


def _json_fits(body: Optional[Body], wanted: Json) -> Fit:
    if body is None or body.cut:
        return None
    is_json, whole = decoded(raw(body.text))
    found, value = descend(whole, wanted.get("path", ""))
    return is_json and found and ("equals" not in wanted or satisfies(value, wanted["equals"]))


def console_fits(line: Event, keys: Json) -> Fit:
    if keys.get("level", line.fields["level"]) != line.fields["level"]:
        return False
    return _search(Body(line.fields["text"], line.fields.get("cut", False)), keys.get("contains", ""), str.__contains__)


def message_fits(message: Event, keys: Json) -> Fit:
    fields = message.fields
    if keys.get("direction", fields["direction"]) != fields["direction"] or not _url_has(
        fields["url"], keys.get("urlContains", "")
    ):
        return False
    return _search(Body(fields["text"], fields["cut"]), keys.get("contains", ""), request_has)


def signal_fits(signal: Event, keys: Json) -> Fit:
    if keys.get("name", signal.fields["name"]) != signal.fields["name"]:
        return False
    return (
        not keys.get("dataMatches")
        or resembles(signal.fields["value"], keys["dataMatches"])
        or (None if signal.fields["cut"] else False)
    )


def dropped(kind: str, keys: Json, evidence: Evidence, own_only: bool = False) -> str:
    """Say why entries that a leaf would count may be missing, if they may be."""
    since = keys.get("since", evidence.since)
    if 0 < since < evidence.born:
        return "the window began in a daemon or browser that is gone"
    own_only = own_only and evidence.acted and "since" not in keys
    for gap in evidence.gaps:
        counted = gap.action == evidence.action if own_only and gap.kind else gap.cursor > since
        level = "error" if gap.level == "uncaught" else gap.level
        if counted and gap.kind in ("", kind) and level in ("", keys.get("level", level)):
            return gap.why or f"some {kind} events were dropped"
    return ""


def _tally(what: str, wanted: Optional[int], sure: int, doubt: str) -> Finding:
    """Weigh the number of entries that surely fit. `doubt` says why there may be more."""
    if wanted is None and sure:
        return Finding(YES, what, certain=True, fresh=True)
    if wanted is not None and sure > wanted:
        return Finding(NO, f"{what} {_times(sure)}, not {_times(wanted)}", certain=True, fresh=True)
    if doubt:
        return Finding(UNKNOWN, doubt)
    if not sure:
        return Finding(truth_of(wanted == 0), f"no {what}", by_absence=True)
    fact = f"{what} {_times(sure)}" + ("" if sure == wanted else f", not {_times(wanted or 0)}")
    return Finding(truth_of(sure == wanted), fact, by_absence=True, fresh=True)


def _times(count: int) -> str:
    return {0: "never", 1: "once"}.get(count, f"{count} times")


def net(keys: Json, evidence: Evidence) -> Finding:
    window = evidence.window(evidence.requests, keys, own_only=True)
    # With no URL to go by, a claim is about the app's calls, not its scripts and pictures.
    addressed = [
        each
        for each in window
        if is_addressed(each, keys) and ("urlContains" in keys or each.via not in ("script", "asset"))
    ]
    wanted = keys.get("count")
    if evidence.acted and wanted is not None and sum(request_fits(each, keys) is True for each in addressed) != wanted:
        addressed = [each for each in addressed if not each.repeat]
    fits = [(each, request_fits(each, keys)) for each in addressed]
    sure = [each for each, fit in fits if fit and (each.ended or (wanted is not None and len(fits) > wanted))]
    open_ = [each for each, fit in fits if fit is not False and each not in sure]
    doubt = _doubt(open_[0], evidence) if open_ else dropped("request", keys, evidence, own_only=True)
    asked = " ".join(
        filter(
            None, [keys.get("method", "request").upper() if "method" in keys else "request", keys.get("urlContains")]
        )
    )
    found = _tally(evidence.tell(sure[-1]) if sure else asked, wanted, len(sure), doubt)
    if found.truth == YES and sure:
        return found._replace(
            why=found.why.replace(evidence.short(sure[-1].url), evidence.short(sure[-1].url).split("?")[0]),
            stack=sure[-1].stack,
        )
    if found.truth != NO or sure:
        return found._replace(stack=(open_ or sure)[-1].stack if open_ or sure else ())
    return _near_miss(found, addressed, window, keys, evidence)


def _doubt(request: Request, evidence: Evidence) -> str:
    if request.status is None:
        return evidence.tell(request)
    cut = request.received and request.received.cut
    return f"{evidence.tell(request)}, but its body {'was cut' if cut else 'could not be read'}"


def _near_miss(
    found: Finding, addressed: List[Request], window: List[Request], keys: Json, evidence: Evidence
) -> Finding:
    if not addressed:
        others = [evidence.tell(each) for each in window if each.via not in ("script", "asset")][-3:]
        background = [each for each in evidence.window(evidence.requests, keys) if is_addressed(each, keys)]
        hint = "; the background made one" if background else f"; saw {', '.join(others)}" if others else ""
        return found._replace(why=found.why + hint)
    last = addressed[-1]
    answered_right = request_fits(last, {key: keys[key] for key in ("status", "ok") if key in keys})
    wanted = {key: value for key, value in keys.items() if key in ("bodyContains", "json", "requestContains")}
    miss = (
        f", but not with {brief(wanted, 120)}"
        if answered_right
        else f", not {keys['status']}"
        if "status" in keys
        else ""
    )
    bodies = {
        name: body.text[:200] for name, body in (("sent", last.sent), ("received", last.received)) if body and body.text
    }
    # Only own work counts, so once that is over nothing can put it right.
    over = evidence.acted and not evidence.pending and not evidence.more_to_come
    return found._replace(why=evidence.tell(last) + miss, stack=last.stack, certain=over, evidence=bodies or None)


def _count_events(kind: str, what: str, fit: Callable[[Event, Json], Fit], keys: Json, evidence: Evidence) -> Finding:
    own_only = kind == "console"
    fits = [(each, fit(each, keys)) for each in evidence.window(evidence.events, keys, own_only) if each.kind == kind]
    sure = [each for each, fits_it in fits if fits_it]
    cut = any(fits_it is None for _, fits_it in fits)
    doubt = f"a {kind} event was too long to search whole" if cut else dropped(kind, keys, evidence, own_only)
    if sure and kind == "console":
        what = f"console {sure[0].fields['level']}: {brief(sure[0].fields['text'], 200)}"
    found = _tally(what, keys.get("count"), len(sure), doubt)
    if not sure:
        return found
    is_lasting = not all(map(evidence.may_be_caught, sure))
    return found._replace(stack=sure[0].fields.get("stack", ()), certain=found.certain and is_lasting)


def console(keys: Json, evidence: Evidence) -> Finding:
    what = f"console {keys.get('level', 'line')}" + (f" with {brief(keys['contains'])}" if "contains" in keys else "")
    found = _count_events("console", what, console_fits, keys, evidence)
    return negated(found) if keys.get("absent") else found


def message(keys: Json, evidence: Evidence) -> Finding:
    what = " ".join(
        filter(None, ["message", keys.get("direction"), keys.get("contains") and f"with {brief(keys['contains'])}"])
    )
    return _count_events("message", what, message_fits, keys, evidence)


def signal(keys: Json, evidence: Evidence) -> Finding:
    what = "signal" + (f" {brief(keys['name'])}" if "name" in keys else "")
    found = _count_events(
        "signal", what + (" with that data" if keys.get("dataMatches") else ""), signal_fits, keys, evidence
    )
    heard = [
        f"{each.fields['name']} {brief(each.fields['shown'])}"
        for each in evidence.window(evidence.events, keys)
        if each.kind == "signal"
    ]
    return found._replace(why=f"{found.why}; heard {', '.join(heard[-3:])}") if found.truth == NO and heard else found


def perf(keys: Json, evidence: Evidence) -> Finding:
    def values(kind: str) -> List[float]:
        return [each.fields["value"] for each in evidence.window(evidence.events, keys) if each.kind == kind]

    abilities = evidence.readings.get(keys["number"], {})
    longest = max(values("task"), default=0)
    measures = {
        "maxLayoutShift": ("shift", "layout shift", round(sum(values("shift")), 4), abilities.get("seesLayoutShifts")),
        "maxTaskMs": ("task", "longest task in ms", longest, keys.get("maxTaskMs", 0) >= LONG_TASK_MS),
        "maxRenders": ("renders", "React commits", sum(values("renders")), abilities.get("seesRenders")),
    }
    findings = []
    for key, (kind, what, value, measurable) in measures.items():
        if key in keys and value > keys[key]:
            findings.append(Finding(NO, f"{what}: {value}, over {keys[key]}", certain=True))
        elif key in keys:
            doubt = (
                dropped(kind, keys, evidence)
                if measurable
                else f"{what} cannot be measured {'under 50' if kind == 'task' else 'in this page or browser'}"
            )
            findings.append(
                Finding(UNKNOWN, doubt) if doubt else Finding(YES, f"{what}: {value or 'none'}", by_absence=True)
            )
    return all_of(findings)._replace(by_absence=all(finding.truth == YES for finding in findings))


CHECKS: Dict[str, Callable[[Json, Evidence], Finding]] = {
    check.__name__: check for check in (net, console, message, signal, perf)
}
