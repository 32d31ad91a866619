"""SvelteKit and React Router write a value as a flat list, in which objects and lists hold indexes."""

import re
from typing import Any, Dict, List

_MAX_DEPTH = 20
_MAX_ITEMS = 50
_MAPS = ("Map", "M")  # In SvelteKit, and in React Router.
_ERROR = "SanitizedError"
_KEY_BY_INDEX = re.compile(r"_\d{1,9}")


def unflattened(table: Any) -> Any:
    """Return the table's value. What it holds twice, or inside itself, is read once."""
    return _Table(table).value_at(0, 0) if isinstance(table, list) else None


class _Table:
    def __init__(self, cells: List[Any]) -> None:
        self._cells = cells
        self._read: Dict[int, None] = {}

    def value_at(self, index: Any, depth: int) -> Any:
        if type(index) is not int or not 0 <= index < len(self._cells) or depth > _MAX_DEPTH:
            return None
        cell = self._cells[index]
        if not isinstance(cell, (dict, list)):
            return cell
        if index in self._read:
            return None
        self._read[index] = None
        if isinstance(cell, list):
            return self._of_list(cell, depth)
        return {self._name(key): self.value_at(item, depth + 1) for key, item in list(cell.items())[:_MAX_ITEMS]}

    def _of_list(self, cell: List[Any], depth: int) -> Any:
        """Return a list, or a value that has its type's name first. Any other such name reads as None."""
        items = [self.value_at(item, depth + 1) for item in cell[:_MAX_ITEMS]]
        if cell and cell[0] in _MAPS:
            return dict(zip(map(str, items[1::2]), items[2::2]))
        if cell and cell[0] == _ERROR:
            return dict(zip(("name", "message"), items[1:]))
        return items

    def _name(self, key: str) -> str:
        return str(self.value_at(int(key[1:]), _MAX_DEPTH)) if _KEY_BY_INDEX.fullmatch(key) else key
