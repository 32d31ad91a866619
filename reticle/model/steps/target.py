"""Targets: how an agent names elements."""

import re
from typing import Any, List, Mapping, Optional, Sequence, Union

from reticle.base.record import Record, internal, key
from reticle.base.schema import Json, Key, brief, check, convert, is_placeholder, refuse
from reticle.compat import arguments

NAMING_KEYS = ("role", "name", "text", "label", "placeholder", "testid", "alt", "css", "component")
BY_KEYS = {"by": Key("string", choices=NAMING_KEYS), "value": Key("string")}
PARTIAL_GRADE = 1  # The probe's grade for a name that only contains the one asked for.


def is_ref(text: Optional["Scope"]) -> bool:
    return isinstance(text, str) and bool(re.fullmatch(r"e\d+", text))


def parse_scope(given: Any, where: str) -> "Scope":
    """Return a selector, a ref or a target. An editor that allows one type for a key sends a target as a string."""
    if isinstance(given, dict) or (isinstance(given, str) and given.lstrip().startswith("{")):
        target = Target.parse(given, where)
        return target.ref or target
    return str(convert(given, Key("string", may_be_blank=False), where))


def scope_key() -> Any:
    """Declare a key that holds a scope."""
    return key(default=None, type="any", parse=parse_scope, doc="A CSS selector, a ref or a target.")


def describe_scope(scope: Optional["Scope"]) -> str:
    return f"({scope.describe()})" if isinstance(scope, Target) else brief(scope)


def check_naming(given: Any, keys: Mapping[str, Key], where: str) -> Json:
    """Return a target's keys, checked as by `check`.

    An empty name beside a role asks for an element with no name, unless other keys are empty too.
    """
    written, fields = convert(given, Key("object"), where), check(given, keys, where)
    is_meant = "role" in fields and [name for name in written if is_placeholder(written[name])] == ["name"]
    return {**fields, "name": ""} if is_meant and written["name"] == "" else fields


class Target(Record):
    may_be_placeholder = True

    role: Optional[str] = None
    name: Optional[str] = None
    text: Optional[str] = None
    label: Optional[str] = None
    placeholder: Optional[str] = None
    testid: Optional[str] = key(default=None, aliases=arguments.TESTID)
    alt: Optional[str] = None
    css: Optional[str] = None
    component: Optional[str] = None
    ref: Optional[str] = None
    nth: Optional[int] = key(default=None, doc="From 0; -1 is the last.", least=None)
    scope: Optional["Scope"] = scope_key()
    exact: bool = internal(default=False)  # Whether a name that only contains its words is no match.

    @classmethod
    def parse(cls, given: Any, where: str = "the target", omit: Sequence[str] = ()) -> "Target":
        fields = check_naming(given, {**cls.json_keys(omit), **BY_KEYS}, where)
        if ("by" in fields) != ("value" in fields):
            raise refuse(f'{where} must give "by" and "value" together, as in {{"by": "role", "value": "button"}}.')
        if "by" in fields:
            by = fields.pop("by")
            fields[by] = fields.pop("value")
        return cls.from_checked(fields, where)

    @classmethod
    def load(cls, sent: Json) -> "Target":
        target = super().load(sent)
        return target.replace(scope=cls.load(sent["scope"])) if isinstance(sent.get("scope"), dict) else target

    def validate(self, where: str) -> None:
        given = self.to_json()
        blank = [name for name, value in given.items() if name not in ("name", "nth", "scope") and not value.strip()]
        if blank:
            raise refuse(f'"{blank[0]}" in {where} is empty. Give it a value or leave it out.')
        if not any(given.get(name) for name in (*NAMING_KEYS, "ref")):
            raise refuse(f"{where} names nothing. Give one of: {', '.join(NAMING_KEYS)}.")
        if self.ref and len(given) > 1:
            raise refuse(f'{where} has both a ref and other keys. Give the ref alone, or as "scope".')

    @property
    def has_ref(self) -> bool:
        return bool(self.ref) or (self.scope.has_ref if isinstance(self.scope, Target) else is_ref(self.scope))

    @property
    def words(self) -> List[str]:
        """What it calls the element, its role aside."""
        return [value for name, value in self.to_json().items() if name in NAMING_KEYS and name != "role"]

    def describe(self) -> str:
        words = [self.role or self.ref or "element", *([] if self.name is None else [brief(self.name)])]
        rest = {name: value for name, value in self.to_json().items() if name not in ("role", "name", "ref", "scope")}
        words += [f"{name}={brief(value)}" for name, value in rest.items()]
        return " ".join([*words, *([f"scope={describe_scope(self.scope)}"] if self.scope else [])])


Scope = Union[str, Target]  # A CSS selector, a ref, or a target.
