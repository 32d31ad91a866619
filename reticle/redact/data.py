"""Walks decoded JSON, and tells which of its values are secret by the keys above them."""

from typing import Any, Callable, Sequence

from reticle.redact.keys import SECTIONS_OWN, Secrecy, looks_like_token, secrecy_of

ChangeLeaf = Callable[[Any, bool], Any]  # Is given a string or a number, and whether it is a secret.


def map_leaves(value: Any, path: Sequence[str], change_leaf: ChangeLeaf, change_key: Callable[[str], str] = str) -> Any:
    """Return a copy of a value that lies under the keys in `path`, with its strings, numbers and keys changed."""

    def copy(item: Any, above: Secrecy, own: Secrecy) -> Any:
        secrecy = max(above, own)
        if isinstance(item, dict):
            return {
                change_key(key): copy(inner, secrecy.inside, max(_under(own, key, inner), _by_label(item, key)))
                for key, inner in item.items()
            }
        if isinstance(item, list):
            return [copy(inner, max(above, own.inside), own) for inner in item]
        if not item or isinstance(item, bool):
            return item
        return change_leaf(item, secrecy >= Secrecy.SECTION or bool(secrecy and looks_like_token(str(item))))

    above = own = Secrecy.NONE
    for key in path:
        above, own = max(above, own.inside), _under(own, key, value)
    return copy(value, above, own)


def _under(parent: Secrecy, key: str, value: Any) -> Secrecy:
    is_sections_own = parent is Secrecy.SECTION and key.lower() in SECTIONS_OWN and isinstance(value, str)
    return Secrecy.SECTION if is_sections_own else secrecy_of(key)


def _by_label(pair: Any, key: str) -> Secrecy:
    """Return the secrecy of the value in a pair such as {"name": "password", "value": ...}."""
    label = pair.get("name", pair.get("key")) if key == "value" else None
    return secrecy_of(label) if isinstance(label, str) else Secrecy.NONE
