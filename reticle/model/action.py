"""Actions: what can be done to an element, the arguments of each, and what must be so of the element first."""

from typing import Any, ClassVar, Dict, Optional, Sequence, Type

from reticle.model.target import Target
from reticle.record import Record, key, without_foreign_placeholders
from reticle.schema import Json, refuse

_POINTER = ("visible", "enabled", "still", "hit")
_KEYBOARD = ("visible", "enabled", "editable", "hit")
_IGNORED = ("confirmDangerous", "native")


class Action(Record):
    kind: ClassVar[str]
    needs: ClassVar[Sequence[str]] = ()
    on_field: ClassVar[bool] = False  # Whether a label or a wrapper stands for its control.
    is_press: ClassVar[bool] = False  # Whether it presses the pointer on the element, and so can miss it.
    needs_real_input: ClassVar[bool] = False  # Whether synthetic events may fail to do what it does.

    dialog: Optional[str] = key(default=None, choices=("accept", "dismiss"))
    prompt_text: Optional[str] = key(default=None, name="promptText", empty_counts=True)

    @property
    def accepts_dialog(self) -> bool:
        return self.dialog == "accept" or (self.dialog is None and bool(self.prompt_text))


class Click(Action):
    kind, needs, is_press = "click", _POINTER, True

    button: str = key(default="left", choices=("left", "middle", "right"))
    modifiers: Sequence[str] = ()
    hold_ms: int = key(default=0, name="holdMs", most=30_000)


class DoubleClick(Click):
    kind = "dblclick"


class Hover(Action):
    kind, needs, needs_real_input = "hover", ("visible", "still", "hit"), True


class Focus(Action):
    kind, needs, on_field = "focus", ("visible", "enabled"), True


class Blur(Action):
    kind, on_field = "blur", True


class Edit(Action):
    """An action that changes a field's text."""

    needs, on_field = _KEYBOARD, True


class Fill(Edit):
    kind = "fill"

    value: str = key(aliases=("text",))


class TypeText(Edit):
    kind = "type"

    text: str = key(aliases=("value",))


class Clear(Edit):
    kind = "clear"


class Select(Action):
    kind, needs, on_field = "select", _POINTER, True

    value: Any  # An option, or a list of them.


class Check(Action):
    kind, needs, on_field, is_press = "check", _POINTER, True, True
    wanted: ClassVar[bool] = True


class Uncheck(Check):
    kind, wanted = "uncheck", False


class Submit(Action):
    kind, needs = "submit", ("visible", "enabled")


class Press(Action):
    kind, needs, on_field, needs_real_input = "press", ("visible", "enabled"), True, True

    text: str = key(aliases=("key",))
    modifiers: Sequence[str] = ()


class Upload(Action):
    kind = "upload"

    path: Any = None  # A file, or a list of them.
    name: Optional[str] = None
    content: Optional[str] = key(default=None, empty_counts=True)
    type: Optional[str] = None


class ScrollIntoView(Action):
    kind, needs = "scrollIntoView", ("visible",)


class Drag(Action):
    kind, needs, needs_real_input = "drag", _POINTER, True

    to_ref: Optional[str] = key(default=None, name="toRef")
    to: Optional[Target] = None

    def validate(self, where: str) -> None:
        if (self.to_ref is None) == (self.to is None):
            raise refuse('drag needs "toRef", or a target as "to".')

    @property
    def goal(self) -> Target:
        return self.to or Target(ref=self.to_ref)


_ALL = (
    *(Click, DoubleClick, Hover, Focus, Blur, Fill, TypeText, Clear),
    *(Select, Check, Uncheck, Submit, Press, Upload, ScrollIntoView, Drag),
)
ACTIONS: Dict[str, Type[Action]] = {action.kind: action for action in _ALL}


def parse_action(kind: str, args: Json) -> Action:
    given = {name: value for name, value in args.items() if name not in _IGNORED}
    return ACTIONS[kind].parse(without_foreign_placeholders(given, ACTIONS[kind], _ALL), f"the args of {kind}")
