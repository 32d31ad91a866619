"""Remembers the secrets that have been met, and masks text as it leaves."""

import functools
from typing import Any, List, Optional

from reticle.redact.data import map_leaves
from reticle.redact.escapes import layers_of
from reticle.redact.keys import MASK, SHORTEST_TOKEN, looks_like_token
from reticle.redact.known import Passwords, Tokens
from reticle.redact.patterns import Found, is_state
from reticle.redact.randomness import random_spans
from reticle.redact.spans import KnownValues, by_key, by_look, by_value, masked, merged

_SHORTEST_SECRET = 4


class Redactor:
    """Knows secrets by their shape, by the key beside them, and by value once it has met them."""

    def __init__(self, outer: Optional["Redactor"] = None) -> None:
        """`outer` learns all that this one does."""
        self._with_outer: List[Redactor] = [self, *(outer._with_outer if outer else ())]
        self._passwords = Passwords()
        # Kept apart, so that a page of signed URLs cannot push a login's token out.
        self._credentials, self._tokens = Tokens(), Tokens()
        self._known: KnownValues = (self._passwords, self._credentials, self._tokens)

    @property
    def knows_any(self) -> bool:
        return any(self._known)

    def learn(self, secret: str) -> None:
        """Remember a secret that was typed or set. It is never forgotten."""
        if len(secret) < _SHORTEST_SECRET or secret in MASK:
            return
        for redactor in self._with_outer:
            if secret not in redactor._passwords:
                redactor._passwords.add(secret)

    def learn_credential(self, value: str) -> None:
        """Remember the value of a cookie or of a header."""
        if len(value) >= SHORTEST_TOKEN and not is_state(value):
            for redactor in self._with_outer:
                redactor._credentials.add(value)

    def notice(self, original: Any, *path: str) -> None:
        """Remember the secrets that keys give away in a text, or in decoded JSON that lies under `path`."""
        map_leaves(original, path, self._notice_leaf)

    def find(self, text: str, learning: bool = True) -> List[Found]:
        """Return what `text` would mask, in order. With `learning`, what stands under a key is known from now on."""
        layers = layers_of(text)
        keyed = by_key(layers, self._meet if learning else None)
        return merged([*keyed, *by_value(layers, self._known), *by_look(layers)])

    def find_known(self, text: str) -> List[Found]:
        """Return the places of the values that it remembers, in order."""
        if len(text) < _SHORTEST_SECRET or not self.knows_any:
            return []
        return merged(by_value(layers_of(text), self._known))

    def text(self, original: str) -> str:
        """Return a text of the app's with every kind of secret masked."""
        return masked(original, self.find(original))

    def value(self, original: Any, *path: str) -> Any:
        """Return decoded JSON, which lies under `path`, with every kind of secret masked."""
        return map_leaves(original, path, self._mask_leaf, self.known_only)

    def sentence(self, text: str) -> str:
        """Return a sentence of ours without known or random-looking values. A key in it is only a word."""
        layers = layers_of(text)
        return masked(text, merged([*by_value(layers, self._known), *by_look(layers)]))

    def known_only(self, text: str) -> str:
        """Return the text without the values that it remembers."""
        return masked(text, self.find_known(text))

    def shown(self, text: str) -> str:
        """Return what a page shows, masked. A secret that is a plain word may be there by chance, and stays."""
        found = self.find(text, learning=False)
        return masked(text, [secret for secret in found if not _is_plain_word(text[secret.start : secret.end])])

    def for_keeping(self, text: str, start: int) -> str:
        """Return `text[start:]` masked, for when the original is not kept. What comes before may hold a secret's key.

        A random-looking value may be an id that a claim names, so it leaves a fingerprint, which `text` masks in turn.
        """
        later = [found for found in self.find(text) if found.end > start]
        moved = [found._replace(start=max(found.start - start, 0), end=found.end - start) for found in later]
        return masked(text[start:], moved, with_fingerprints=True)

    def _notice_leaf(self, leaf: Any, is_secret: bool) -> None:
        if is_secret:
            self._meet(str(leaf), is_nested=True)
        elif isinstance(leaf, str):
            by_key(layers_of(leaf), self._meet)

    def _mask_leaf(self, leaf: Any, is_secret: bool) -> Any:
        if is_secret:
            self._meet(str(leaf), is_nested=True)
            return MASK
        if isinstance(leaf, str):
            return self.text(leaf)
        return MASK if str(leaf) in self._passwords else leaf

    def _meet(self, value: str, is_nested: bool) -> None:
        """Remember a value that stood under a key. One that lies deeper may be a name, and must look like a token."""
        is_word = len(value) >= SHORTEST_TOKEN and " " not in value and not is_state(value)
        if looks_like_token(value) if is_nested else is_word:
            for redactor in self._with_outer:
                redactor._tokens.add(value)


@functools.lru_cache(maxsize=None)
def process_redactor() -> Redactor:
    """Return the redactor that learns what every project's does."""
    return Redactor()


def _is_plain_word(text: str) -> bool:
    return text.isalpha() and not any(random_spans(text))
