"""A class that is only its annotated fields, which are given by name.

It is for what a call from a shell must load: making named tuples would be a twentieth of such a call.
"""

from typing import TYPE_CHECKING, Any

__all__ = ["Struct", "dataclass_transform"]

if TYPE_CHECKING:
    from typing_extensions import Self, dataclass_transform
else:

    def dataclass_transform(**_):
        return lambda cls: cls


@dataclass_transform(kw_only_default=True)
class Struct:
    def __init__(self, **values: Any) -> None:
        vars(self).update(values)

    def __eq__(self, other: object) -> bool:
        names = {*vars(self), *getattr(other, "__dict__", ())}
        return type(other) is type(self) and all(getattr(self, name) == getattr(other, name) for name in names)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{name}={value!r}' for name, value in vars(self).items())})"

    def replace(self, **changes: Any) -> "Self":
        changed = object.__new__(type(self))
        vars(changed).update(vars(self), **changes)
        return changed
