"""How each action is carried out.

A gesture is planned first, so that a bad argument is refused before anything is touched.
"""

import contextlib
import functools
from typing import Callable, List, Optional
from urllib.parse import urljoin, urlsplit

from reticle.base.deadline import Deadline
from reticle.base.errors import ReticleError
from reticle.base.origin import origin_of
from reticle.base.record import key
from reticle.base.schema import Key, brief, convert, refuse
from reticle.browser.channel import InputAction
from reticle.browser.errors import FrameGone
from reticle.browser.protocol.input_actions import clicking, holding, key_named
from reticle.model.steps import action as actions
from reticle.model.steps.target import Target
from reticle.page.input import drags, keyboard
from reticle.page.input.aim import Aim, aim
from reticle.page.input.sender import Sender
from reticle.page.input.uploads import files_of

_OPTION_SECONDS = 1.0
_DONE_BY_THE_PROBE = {"focus": "focus", "blur": "blur", "submit": "submit", "scrollIntoView": "reveal"}

Gesture = Callable[[], object]


class _Option(Target):
    option_value: Optional[str] = key(default=None, name="optionValue")  # Lets an option's value stand for its name.

    def describe(self) -> str:
        return Target(role=self.role, name=self.name).describe()


@functools.singledispatch
def plan(action: actions.Action, sender: Sender) -> Gesture:
    return lambda: sender.call(_DONE_BY_THE_PROBE[action.kind])


def review(action: actions.Action, sender: Sender) -> None:
    """Note a box that did not stay as it was put, once own work has ended."""
    if isinstance(action, actions.Check):
        with contextlib.suppress(ReticleError):
            if sender.page.ask_about(sender.aim.element, "isChecked", sender.deadline.within(1)) != action.wanted:
                sender.notes.append(f"it did not stay {action.kind}ed")


@plan.register(actions.Click)
def _click(action: actions.Click, sender: Sender) -> Gesture:
    times = 2 if isinstance(action, actions.DoubleClick) else 1
    presses = clicking(sender.aim.point, action.button, times, action.hold_ms)
    return functools.partial(sender.send, holding([key_named(name) for name in action.modifiers], presses))


@plan.register(actions.Hover)
def _hover(_action: actions.Hover, sender: Sender) -> Gesture:
    return lambda: sender.send([InputAction("move", sender.aim.point)])


@plan.register(actions.Tap)
def _tap(_action: actions.Tap, sender: Sender) -> Gesture:
    sender.page.channel.require_drive("A tap")
    return lambda: sender.send([InputAction("tap", sender.aim.point)])


@plan.register(actions.Wheel)
def _wheel(action: actions.Wheel, sender: Sender) -> Gesture:
    turn = [InputAction("move", sender.aim.point), InputAction("wheel", sender.aim.point, delta=(action.dx, action.dy))]
    inputs = holding([key_named(name) for name in action.modifiers], turn)

    def gesture() -> None:
        sender.send(inputs)
        sender.call("nextFrame")  # The browser hands the wheel to the page with a frame.

    return gesture


@plan.register(actions.Paste)
def _paste(action: actions.Paste, sender: Sender) -> Gesture:
    return lambda: sender.call("pasteInto", text=action.text)


@plan.register(actions.Fill)
@plan.register(actions.Clear)
def _fill(action: actions.Edit, sender: Sender) -> Gesture:
    value = action.value if isinstance(action, actions.Fill) else ""
    if sender.aim.control.kind not in ("field", "editor", "parts"):
        raise _wrong_kind(action, sender.aim, "a text field or an editor")
    return lambda: keyboard.fill(value, sender)


@plan.register(actions.TypeText)
def _type(action: actions.TypeText, sender: Sender) -> Gesture:
    return lambda: keyboard.type_text(action.text, sender)


@plan.register(actions.Press)
def _press(action: actions.Press, sender: Sender) -> Gesture:
    chord = [part or "+" for part in action.text.replace("++", "+").split("+")] if action.text[1:] else [action.text]
    keys = holding([key_named(name) for name in (*action.modifiers, *chord)])
    return lambda: keyboard.press(keys, sender)


@plan.register(actions.Check)
def _check(action: actions.Check, sender: Sender) -> Gesture:
    control = sender.aim.control
    if control.checked is None or (not action.wanted and control.role == "radio"):
        needed = "a checkbox, a switch or a radio button" if action.wanted else "a checkbox or a switch"
        raise _wrong_kind(action, sender.aim, needed)
    if control.checked == action.wanted:
        sender.notes.append(f"it was {action.kind}ed already")
        return lambda: None
    return lambda: sender.send(clicking(sender.aim.point))


@plan.register(actions.Select)
def _select(action: actions.Select, sender: Sender) -> Gesture:
    given = action.value if isinstance(action.value, list) else [action.value]
    values: List[str] = convert(given, Key("array"), '"value" in the args of select')
    if not values:
        raise refuse('"value" in the args of select is empty. Give an option.')
    control = sender.aim.control
    if control.kind == "select":
        return lambda: sender.call("choose", values=values)

    def gesture() -> None:
        if control.role != "listbox" and not control.expanded:
            sender.send(clicking(sender.aim.point))
        for value in values:
            sender.send(clicking(_option(value, sender).point))

    return gesture


@plan.register(actions.Upload)
def _upload(action: actions.Upload, sender: Sender) -> Gesture:
    files = [file.to_json() for file in files_of(action, sender.page.settings.project)]

    def gesture() -> None:
        if sender.call("offerFiles", files=files):
            button = aim(
                sender.page, sender.aim.target, actions.Click.needs, Deadline(_OPTION_SECONDS), sender.deadline
            )
            sender.aimed = button
            sender.send(clicking(button.point))
            sender.call("answerChooser", files=files)

    return gesture


@plan.register(actions.Send)
def _send(action: actions.Send, sender: Sender) -> Gesture:
    page = sender.page
    if not page.url.startswith("http"):
        raise refuse("a request is sent from a page of the app. Open one with reticle_navigate first.")
    url = urljoin(page.url, action.url.replace("\\", "/"))
    if not origin_of(url) or urlsplit(url).username is not None or not page.site.is_first_party(url):
        raise refuse(
            f"{brief(action.url)} is not on the app's own site, so nothing was sent. See the firstParty setting."
        )

    def gesture() -> None:
        with contextlib.suppress(FrameGone):  # It is never asked twice.
            page.frames.ask(page.frames.top, "sendRequest", {**action.to_json(), "url": url}, sender.deadline.left)

    return gesture


@plan.register(actions.Drag)
def _drag(action: actions.Drag, sender: Sender) -> Gesture:
    return drags.plan(action, sender)


def _option(value: str, sender: Sender) -> Aim:
    """Find an option of an ARIA list, which may offer it only once it has been typed."""
    target = _Option(role="option", name=value, option_value=value)
    try:
        return aim(sender.page, target, actions.Click.needs, Deadline(_OPTION_SECONDS), sender.deadline)
    except ReticleError as error:
        if error.code != "no_match" or sender.aim.control.kind != "field":
            raise
    sender.call("fill", value=value)
    return aim(sender.page, target, actions.Click.needs, Deadline(3 * _OPTION_SECONDS), sender.deadline)


def _wrong_kind(action: actions.Action, aimed: Aim, needed: str) -> ReticleError:
    found = aimed.control.role or aimed.control.kind
    fact = f"{action.kind} needs {needed}, and {aimed.target.describe()} is a {found}."
    return ReticleError("wrong_element", f"{fact} Take a reticle_snapshot.", fact)
