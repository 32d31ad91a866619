"""A flow holds `${RETICLE_SECRET_NAME}` where a secret goes. Putting the values back gives what was recorded."""

import json
import re
from typing import Any, Callable, Dict, Iterator, List, Mapping, Match, Tuple
from urllib.parse import quote, quote_plus

from reticle.errors import ReticleError
from reticle.redact import MASK, Redactor, is_secret_key
from reticle.settings import SECRET_PREFIX
from reticle.shapes import Json

_ENCODINGS: Dict[str, Callable[[str], str]] = {
    "": str,
    ":url": lambda secret: quote(secret.encode("utf-8", "replace"), safe=""),
    ":form": lambda secret: quote_plus(secret.encode("utf-8", "replace")),
    ":json": lambda secret: json.dumps(secret)[1:-1],
}
_DOLLAR = "${$}"
_PLACEHOLDER = re.compile(rf"\$\{{(?:\$|({SECRET_PREFIX}\w+)(:url|:form|:json)?)\}}")
_LOOKALIKE = rf"\$(?=\{{(?:\$|{SECRET_PREFIX}))"
# These hold words of the format or of the app's source, which a password such as "button" must not displace.
_NEVER_SECRET = {"tool", "action", "kind", "type", "role", "state", "level", "method", "area", "by", "testid", "css"}
_SHORTEST_INSIDE_TEXT = 4
_SHORTEST_INSIDE_WORD = 8


class Typed(str):
    """A value that is secret as a whole, however short it is."""


def variable_for(field: str) -> str:
    return SECRET_PREFIX + ("_".join(re.findall(r"[A-Z0-9]+", field.upper()))[:60] or "PASSWORD")


def placeholder(variable: str) -> str:
    return "${" + variable + "}"


def literal(text: str) -> str:
    """Escape what would be read as a placeholder."""
    return re.sub(_LOOKALIKE, _DOLLAR, text)


def map_text(value: Any, change: Callable[[str, str], str], key: str = "") -> Any:
    """Copy JSON with `change(text, its key)` in the place of each string."""
    if isinstance(value, dict):
        return {name: map_text(inner, change, name) for name, inner in value.items()}
    if isinstance(value, list):
        return [map_text(inner, change, key) for inner in value]
    return change(value, key) if isinstance(value, str) else value


def variables_in(value: Any) -> List[str]:
    return sorted({match.group(1) for match in _PLACEHOLDER.finditer(json.dumps(value)) if match.group(1)})


def require(variables: List[str], secrets: Mapping[str, str]) -> None:
    """An empty variable is a missing one: it is what CI gives a job that may not read the secret."""
    missing = [name for name in variables if not secrets.get(name)]
    if missing:
        advice = "Set it where reticle is started: the shell, the CI job, or the editor's entry for reticle."
        raise ReticleError("missing_secret", f"no value is set for {', '.join(missing)}. {advice}")


def reveal(value: Any, secrets: Mapping[str, str]) -> Any:
    def fill(match: Match[str]) -> str:
        return _ENCODINGS[match.group(2) or ""](secrets[match.group(1)]) if match.group(1) else "$"

    return map_text(value, lambda text, _: _PLACEHOLDER.sub(fill, text))


class Vault:
    """Gives each secret of one recording its variable, and hides it wherever else it shows."""

    def __init__(self, environment: Mapping[str, str]) -> None:
        self._environment = environment
        self._variables: Dict[str, str] = {}  # By value.

    def name_typed(self, typed: List[Tuple[str, str]]) -> None:
        """Take (field, value) pairs. Of two values for one field, the one that the environment has gets its name."""
        for field, value in sorted(typed, key=lambda pair: self._environment.get(variable_for(pair[0])) != pair[1]):
            self._name(field, value)
        for variable, value in self._environment.items():
            if value and variable not in self._variables.values():
                self._variables.setdefault(value, variable)

    def conceal(self, value: Json, redactor: Redactor) -> Json:
        """`redactor` knows the tokens and cookie values that the page has had."""
        map_text(value, lambda text, key: self._discover(text, key, redactor))
        concealed: Json = map_text(value, self._hide)
        return concealed

    def _name(self, field: str, value: str) -> None:
        base, taken = variable_for(field), set(self._variables.values())
        names = [base, *(f"{base}_{number}" for number in range(2, len(taken) + 2))]
        self._variables.setdefault(value, next(name for name in names if name not in taken))

    def _discover(self, text: str, key: str, redactor: Redactor) -> str:
        if key not in _NEVER_SECRET and not isinstance(text, Typed):
            if is_secret_key(key) and len(text) >= _SHORTEST_INSIDE_TEXT:
                self._name(key, text)
            for field, value in _masked_in(text, redactor):
                if not any(value == encode(known) for known in self._variables for encode in _ENCODINGS.values()):
                    self._name(field, value)
        return text

    def _hide(self, text: str, key: str) -> str:
        if isinstance(text, Typed):
            return placeholder(self._variables[text])
        forms = {
            encode(value): placeholder(variable + suffix)
            for suffix, encode in sorted(_ENCODINGS.items(), reverse=True)  # The plain form comes last, and wins.
            for value, variable in self._variables.items()
            if len(value) >= _SHORTEST_INSIDE_TEXT and key not in _NEVER_SECRET
        }
        pattern = "|".join([*map(_pattern_for, sorted(forms, key=len, reverse=True)), _LOOKALIKE])
        return re.sub(pattern, lambda match: forms.get(match.group(0), _DOLLAR), text)


def _pattern_for(secret: str) -> str:
    """A password such as "admin" is also an ordinary word of a path."""
    is_ordinary = len(secret) < _SHORTEST_INSIDE_WORD and secret.isalpha()
    return rf"(?<![\w/]){secret}(?![\w/])" if is_ordinary else re.escape(secret)


def _masked_in(text: str, redactor: Redactor) -> Iterator[Tuple[str, str]]:
    """Yield what a reply would mask in this text, each with the key that stands before it."""
    safe = str(redactor.text(text))
    pieces = re.split(f'"?{re.escape(MASK)}"?', safe)  # A masked number gains quotes.
    found = safe != text and re.fullmatch('"?(.+?)"?'.join(map(re.escape, pieces)), text, re.DOTALL)
    for before, value in zip(pieces, found.groups() if found else ()):
        key = re.search(r"([A-Za-z][\w-]*)[\"']?\s*[=:]\s*[\"']?$", before[-80:])
        yield key.group(1) if key else "token", value
