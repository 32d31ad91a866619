"""A claim, as a Python program builds and combines it."""

from typing import Any, List, Mapping

from reticle.api.arguments import as_json
from reticle.base.schema import Json, refuse


class Claim:
    """What must be so. Combine claims with `&`, `|` and `~`."""

    def __init__(self, predicate: Mapping[str, Any]) -> None:
        """Wrap a predicate, given as a tool takes it."""
        self._predicate: Json = as_json(predicate)

    def __and__(self, other: "Claim") -> "Claim":
        return self._joined("allOf", other)

    def __or__(self, other: "Claim") -> "Claim":
        return self._joined("anyOf", other)

    def __invert__(self) -> "Claim":
        return Claim({"kind": "not", "predicate": self})

    def __bool__(self) -> bool:
        """Refuse, as `a and b` would quietly claim only b, and `assert a` would check nothing."""
        advice = "Combine claims with &, | and ~, and give them to an action as `until`, or to page.expect."
        raise refuse(f"a claim is neither true nor false until a page judges it. {advice}")

    def __repr__(self) -> str:
        return f"Claim({self._predicate!r})"

    def to_json(self) -> Json:
        return dict(self._predicate)

    def _joined(self, kind: str, other: "Claim") -> "Claim":
        if not isinstance(other, Claim):
            raise refuse(f"a claim can be combined only with another, not with a {type(other).__name__}.")
        return Claim({"kind": kind, "predicates": self._parts(kind) + other._parts(kind)})

    def _parts(self, kind: str) -> List[Json]:
        """Return the operands to join. A chain of one kind stays flat, as the depth of a claim is limited."""
        is_chain = self._predicate.get("kind") == kind and set(self._predicate) == {"kind", "predicates"}
        return list(self._predicate["predicates"]) if is_chain else [self._predicate]
