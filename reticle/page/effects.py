"""Words what an action caused, in brief."""

from typing import List

from reticle.schema import Json, brief
from reticle.verdict.evidence import Evidence

_LISTED = 8


def interruptions(evidence: Evidence) -> List[str]:
    """Dialogs, downloads, new tabs and stopped submits: what a person would have noticed, and no claim asks about."""
    said = []
    for event in evidence.window(evidence.events, {}):
        fields = event.fields
        if event.kind == "dialog":
            outcome = (
                "accepted"
                if fields["accepted"]
                else "shown"
                if fields["dialog"] == "alert"
                else 'dismissed; args.dialog "accept" accepts it'
            )
            said.append(f"{fields['dialog']} {brief(fields['text'], 200)} was {outcome}")
        elif event.kind == "download":
            said.append(f"downloaded {brief(fields['name'])}")
        elif event.kind == "opened":
            said.append(f"a new tab opened: sessionId {fields['sessionId']}")
        elif event.kind == "invalid" and event.action == evidence.action:
            said.append(f"validation stopped the submit: {fields['text']}")
    return _capped(sorted(set(said), key=said.index))


def effects(evidence: Evidence, url_before: str) -> Json:
    calls = [each for each in evidence.own(evidence.requests) if each.went_wrong or each.via not in ("script", "asset")]
    errors = [
        each.fields["text"][:300]
        for each in evidence.own(evidence.events)
        if each.kind == "console" and each.fields["level"] == "error"
    ]
    found = {
        "url": evidence.short(evidence.url) if evidence.url != url_before else None,
        "requests": _capped([evidence.tell(each) for each in calls]),
        "errors": _capped(errors),
        "signals": _capped([each.fields["name"] for each in evidence.own(evidence.events) if each.kind == "signal"]),
        "pending": _capped([work.what for work in evidence.pending if work.kind not in ("linger", "request")]),
    }
    return {key: value for key, value in found.items() if value}


def _capped(lines: List[str]) -> List[str]:
    more = len(lines) - _LISTED
    return lines[:_LISTED] + ([f"and {more} more; see reticle_observe"] if more > 0 else [])
