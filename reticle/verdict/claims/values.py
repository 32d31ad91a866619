"""Compares JSON values as a claim means them: true is not 1, and a key is not a value."""

import operator
import re
from typing import Any, List, Optional, Tuple

from reticle.base.schema import brief, refuse

_ORDERINGS = {"$gt": operator.gt, "$gte": operator.ge, "$lt": operator.lt, "$lte": operator.le}
_OPERATORS = (*_ORDERINGS, "$contains", "$length")


def path_steps(path: str) -> List[str]:
    """Split "items[0].name", "items.0.name" or "$.items.0.name"."""
    steps = [step for step in re.split(r"[.\[\]]", path) if step]
    return steps[1:] if steps[:1] == ["$"] else steps


def descend(value: Any, path: str) -> Tuple[bool, Any]:
    """Return whether a path is there, and its value."""
    for step in path_steps(path):
        if isinstance(value, dict) and step in value:
            value = value[step]
        elif isinstance(value, list) and step.isdecimal() and int(step) < len(value):
            value = value[int(step)]
        elif isinstance(value, (list, str)) and step == "length":
            value = len(value)
        else:
            return False, None
    return True, value


def is_comparison(expected: Any) -> bool:
    return isinstance(expected, dict) and any(key in _OPERATORS for key in expected)


def expectation(expected: Any, where: str) -> Any:
    """Refuse a misspelt or ill-typed operator, which would otherwise be compared as plain data."""
    if not isinstance(expected, dict) or not any(key.startswith("$") for key in expected):
        return expected
    for key, operand in expected.items():
        if key not in _OPERATORS:
            raise refuse(f"{where} has the unknown operator {brief(key)}. Use: {', '.join(_OPERATORS)}.")
        if key == "$length" and is_comparison(operand):
            expectation(operand, where)
        elif key == "$contains":
            pattern_of(operand, where)
        elif not _is_number(operand):
            raise refuse(f"{key} in {where} needs a number, not {brief(operand)}.")
    return expected


def amount(given: Any, where: str) -> Any:
    """Return a whole number or orderings such as {"$lt": 5}, and refuse anything else."""
    if isinstance(given, str) and given.isdecimal():
        return int(given)
    is_ordering = isinstance(given, dict) and given and all(name in _ORDERINGS for name in given)
    if not (is_ordering or (type(given) is int and given >= 0)):
        raise refuse(f"{where} is {brief(given)}. Give a whole number, or any of: {', '.join(_ORDERINGS)}.")
    return expectation(given, where)


def weigh_amount(seen: int, wanted: Any, may_grow: bool) -> Optional[bool]:
    """Return whether an amount is as wanted, or None if that hangs on what was not seen."""
    holds = satisfies(seen, wanted)
    if not may_grow:
        return holds
    bounds = wanted if isinstance(wanted, dict) else {"$gte": wanted, "$lte": wanted}
    upper = {name: bound for name, bound in bounds.items() if name in ("$lt", "$lte")}
    if upper and not satisfies(seen, upper):
        return False
    return True if holds and not upper else None


def pattern_of(given: Any, where: str) -> Any:
    """Return a pattern for `resembles`, and refuse a bad operator at any depth in it."""
    if is_comparison(given):
        return expectation(given, where)
    if isinstance(given, dict):
        for inner in given.values():
            pattern_of(inner, where)
    return given


def _is_number(value: Any) -> bool:
    return type(value) in (int, float)


def same(actual: Any, expected: Any) -> bool:
    if isinstance(expected, dict):
        return (
            isinstance(actual, dict)
            and set(actual) == set(expected)
            and all(same(actual[key], expected[key]) for key in expected)
        )
    if isinstance(expected, list):
        return isinstance(actual, list) and len(actual) == len(expected) and all(map(same, actual, expected))
    return bool(actual == expected) and isinstance(actual, bool) == isinstance(expected, bool)


def satisfies(actual: Any, expected: Any, length: Optional[int] = None) -> bool:
    """Return whether a value equals the expected one, or passes all its operators.

    `length` stands in for a value that was cut.
    """
    if not is_comparison(expected):
        return same(actual, expected)
    if length is None and isinstance(actual, (list, dict, str)):
        length = len(actual)
    return all(_passes(actual, name, operand, length) for name, operand in expected.items())


def _passes(actual: Any, name: str, operand: Any, length: Optional[int]) -> bool:
    if name == "$length":
        return length is not None and satisfies(length, operand)
    if name != "$contains":
        return _is_number(actual) and bool(_ORDERINGS[name](actual, operand))
    if isinstance(actual, list):
        return any(resembles(item, operand) for item in actual)
    if isinstance(actual, str):
        return isinstance(operand, str) and operand in actual
    return isinstance(operand, dict) and resembles(actual, operand)


def resembles(actual: Any, pattern: Any) -> bool:
    """Return whether a value has all that a pattern has. "*" is any value."""
    if isinstance(pattern, dict) and not is_comparison(pattern):
        return isinstance(actual, dict) and all(
            key in actual and resembles(actual[key], pattern[key]) for key in pattern
        )
    return pattern == "*" or satisfies(actual, pattern)
