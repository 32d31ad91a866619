"""Puts together what is known by key, by shape and by value, in each layer of a text's escapes."""

import bisect
import itertools
from typing import Any, Iterable, List, Optional, Sequence, Union

from reticle.redact.escapes import Layer, layers_of
from reticle.redact.keys import MASK, SECTIONS_OWN, SHORTEST_TOKEN, Secrecy, looks_like_token, secrecy_of
from reticle.redact.known import Passwords, Tokens
from reticle.redact.patterns import Found, is_state, secrets_in
from reticle.redact.randomness import FINGERPRINT, fingerprint, random_spans
from reticle.redact.tables import secrets_in_tables

_SHORTEST_SECRET = 4


class Redacted(str):
    """Text that is safe to show, and that remembers what it was."""

    raw: str


def raw(text: str) -> str:
    return text.raw if isinstance(text, Redacted) else text


def redact_url(url: str) -> str:
    return str(Redactor().text(url))


def fingerprinted(text: str) -> str:
    """Return the text with each random-looking value as `Redactor.for_keeping` writes it."""
    return _masked(text, _by_look(layers_of(text)), with_fingerprints=True)


class Redactor:
    """Knows secrets by their shape, by the key beside them, and by value once it has met them."""

    def __init__(self, outer: Optional["Redactor"] = None) -> None:
        """`outer` learns all that this one does."""
        self._outer = outer
        self._passwords = Passwords()
        # Kept apart, so that a page of signed URLs cannot push a login's token out.
        self._credentials, self._tokens = Tokens(), Tokens()
        self._known: Sequence[Union[Passwords, Tokens]] = (self._passwords, self._credentials, self._tokens)

    def learn(self, secret: str) -> None:
        """Take a secret that was typed or set. It is never forgotten."""
        if len(secret) >= _SHORTEST_SECRET and secret not in MASK and secret not in self._passwords:
            for each in self._with_outer():
                if secret not in each._passwords:
                    each._passwords.add(secret)

    def learn_credential(self, value: str) -> None:
        """Take the value of a cookie or of a header."""
        for each in self._with_outer() if len(value) >= SHORTEST_TOKEN and not is_state(value) else ():
            each._credentials.add(value)

    def find(self, text: str, learning: bool = True) -> List[Found]:
        """Return what `text` would mask, in order. With `learning`, what stands under a key is known from now on."""
        layers = layers_of(text)
        keyed: List[Found] = []
        for layer in layers:
            # An outer layer knows best where a value ends.
            starts = [each.start for each in keyed]
            fresh = []
            for found in itertools.chain(secrets_in(layer.text), secrets_in_tables(layer.text)):
                placed = _placed(found, layer)
                before = bisect.bisect_right(starts, placed.start)
                if not before or keyed[before - 1].end <= placed.start:
                    if learning:
                        self._meet(layer.text[found.start : found.end], found.is_nested)
                    fresh.append(placed)
            keyed = _merged([*keyed, *fresh])
        return _merged([*keyed, *_by_value(layers, self._known), *_by_look(layers)])

    def text(self, original: str) -> Redacted:
        result = Redacted(_masked(original, self.find(original)))
        result.raw = original
        return result

    def for_keeping(self, text: str, start: int) -> str:
        """Return `text[start:]` masked, for when the original is not kept. What comes before may hold a secret's key.

        A random-looking value may be an id that a claim names, so it leaves a fingerprint, which `text` masks in turn.
        """
        later = [found for found in self.find(text) if found.end > start]
        moved = [found._replace(start=max(found.start - start, 0), end=found.end - start) for found in later]
        return _masked(text[start:], moved, with_fingerprints=True)

    def known_only(self, text: str) -> str:
        return _masked_by_value(text, self._known)

    def sentence(self, text: str) -> str:
        """Return a sentence of ours, which may quote the app's data, without known or random-looking values."""
        layers = layers_of(text)
        return _masked(text, _merged([*_by_value(layers, self._known), *_by_look(layers)]))

    def shown(self, text: str) -> str:
        """Return what a page shows, masked. A secret that is a plain word may be there by chance, and stays."""
        found = self.find(text, learning=False)
        return _masked(text, [secret for secret in found if not _is_plain_word(text[secret.start : secret.end])])

    def value(self, original: Any, *path: str) -> Any:
        """Redact decoded JSON, which lies under these keys."""
        above = own = Secrecy.NONE
        for key in path:
            above, own = max(above, own.inside), _secrecy_under(own, key, original)
        return self._value(original, above, own)

    def _value(self, original: Any, above: Secrecy, own: Secrecy) -> Any:
        secrecy = max(above, own)
        if isinstance(original, dict):
            label = original.get("name", original.get("key"))  # As in {"name": "password", "value": ...}.
            labelled = {"value": secrecy_of(label)} if isinstance(label, str) else {}
            return {
                self.known_only(name): self._value(
                    inner, secrecy.inside, max(_secrecy_under(own, name, inner), labelled.get(name, Secrecy.NONE))
                )
                for name, inner in original.items()
            }
        if isinstance(original, list):
            return [self._value(inner, max(above, own.inside), own) for inner in original]
        if not original or isinstance(original, bool):
            return original
        if secrecy >= Secrecy.SECTION or (secrecy and looks_like_token(str(original))):
            self._meet(str(original), is_nested=True)
            return MASK
        if isinstance(original, str):
            return str(self.text(original))
        return MASK if str(original) in self._passwords else original

    def _meet(self, value: str, is_nested: bool) -> None:
        """What lies deeper under a key may be a name or a message, which is no secret elsewhere."""
        is_word = len(value) >= SHORTEST_TOKEN and " " not in value and not is_state(value)
        if looks_like_token(value) if is_nested else is_word:
            for each in self._with_outer():
                each._tokens.add(value)

    def _with_outer(self) -> List["Redactor"]:
        return [self, *(self._outer._with_outer() if self._outer else ())]


def _is_plain_word(text: str) -> bool:
    return text.isalpha() and not any(random_spans(text))


def _secrecy_under(parent: Secrecy, key: str, value: Any) -> Secrecy:
    is_sections_own = parent is Secrecy.SECTION and key.lower() in SECTIONS_OWN and isinstance(value, str)
    return Secrecy.SECTION if is_sections_own else secrecy_of(key)


def _placed(found: Found, layer: Layer) -> Found:
    """A number that lies in a string must not gain quotes."""
    start, end = layer.origin(found.start), layer.origin(found.end)
    return Found(start, end, found.key, found.is_in_prose, found.is_nested, found.is_number and start == found.start)


def _by_value(layers: List[Layer], known: Sequence[Union[Passwords, Tokens]]) -> List[Found]:
    spans = ((layer, span) for layer in layers for each in known if each for span in each.spans(layer.text))
    return [Found(layer.origin(start), layer.origin(end)) for layer, (start, end) in spans]


def _by_look(layers: List[Layer]) -> List[Found]:
    """Return the random-looking values, and the fingerprints of such. An escape would run into the word after it."""
    layer = layers[-1]
    spans = [*random_spans(layer.text), *(match.span() for match in FINGERPRINT.finditer(layer.text))]
    return [Found(layer.origin(start), layer.origin(end), is_random=True) for start, end in sorted(spans)]


def _masked_by_value(text: str, known: Sequence[Union[Passwords, Tokens]]) -> str:
    if len(text) < _SHORTEST_SECRET or not any(known):
        return text
    return _masked(text, _merged(_by_value(layers_of(text), known)))


def _merged(found: Iterable[Found]) -> List[Found]:
    """In order, with those that overlap as one. Of two in the same place, the first given stays."""
    merged: List[Found] = []
    for each in sorted(found, key=lambda each: (each.start, -each.end)):
        if not merged or each.start >= merged[-1].end:
            merged.append(each)
        elif each.end > merged[-1].end:
            merged[-1] = merged[-1]._replace(end=each.end, is_number=False)
    return merged


def _masked(text: str, found: List[Found], with_fingerprints: bool = False) -> str:
    if not found:
        return text
    pieces, at = [], 0
    for each in found:
        mask = fingerprint(text[each.start : each.end]) if with_fingerprints and each.is_random else MASK
        pieces += [text[at : each.start], f'"{mask}"' if each.is_number else mask]
        at = each.end
    return "".join([*pieces, text[at:]])
