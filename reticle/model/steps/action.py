"""Actions: what can be done to an element, the arguments of each, and what must be so of the element first."""

from typing import Any, ClassVar, Dict, Optional, Sequence, Type

from reticle.base.record import Record, key, without_foreign_placeholders
from reticle.base.schema import Json, refuse
from reticle.compat import arguments
from reticle.model.steps.target import Target

_POINTER: Sequence[str] = ("visible", "enabled", "still", "hit")
_KEYBOARD = ("visible", "enabled", "editable", "hit")
_FARTHEST = 1_000_000


class Action(Record):
    kind: ClassVar[str]
    needs: ClassVar[Sequence[str]] = ()
    on_field: ClassVar[bool] = False  # Whether a label or a wrapper stands for its control.
    is_press: ClassVar[bool] = False  # Whether it presses the pointer on the element, and so can miss it.
    needs_real_input: ClassVar[bool] = False  # Whether synthetic events may fail to do what it does.

    dialog: Optional[str] = key(default=None, choices=("accept", "dismiss"))
    prompt_text: Optional[str] = key(default=None, name="promptText", empty_counts=True)
    stay: bool = False  # Refuse to leave a page that asks first.

    @property
    def accepts_dialog(self) -> bool:
        return self.dialog == "accept" or (self.dialog is None and bool(self.prompt_text))


class Pointing(Action):
    """It may name a spot, from its target's top left corner."""

    needs = _POINTER

    x: Optional[float] = None
    y: Optional[float] = None

    @property
    def spot(self) -> Dict[str, float]:
        return {name: value for name, value in (("x", self.x), ("y", self.y)) if value is not None}


class Click(Pointing):
    kind, is_press = "click", True

    button: str = key(default="left", choices=("left", "middle", "right"))
    modifiers: Sequence[str] = ()
    hold_ms: int = key(default=0, name="holdMs", most=30_000)


class DoubleClick(Click):
    kind = "dblclick"


class Tap(Pointing):
    kind, is_press = "tap", True


class Hover(Pointing):
    kind, needs, needs_real_input = "hover", ("visible", "still", "hit"), True


class Wheel(Pointing):
    kind, needs, needs_real_input = "wheel", Hover.needs, True

    dx: int = key(default=0, least=-_FARTHEST, most=_FARTHEST)
    dy: int = key(default=0, least=-_FARTHEST, most=_FARTHEST)
    modifiers: Sequence[str] = ()

    def validate(self, where: str) -> None:
        if not self.dx and not self.dy:
            raise refuse('wheel needs "dx" or "dy", in pixels. A positive "dy" scrolls down.')


class Focus(Action):
    kind, needs, on_field = "focus", ("visible", "enabled"), True


class Blur(Action):
    kind, on_field = "blur", True


class Edit(Action):
    """An action that changes a field's text."""

    needs, on_field = _KEYBOARD, True

    @property
    def words(self) -> str:
        """What it puts in."""
        return ""


class Fill(Edit):
    kind = "fill"

    value: str = key(aliases=arguments.FILL_VALUE)

    @property
    def words(self) -> str:
        return self.value


class TypeText(Edit):
    kind = "type"

    text: str = key(aliases=arguments.TYPED_TEXT)

    @property
    def words(self) -> str:
        return self.text


class Paste(Edit):
    kind = "paste"

    text: str = key(aliases=arguments.TYPED_TEXT)

    @property
    def words(self) -> str:
        return self.text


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

    text: str = key(aliases=arguments.PRESS_TEXT)
    modifiers: Sequence[str] = ()


class Upload(Action):
    kind = "upload"

    path: Any = None  # A file, or a list of them.
    name: Optional[str] = None
    content: Optional[str] = key(default=None, empty_counts=True)
    type: Optional[str] = None


class ScrollIntoView(Action):
    kind, needs = "scrollIntoView", ("visible",)


class Drag(Pointing):
    kind, needs_real_input = "drag", True

    to_ref: Optional[str] = key(default=None, name="toRef")
    to: Optional[Target] = None
    hold_ms: int = key(default=0, name="holdMs", most=30_000)
    dx: int = key(default=0, least=-_FARTHEST, most=_FARTHEST)
    dy: int = key(default=0, least=-_FARTHEST, most=_FARTHEST)

    def validate(self, where: str) -> None:
        if (self.to_ref is not None) + (self.to is not None) + bool(self.dx or self.dy) != 1:
            raise refuse('drag needs one of "toRef", a target as "to", and a distance as "dx" and "dy".')

    @property
    def goal(self) -> Optional[Target]:
        return self.to if self.to_ref is None else Target(ref=self.to_ref)


class Send(Action):
    """A request from the page. It has a tool of its own, and no target."""

    kind = "request"

    method: str
    url: str
    body: Optional[str] = None
    type: Optional[str] = None


_ALL = (
    *(Click, DoubleClick, Hover, Focus, Blur, Fill, TypeText, Clear),
    *(Select, Check, Uncheck, Submit, Press, Upload, ScrollIntoView, Drag, Wheel, Tap, Paste),
)
ACTIONS: Dict[str, Type[Action]] = {action.kind: action for action in _ALL}


def parse_action(kind: str, args: Json) -> Action:
    given = {name: value for name, value in args.items() if name not in arguments.IGNORED_IN_AN_ACTION}
    return ACTIONS[kind].parse(without_foreign_placeholders(given, ACTIONS[kind], _ALL), f"the args of {kind}")
