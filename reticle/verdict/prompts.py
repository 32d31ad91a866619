"""What the page asked the person for in vain, and how the agent can grant it."""

from typing import List, NamedTuple

from reticle.base.schema import brief
from reticle.model.event import Challenge, Prompt
from reticle.model.evidence import Evidence
from reticle.model.steps.emulation import PASSKEY

_FILE_SYSTEM = "file system"
_LOGIN_ADVICE = {
    "missing": "set RETICLE_SECRET_HTTP_AUTH to user:password",
    "refused": "it refused the user and password in RETICLE_SECRET_HTTP_AUTH",
    "foreign": "RETICLE_SECRET_HTTP_AUTH goes to the first party only, to which the firstParty setting adds a host",
}


class Unanswered(NamedTuple):
    fact: str
    advice: str


def unanswered(evidence: Evidence) -> List[Unanswered]:
    """Return the logins and prompts that nobody has answered since the action or navigation began."""
    logins = [
        Unanswered(f"{evidence.site.short(challenge.url)} asked for basic authentication", _LOGIN_ADVICE[challenge.why])
        for challenge in evidence.window(evidence.of(Challenge))
    ]
    prompts = [
        prompt.what for prompt in evidence.window(evidence.of(Prompt)) if not evidence.emulation.answers(prompt.what)
    ]
    return list(dict.fromkeys([*logins, *map(_of_prompt, prompts)]))


def _of_prompt(what: str) -> Unanswered:
    if what == PASSKEY:
        return Unanswered("the page asked for a passkey", 'reticle_emulate {"passkey":true} gives it one')
    if what == _FILE_SYSTEM:
        advice = "reticle cannot answer that; to prove the app's fallback, delete the picker with reticle_evaluate"
        return Unanswered("the page opened the system's picker for a folder, or for a file to save", advice)
    grant = {"geolocation": {"latitude": 0, "longitude": 0}} if what == "geolocation" else None
    how = brief(grant or {"permissions": {what: "granted"}})
    return Unanswered(f"the page asked for the permission {what}", f"reticle_emulate {how} grants it")
