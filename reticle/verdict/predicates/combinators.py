"""The three kinds that are made of other predicates."""

from typing import Any, Iterator, List, Sequence, Tuple

from reticle.base.record import key
from reticle.base.schema import refuse
from reticle.compat import arguments
from reticle.model.evidence import Evidence
from reticle.model.steps.claim import Claim, Predicate
from reticle.model.verdict import Finding
from reticle.verdict.claims.logic import all_of, any_of, negated


class Combinator(Claim):
    def take_given_parts(self) -> List[Any]:
        """Hand over its parts as they were written, to be parsed into `parts`."""
        raise NotImplementedError


class _OfSeveral(Combinator):
    predicates: Sequence[Any] = key(aliases=arguments.PARTS)

    def validate(self, where: str) -> None:
        if not self.predicates:
            raise refuse(f'"predicates" in {where} is empty, so it would check nothing. Give at least one.')

    def take_given_parts(self) -> List[Any]:
        given, self.predicates = list(self.predicates), ()
        return given


class AllOf(_OfSeveral):
    """Every part holds."""

    kind = "allOf"

    def weigh(self, evidence: Evidence, affirmed: bool = True) -> Finding:
        return all_of([part.weigh(evidence, affirmed) for part in self.parts])


class AnyOf(_OfSeveral):
    """At least one part holds."""

    kind = "anyOf"

    @property
    def has_alternatives(self) -> bool:
        return True

    def weigh(self, evidence: Evidence, affirmed: bool = True) -> Finding:
        return any_of([part.weigh(evidence, affirmed) for part in self.parts])


class Not(Combinator):
    """Its part does not hold."""

    kind = "not"

    predicate: Any = key(aliases=arguments.PARTS)

    def take_given_parts(self) -> List[Any]:
        given, self.predicate = [self.predicate], None
        return given

    @property
    def has_alternatives(self) -> bool:
        return True

    def signed_leaves(self, affirmed: bool = True) -> Iterator[Tuple[Predicate, bool]]:
        return self.parts[0].signed_leaves(not affirmed)

    def weigh(self, evidence: Evidence, affirmed: bool = True) -> Finding:
        return negated(self.parts[0].weigh(evidence, not affirmed))
