"""Finds where a text's secrets are, in each layer of its escapes, and puts masks there. It remembers nothing."""

import bisect
import itertools
from typing import Callable, Iterable, List, Optional, Sequence, Union

from reticle.redact.escapes import Layer, layers_of
from reticle.redact.keys import MASK
from reticle.redact.known import Passwords, Tokens
from reticle.redact.patterns import Found, secrets_in
from reticle.redact.randomness import FINGERPRINT, fingerprint, random_spans
from reticle.redact.tables import secrets_in_tables

KnownValues = Sequence[Union[Passwords, Tokens]]


def by_key(layers: List[Layer], on_secret: Optional[Callable[[str, bool], None]] = None) -> List[Found]:
    """Return the secrets that a key or their shape gives away. `on_secret` gets each value, and if it is nested."""
    keyed: List[Found] = []
    for layer in layers:
        # An outer layer knows best where a value ends.
        starts = [found.start for found in keyed]
        fresh = []
        for found in itertools.chain(secrets_in(layer.text), secrets_in_tables(layer.text)):
            placed = _in_original(found, layer)
            before = bisect.bisect_right(starts, placed.start)
            if not before or keyed[before - 1].end <= placed.start:
                if on_secret:
                    on_secret(layer.text[found.start : found.end], found.is_nested)
                fresh.append(placed)
        keyed = merged([*keyed, *fresh])
    return keyed


def by_value(layers: List[Layer], known: KnownValues) -> List[Found]:
    """Return the places of the known values."""
    spans = ((layer, span) for layer in layers for values in known if values for span in values.spans(layer.text))
    return [Found(layer.origin(start), layer.origin(end)) for layer, (start, end) in spans]


def by_look(layers: List[Layer]) -> List[Found]:
    """Return the random-looking values, and the fingerprints of such.

    Only the innermost layer is read, as an escape would run into the word after it.
    """
    layer = layers[-1]
    spans = [*random_spans(layer.text), *(match.span() for match in FINGERPRINT.finditer(layer.text))]
    return [Found(layer.origin(start), layer.origin(end), is_random=True) for start, end in sorted(spans)]


def merged(secrets: Iterable[Found]) -> List[Found]:
    """Return them in order, with those that overlap as one. Of two in the same place, the first given stays."""
    result: List[Found] = []
    for found in sorted(secrets, key=lambda found: (found.start, -found.end)):
        if not result or found.start >= result[-1].end:
            result.append(found)
        elif found.end > result[-1].end:
            result[-1] = result[-1]._replace(end=found.end, is_number=False)
    return result


def masked(text: str, secrets: Sequence[Found], with_fingerprints: bool = False) -> str:
    """Return the text with a mask in the place of each secret. They must be in order, and apart."""
    pieces, at = [], 0
    for found in secrets:
        mask = fingerprint(text[found.start : found.end]) if with_fingerprints and found.is_random else MASK
        pieces += [text[at : found.start], f'"{mask}"' if found.is_number else mask]
        at = found.end
    return "".join([*pieces, text[at:]])


def fingerprinted(text: str) -> str:
    """Return the text with each random-looking value as `Redactor.for_keeping` writes it."""
    return masked(text, by_look(layers_of(text)), with_fingerprints=True)


def _in_original(found: Found, layer: Layer) -> Found:
    """Return it with its place in the text that was given. A number that lies in a string must not gain quotes."""
    start, end = layer.origin(found.start), layer.origin(found.end)
    return found._replace(start=start, end=end, is_number=found.is_number and start == found.start)
