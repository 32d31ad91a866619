"""A flow holds `${RETICLE_SECRET_NAME}` where a secret goes. Putting the values back gives what was recorded."""

import functools
import json
import re
from typing import Any, Callable, Dict, List, Mapping, Match, Sequence, Tuple
from urllib.parse import quote, quote_plus

from reticle.base.errors import ReticleError
from reticle.base.schema import Json, refuse
from reticle.redact import Found, Redactor, is_secret_key
from reticle.redact.keys import MASK, Secrecy, secrecy_of
from reticle.settings import SECRET_PREFIX

_ENCODINGS: Dict[str, Callable[[str], str]] = {
    "": str,
    ":url": lambda secret: quote(secret.encode("utf-8", "replace"), safe=""),
    ":form": lambda secret: quote_plus(secret.encode("utf-8", "replace")),
    ":json": lambda secret: json.dumps(secret)[1:-1],
}
_DOLLAR = "${$}"
_PLACEHOLDER = re.compile(rf"\$\{{(?:\$|({SECRET_PREFIX}\w+)(:url|:form|:json|:number)?)\}}")
_LOOKALIKE = rf"\$(?=\{{(?:\$|{SECRET_PREFIX}))"
# These keys hold the format's own words.
FORMAT_KEYS = ("tool", "as", "startAs", "action", "kind", "type", "role", "state", "level", "method", "area", "by")
# A password such as "button" must displace neither those, nor the words of the app's source.
_NEVER_SECRET = {*FORMAT_KEYS, "testid", "css"}
_SHORTEST_INSIDE_TEXT = 4
_SHORTEST_INSIDE_WORD = 8
_PLAIN = re.compile(r"[\w.+-]+@[\w.-]+|\W*[^\W\d]{1,15}(\W+[^\W\d]{1,15})*\W*")  # An address, or words.


class Typed(str):
    """A value that is secret as a whole, however short it is."""


class TypedNumber(Typed):
    """A secret, such as a PIN, that a claim expects as a number."""


def variable_for(field: str) -> str:
    return SECRET_PREFIX + ("_".join(re.findall(r"[A-Z0-9]+", field.upper()))[:60] or "PASSWORD")


def placeholder(variable: str) -> str:
    return "${" + variable + "}"


def literal(text: str) -> str:
    """Escape what would be read as a placeholder."""
    return re.sub(_LOOKALIKE, _DOLLAR, text)


def map_text(value: Any, change: Callable[[str, str], Any], key: str = "") -> Any:
    """Copy JSON with `change(text, its key)` in the place of each string. A secret key counts at any depth."""
    if isinstance(value, dict):
        is_secret = secrecy_of(key) is Secrecy.ALL
        return {name: map_text(inner, change, key if is_secret else name) for name, inner in value.items()}
    if isinstance(value, list):
        return [map_text(inner, change, key) for inner in value]
    return change(value, key) if isinstance(value, str) else value


def with_variable_for_masks(args: Json, field: str) -> Json:
    """Return an action's args with the field's variable where a secret was masked, as in a version 1 file."""
    variable = placeholder(variable_for(field))
    replaced: Json = map_text(args, lambda text, _key: variable if text == MASK else text)
    return replaced


def variables_in(value: Any) -> List[str]:
    return sorted({match.group(1) for match in _PLACEHOLDER.finditer(json.dumps(value)) if match.group(1)})


def check_placeholders(value: Any) -> None:
    """Refuse a misspelt placeholder. It would be taken as text, and a claim that it is absent could not fail."""
    if re.search(_LOOKALIKE, _PLACEHOLDER.sub(" ", json.dumps(value))):
        wanted = f"${{{SECRET_PREFIX}NAME}}, with :url, :form, :json or :number before the brace if need be"
        raise refuse(f"a secret is misspelt. Write {wanted}; {_DOLLAR} is a plain $.")


def require(variables: List[str], secrets: Mapping[str, str]) -> None:
    """Raise if a variable is missing or empty. CI gives an empty one to a job that may not read the secret."""
    missing = [name for name in variables if not secrets.get(name)]
    if missing:
        advice = "Set it where reticle is started: the shell, the CI job, or the editor's entry for reticle."
        raise ReticleError("missing_secret", f"no value is set for {', '.join(missing)}. {advice}")


def reveal(value: Any, secrets: Mapping[str, str]) -> Any:
    def fill(match: Match[str]) -> str:
        return _ENCODINGS.get(match.group(2), str)(secrets[match.group(1)]) if match.group(1) else "$"

    def filled(text: str, _key: str) -> Any:
        whole, result = _PLACEHOLDER.fullmatch(text), _PLACEHOLDER.sub(fill, text)
        return int(result) if whole and whole.group(2) == ":number" and result.isdecimal() else result

    return map_text(value, filled)


class Vault:
    """Gives each secret of one recording its variable, and hides it wherever else it shows."""

    def __init__(self, environment: Mapping[str, str], shown: Sequence[str] = (), in_use: Sequence[str] = ()) -> None:
        """`shown` is text that the page had in plain sight. `in_use` are the variables of other flows."""
        self._in_use = in_use
        self._environment = environment
        self._shown = shown
        self._variables: Dict[str, str] = {}  # By value.

    def name_typed(self, typed: List[Tuple[str, str]]) -> None:
        """Take (field, value) pairs. Of two values for one field, the one that the environment has gets its name."""
        for field, value in sorted(typed, key=lambda pair: self._environment.get(variable_for(pair[0])) != pair[1]):
            self._name(field, value)
        for variable, value in self._environment.items():
            if value and variable not in self._variables.values():
                self._variables.setdefault(value, variable)

    @property
    def values(self) -> Dict[str, str]:
        return {variable: value for value, variable in self._variables.items()}

    def conceal(self, value: Json, *redactors: Redactor) -> Json:
        """Return the value with a placeholder for each secret.

        `redactors` know the tokens and cookie values that the pages have had.
        """
        for redactor in redactors:
            map_text(value, functools.partial(self._discover, redactor=redactor))
        concealed: Json = map_text(value, self._hide)
        return concealed

    def _name(self, field: str, value: str) -> None:
        """Give a secret its variable: one that holds the value already, or else a new one named after its field.

        A variable that may hold another value is passed over, as a replay would type that value.
        """
        base, taken = variable_for(field), set(self._variables.values())
        taken |= {name for name, held in self._environment.items() if held and held != value}
        taken |= {name for name in self._in_use if not self._environment.get(name)}
        holders = sorted(
            (name for name, held in self._environment.items() if held == value), key=lambda name: (name != base, name)
        )
        names = [*holders, base, *(f"{base}_{number}" for number in range(2, len(taken) + 2))]
        self._variables.setdefault(value, next(name for name in names if name not in taken))

    def _discover(self, text: str, key: str, redactor: Redactor) -> str:
        if key not in _NEVER_SECRET and not isinstance(text, Typed):
            if is_secret_key(key) and len(text) >= _SHORTEST_INSIDE_TEXT:
                self._name(key, text)
            for found in redactor.find(text):
                value = text[found.start : found.end]
                is_named = any(value == encode(known) for known in self._variables for encode in _ENCODINGS.values())
                # A value that only looks random may be an id, without which the flow could not be replayed.
                if not is_named and not found.is_random and not self._is_public(value, found):
                    self._name(found.key or "token", value)
        return text

    def _is_public(self, value: str, found: Found) -> bool:
        """Return whether it is plain words that the page showed, as a user's name or a path in a cookie may be."""
        may_be = found.is_in_prose if found.key else True
        return may_be and bool(_PLAIN.fullmatch(value)) and any(value in text for text in self._shown)

    def _hide(self, text: str, key: str) -> str:
        if isinstance(text, Typed):
            return placeholder(self._variables[text] + (":number" if isinstance(text, TypedNumber) else ""))
        forms = {
            encode(value): placeholder(variable + suffix)
            for suffix, encode in sorted(_ENCODINGS.items(), reverse=True)  # The plain form comes last, and wins.
            for value, variable in self._variables.items()
            if len(value) >= _SHORTEST_INSIDE_TEXT and key not in _NEVER_SECRET
        }
        pattern = "|".join([*map(_pattern_for, sorted(forms, key=len, reverse=True)), _LOOKALIKE])
        return re.sub(pattern, lambda match: forms.get(match.group(0), _DOLLAR), text)


def _pattern_for(secret: str) -> str:
    """Return a pattern for a secret. A short word such as "admin" does not match in a path or a longer word."""
    is_ordinary = len(secret) < _SHORTEST_INSIDE_WORD and secret.isalpha()
    return rf"(?<![\w/]){secret}(?![\w/])" if is_ordinary else re.escape(secret)
