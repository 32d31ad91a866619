"""Reads a claim as an agent wrote it. Whatever is accepted here will be checked in full."""

import itertools
from typing import Any, Iterator, Optional

from reticle.base.record import without_foreign_placeholders
from reticle.base.schema import Key, brief, convert, refuse, suggest
from reticle.model.steps.claim import Claim
from reticle.verdict.claims.dynamic import DynamicPredicate
from reticle.verdict.predicates import KINDS
from reticle.verdict.predicates.combinators import Combinator

MAX_PARTS = 200
MAX_DEPTH = 16


def parse_claim(given: Any, where: str = "the predicate") -> Claim:
    written = convert(given, Key("object"), where)
    return _parse(written, where, itertools.count(), None, 0).replace(written=written)


def _parse(given: Any, where: str, numbers: Iterator[int], since: Optional[int], depth: int) -> Claim:
    if depth > MAX_DEPTH:
        raise refuse(f"the predicate is nested more than {MAX_DEPTH} deep. Flatten it.")
    fields = dict(convert(given, Key("object"), where))
    fields = {name: value for name, value in fields.items() if name not in ("kind", "type") or value}
    kind = fields.pop("kind") if "kind" in fields else fields.pop("type", None)
    if not isinstance(kind, str) or kind not in KINDS:
        said = f"has the unknown kind {brief(kind)}.{suggest(str(kind), KINDS)}" if kind else 'has no "kind".'
        raise refuse(f"{where} {said} The kinds are: {', '.join(KINDS)}.")
    fields = without_foreign_placeholders(fields, KINDS[kind], KINDS.values())
    dynamic = DynamicPredicate.take_from(KINDS[kind], fields, f"{where} ({kind})")
    claim = KINDS[kind].parse(fields, f"{where} ({kind})")
    claim.parse_inner(parse_claim, f"{where} ({kind})")
    claim = dynamic.replace(template=claim, kind=kind, since=claim.since) if dynamic else claim
    since = since if claim.since is None else claim.since
    if isinstance(claim, Combinator):
        inner = enumerate(claim.take_given_parts(), 1)
        parts = [_parse(part, f"part {at} of {kind}", numbers, since, depth + 1) for at, part in inner]
        return claim.replace(since=since, parts=parts)
    number = next(numbers)
    if number >= MAX_PARTS:
        raise refuse(f"the predicate has more than {MAX_PARTS} parts. Split it.")
    return claim.replace(since=since, number=number)
