"""A class whose annotated fields are also its JSON keys, so that they are declared once.

    class Size(Record):
        width: int = key(least=1)                           # No default, so it is required.
        full_page: bool = key(default=False, name="fullPage")

`parse` reads what a user wrote, and refuses what it does not know. `load` reads what our own probe sent.
This is not a dataclass because Python 3.6 has none, and a dataclass cannot parse.
"""

from typing import (
    Any,
    Callable,
    ClassVar,
    Dict,
    Iterable,
    NamedTuple,
    Optional,
    Sequence,
    Set,
    Tuple,
    Type,
    TypeVar,
    Union,
    get_type_hints,
)

from reticle.base.schema import Json, Key, check, is_placeholder
from reticle.base.struct import Struct, dataclass_transform

UNSET: Any = object()  # The default of a key for which null is a value.
_REQUIRED: Any = object()
_JSON_TYPES = {str: "string", int: "integer", float: "number", bool: "boolean"}
_R = TypeVar("_R", bound="Record")
Parser = Callable[[Any, str], Any]


class _Declaration(NamedTuple):
    default: Any
    name: Optional[str] = ""  # None for a field that is not in the JSON.
    rules: Dict[str, Any] = {}  # noqa: RUF012
    parse: Optional[Parser] = None


class _Field(NamedTuple):
    attribute: str
    default: Any
    key: Key
    record: Optional[Type["Record"]]  # What it holds, or what its items are.
    parse: Optional[Parser]


def key(*, default: Any = _REQUIRED, name: str = "", parse: Optional[Parser] = None, **rules: Any) -> Any:
    """Declare a key. `name` is its spelling in JSON, if that differs, and `rules` are those of `schema.Key`."""
    return _Declaration(default, name, rules, parse)


def internal(*, default: Any) -> Any:
    """Declare a field that is neither read from JSON nor written to it."""
    return _Declaration(default, None)


@dataclass_transform(kw_only_default=True, field_specifiers=(key, internal))
class Record(Struct):
    _declared: ClassVar[Dict[str, _Declaration]] = {}
    may_be_placeholder: ClassVar[bool] = False  # Whether one with only placeholders in it is itself a placeholder.

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        own = {name: value for name, value in vars(cls).items() if isinstance(value, _Declaration)}
        inherited = [pair for base in cls.__bases__[::-1] for pair in getattr(base, "_declared", {}).items()]
        cls._declared = {**dict(inherited), **own}
        for name, declaration in own.items():
            setattr(cls, name, declaration.default)

    @classmethod
    def json_keys(cls, omit: Sequence[str] = ()) -> Dict[str, Key]:
        return {name: field.key for name, field in _fields(cls).items() if name not in omit}

    @classmethod
    def parse(cls: Type[_R], given: Any, where: str, omit: Sequence[str] = ()) -> _R:
        """Return the record that a user wrote, or refuse it.

        `where` names the object in an error. The keys in `omit` are refused like unknown ones.
        """
        return cls.from_checked(check(given, cls.json_keys(omit), where), where)

    @classmethod
    def from_checked(cls: Type[_R], checked: Json, where: str) -> _R:
        fields = _fields(cls)
        given = {name: value for name, value in checked.items() if not _is_placeholder_record(fields[name], value)}
        record = cls(
            **{fields[name].attribute: _parsed(fields[name], value, name, where) for name, value in given.items()}
        )
        record.validate(where)
        return record

    @classmethod
    def load(cls: Type[_R], sent: Json) -> _R:
        fields, record = _fields(cls), cls()
        for name, value in sent.items():
            field = fields.get(name)
            if field and (value is not None or field.key.type == "any"):
                setattr(record, field.attribute, _loaded(field.record, value) if field.record else value)
        return record

    def validate(self, where: str) -> None:
        """Refuse keys that do not go together, and fill in what follows from them."""

    def to_json(self) -> Json:
        """Return the record as JSON, without the keys that have their default."""
        as_json = {}
        for name, field in _fields(type(self)).items():
            value = getattr(self, field.attribute)
            if value != field.default and not (field.default == () and not value):
                as_json[name] = _rendered(value)
        return as_json


def without_foreign_placeholders(given: Json, kind: Type[Record], family: Iterable[Type[Record]]) -> Json:
    """Return `given` without the empty keys that belong only to other kinds in the family.

    A model may fill in the keys of every kind of action or predicate, when it means one.
    """
    blank = {name for name, value in given.items() if is_placeholder(value)}
    foreign = blank and blank & {name for sibling in family for name in _spellings(sibling)} - _spellings(kind)
    return {name: value for name, value in given.items() if name not in foreign}


def _spellings(kind: Type[Record]) -> Set[str]:
    return {spelling for name, shape in kind.json_keys().items() for spelling in (name, *shape.aliases)}


_fields_by_class: Dict[type, Dict[str, _Field]] = {}


def _fields(cls: Type[Record]) -> Dict[str, _Field]:
    """Return a class's fields by JSON name. They are worked out on first use, as most processes use few classes."""
    if cls not in _fields_by_class:
        _fields_by_class[cls] = _find_fields(cls)
    return _fields_by_class[cls]


def _find_fields(cls: Type[Record]) -> Dict[str, _Field]:
    """Return a class's fields by JSON name, with a subclass's own first."""
    fields, hints = {}, get_type_hints(cls)
    for attribute in (name for base in cls.__mro__ for name in getattr(base, "__annotations__", ())):
        declared = cls._declared.get(attribute) or _Declaration(getattr(cls, attribute, _REQUIRED))
        if declared.name is not None and not str(hints[attribute]).startswith("typing.ClassVar"):
            shape, record = _shape(hints[attribute])
            implied = shape._replace(required=declared.default is _REQUIRED, empty_counts=declared.default is UNSET)
            shape = implied._replace(**declared.rules)
            fields[declared.name or attribute] = _Field(attribute, declared.default, shape, record, declared.parse)
    return fields


def _shape(hint: Any) -> Tuple[Key, Optional[Type[Record]]]:
    origin = getattr(hint, "__origin__", None)
    if origin is Union:
        return _shape(hint.__args__[0])
    if origin and issubclass(origin, dict):
        return Key("object"), None
    if origin:
        item, record = _shape(hint.__args__[0])
        return Key("array", items="any" if item.type == "object" else item.type), record
    if isinstance(hint, type) and issubclass(hint, Record):
        return Key("object"), hint
    return Key(_JSON_TYPES.get(hint, "any")), None


def _is_placeholder_record(field: _Field, value: Any) -> bool:
    is_optional_record = field.record and field.record.may_be_placeholder and field.default is not _REQUIRED
    return bool(is_optional_record and isinstance(value, dict) and all(map(is_placeholder, value.values())))


def _parsed(field: _Field, value: Any, name: str, where: str) -> Any:
    parse: Optional[Parser] = field.parse or (field.record.parse if field.record else None)
    if not parse:
        return value
    if field.parse or field.key.type != "array":
        return parse(value, f'"{name}" in {where}')
    return [parse(item, f'item {number} of "{name}"') for number, item in enumerate(value, 1)]


def _loaded(record: Type[Record], value: Any) -> Any:
    return [record.load(item) for item in value] if isinstance(value, list) else record.load(value)


def _rendered(value: Any) -> Any:
    if isinstance(value, (list, tuple)):
        return [_rendered(item) for item in value]
    return value.to_json() if isinstance(value, Record) else value
