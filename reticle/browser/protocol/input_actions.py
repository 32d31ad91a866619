"""WebDriver's input actions: those that make up each gesture, and their form in BiDi."""

from typing import Dict, List, Sequence, Tuple

from reticle.base.schema import Json, brief, refuse, suggest
from reticle.browser.channel import InputAction, Point

BUTTONS = ("left", "middle", "right")

# WebDriver's code points for the keys that type nothing.
_KEYS = {
    "Backspace": "\ue003",
    "Tab": "\ue004",
    "Enter": "\ue006",
    "Shift": "\ue008",
    "Control": "\ue009",
    "Alt": "\ue00a",
    "Escape": "\ue00c",
    "PageUp": "\ue00e",
    "PageDown": "\ue00f",
    "End": "\ue010",
    "Home": "\ue011",
    "ArrowLeft": "\ue012",
    "ArrowUp": "\ue013",
    "ArrowRight": "\ue014",
    "ArrowDown": "\ue015",
    "Insert": "\ue016",
    "Delete": "\ue017",
    "Meta": "\ue03d",
    **{f"F{number}": chr(0xE030 + number) for number in range(1, 13)},
}
_NICKNAMES = {
    "ctrl": "Control",
    "cmd": "Meta",
    "command": "Meta",
    "option": "Alt",
    "esc": "Escape",
    "return": "Enter",
    "del": "Delete",
    "space": " ",
}
_TYPED = {"\n": "Enter", "\t": "Tab"}
_DRAG_STEPS = 6
_REST_MS = 80
_SOURCES: Dict[str, Json] = {
    "mouse": {"type": "pointer"},
    "finger": {"type": "pointer", "parameters": {"pointerType": "touch"}},
    "keyboard": {"type": "key"},
    "wheel": {"type": "wheel"},
}


def key_named(name: str) -> str:
    """Return a key as KeyboardEvent.key calls it."""
    known = {**{key.lower(): key for key in _KEYS}, **_NICKNAMES}
    key = name if len(name) == 1 else known.get(name.lower()) or known.get(f"arrow{name.lower()}")
    if not key:
        raise refuse(
            f"there is no key called {brief(name)}.{suggest(name, _KEYS)} Press one key, such as Enter or Control+a; "
            "`type` sends text."
        )
    return key


def holding(keys: Sequence[str], inner: Sequence[InputAction] = ()) -> List[InputAction]:
    return [
        *(InputAction("keyDown", key=key) for key in keys),
        *inner,
        *(InputAction("keyUp", key=key) for key in reversed(keys)),
    ]


def typing(text: str) -> List[InputAction]:
    return [action for letter in text.replace("\r\n", "\n") for action in holding([_TYPED.get(letter, letter)])]


def clicking(point: Point, button: str = "left", times: int = 1, hold_ms: int = 0) -> List[InputAction]:
    number = BUTTONS.index(button)
    press = [
        InputAction("down", point, number),
        *([InputAction("pause", number=hold_ms)] if hold_ms else []),
        InputAction("up", point, number),
    ]
    return [InputAction("move", point), *press * times]


def pressing(point: Point, hold_ms: int) -> List[InputAction]:
    """Return the start of a drag. Each part of one has a pause, so that all go by BiDi, which knows what is held."""
    return [InputAction("move", point), InputAction("down", point), InputAction("pause", number=hold_ms)]


def carrying(start: Point, end: Point, steps: int = _DRAG_STEPS) -> List[InputAction]:
    """Return the moves of a drag. Libraries begin one only after a few, and work out where it is once a frame."""
    actions = []
    for step in range(1, steps + 1):
        x, y = (origin + (goal - origin) * step // steps for origin, goal in zip(start, end))
        actions += [InputAction("move", (x, y)), InputAction("pause", number=20)]
    return actions


def releasing(point: Point) -> List[InputAction]:
    """Return the end of a drag. The pointer rests before it lets go, or a map would glide on."""
    return [InputAction("pause", number=_REST_MS), InputAction("up", point)]


def for_bidi(actions: Sequence[InputAction]) -> List[Json]:
    """Return the actions as BiDi's sources. It runs those tick by tick, so each waits while another acts."""
    ticks = [tick for action in actions for tick in _ticks(action)]
    return [
        {**_SOURCES[name], "id": name, "actions": [does if by == name else {"type": "pause"} for by, does in ticks]}
        for name in dict.fromkeys(by for by, _ in ticks)
    ]


def _ticks(action: InputAction) -> List[Tuple[str, Json]]:
    """Return an action's ticks, each as a source and what that does."""
    at = {"x": action.point[0], "y": action.point[1]}
    if action.type.startswith("key"):
        return [("keyboard", {"type": action.type, "value": _KEYS.get(action.key, action.key)})]
    if action.type == "wheel":
        return [("wheel", {"type": "scroll", **at, "deltaX": action.delta[0], "deltaY": action.delta[1]})]
    if action.type == "tap":
        touches: List[Json] = [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        return [("finger", touch) for touch in ({"type": "pointerMove", **at}, *touches)]
    if action.type == "move":
        return [("mouse", {"type": "pointerMove", **at})]
    if action.type == "pause":
        return [("mouse", {"type": "pause", "duration": action.number})]
    return [("mouse", {"type": f"pointer{action.type.title()}", "button": action.number})]
