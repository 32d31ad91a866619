"""Texts that get a fresh suffix on each replay, so that a flow passes again on a database that remembers."""

import random
import re
from typing import Any, Dict, Mapping, Sequence

from reticle.base.schema import brief, refuse
from reticle.flows.format.secrets import FORMAT_KEYS, map_text

_NEVER_DATA = (*FORMAT_KEYS, "path")
_SUFFIX_LENGTH = 6


def check(texts: Sequence[str], fields: Any) -> None:
    for text in texts:
        if not text.strip() or replaced(fields, {text: f"{text}!"}) == fields:
            raise refuse(f'"unique" has {brief(text)}, which no step types or claims as a whole word.')


def fresh(texts: Sequence[str]) -> Dict[str, str]:
    """Return what stands for each text in one replay. A number stays a number, and an email address an address."""
    made = {}
    for text in texts:
        letters = "0123456789" if text[-1:].isdecimal() else "abcdefghijklmnopqrstuvwxyz"
        suffix = "".join(random.SystemRandom().choices(letters, k=_SUFFIX_LENGTH))
        name, at, host = text.rpartition("@") if re.fullmatch(r"\S+@\S+", text) else (text, "", "")
        made[text] = name + suffix + at + host
    return made


def replaced(fields: Any, replacements: Mapping[str, str]) -> Any:
    """Return the fields with each text replaced where it is a whole word, or is in a script that has no spaces."""
    if not replacements:
        return fields
    texts = "|".join(map(re.escape, sorted(replacements, key=len, reverse=True)))
    pattern = re.compile(rf"(?<![A-Za-z0-9_])(?:{texts})(?![A-Za-z0-9_])")
    return map_text(
        fields,
        lambda text, key: text if key in _NEVER_DATA else pattern.sub(lambda match: replacements[match.group(0)], text),
    )
