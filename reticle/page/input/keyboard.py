"""Puts text into a field in the way that the field takes it, and owns up if it did not."""

import re
import sys
from typing import List, Optional, Sequence

from reticle.base.record import Record, key
from reticle.browser.channel import InputAction
from reticle.browser.protocol.input_actions import holding, typing
from reticle.page.input.sender import Sender

_MAX_RETYPED = 200  # Characters. No mask is longer.
_ISO_DATE = re.compile(r"(?P<year>\d{4})-(?P<month>\d\d)-(?P<day>\d\d)(?:[T ](?P<time>.+))?")
_PART = re.compile(r"\d+|[^\W\d_]+")


class _Outcome(Record):
    """What a field came to hold."""

    kept: Optional[str] = None  # Its text, if that is not what it was given.
    is_missing: bool = key(default=False, name="isMissing")  # It lacks letters or digits that it was given.
    max_length: int = key(default=0, name="maxLength")  # The limit that cut the text.
    was_redrawn: bool = key(default=False, name="wasRedrawn")


class _Filled(Record):
    needs_keys: bool = key(default=False, name="needsKeys")  # It did not take the text whole.
    rest: str = ""  # For the next field, which the app has given the focus.
    outcome: _Outcome = _Outcome()


class Part(Record):
    """One part of a date or a time."""

    most: int = 0
    text: str = ""


def fill(value: str, sender: Sender) -> None:
    kind = sender.aim.control.kind
    if kind == "parts":
        _fill_parts(value, sender)
        return
    if kind == "editor":
        # An editor that renders only part of its text selects all of it only for its own shortcut.
        sender.call("focus")
        sender.send(_select_all(sender) + ([] if value else holding(["Backspace"])))
        if value and _Filled.load(sender.call("fill", value=value, isEditor=True) or {}).needs_keys:
            sender.send(typing(value))
        return
    filled = _Filled.load(sender.call("fill", value=value) or {})
    if filled.rest:
        sender.send(typing(filled.rest))
    elif filled.needs_keys and len(value) <= _MAX_RETYPED and _is_one_line(value):
        sender.send([*_select_all(sender), *holding(["Backspace"]), *typing(value)])
        _report(_outcome_of(value, sender, is_whole=True), sender)
    else:
        _report(filled.outcome, sender)


def type_text(text: str, sender: Sender) -> None:
    if sender.aim.control.kind == "parts" and text:
        _fill_parts(text, sender)
        return
    press(typing(text), sender)
    if _is_one_line(text) and sender.aim.control.kind == "field":
        _report(_outcome_of(text, sender, is_whole=False), sender)


def press(keys: Sequence[InputAction], sender: Sender) -> None:
    """Send keys, once the target has the focus if there is one."""
    if sender.aimed:
        sender.call("focus", toEnd=True)
    sender.send(keys)


def _is_one_line(text: str) -> bool:
    """Return whether typing it presses neither Enter nor Tab."""
    return not re.search("[\n\t]", text)


def _select_all(sender: Sender) -> List[InputAction]:
    is_mac = sys.platform == "darwin" and not sender.page.settings.grid
    return holding(["Meta" if is_mac else "Control", "a"])


def _outcome_of(value: str, sender: Sender, is_whole: bool) -> _Outcome:
    return _Outcome.load(sender.call("typedOutcome", value=value, isWhole=is_whole) or {})


def _report(outcome: _Outcome, sender: Sender) -> None:
    holds = "" if outcome.kept is None else f"the field holds {outcome.kept!r}"
    if outcome.was_redrawn:
        sender.own_up("the field lost the focus, as the page drew it anew")
    elif outcome.is_missing:
        sender.own_up(f"{holds}, and not all that it was given" if holds else "the field did not take the text")
    elif outcome.max_length:
        sender.cut_at = outcome.max_length
        sender.notes.append(f"{holds or 'the text was cut'}: its maxlength is {outcome.max_length}")
    elif holds:
        sender.notes.append(holds)


def _fill_parts(value: str, sender: Sender) -> None:
    """Type each part of a date into its own box."""
    texts = split_into_parts(value, _read_parts(sender))
    for index, text in enumerate(texts):
        sender.call("focusPart", index=index)
        sender.send(typing(text) if text else holding(["Backspace"]) * 4)
    shown = [part.text.strip() for part in _read_parts(sender)]
    numbers = [(text, now) for text, now in zip(texts, shown) if text.isdigit() and len(text) <= 4]
    if any(not now.isalpha() and now.lstrip("0") != text.lstrip("0") for text, now in numbers):
        sender.own_up(f"the field holds {' '.join(shown)!r}, and not what it was given")


def _read_parts(sender: Sender) -> List[Part]:
    return [Part.load(part) for part in sender.call("readParts") or ()]


def split_into_parts(value: str, parts: Sequence[Part]) -> List[str]:
    """Return the text for each part. An ISO date is put in the field's own order, which shows in each part's limit."""
    if not value:
        return [""] * len(parts)
    date = _ISO_DATE.fullmatch(value.strip())
    units = ["year" if part.most >= 100 else "day" if part.most >= 28 else "month" for part in parts[:3]]
    if date and len(set(units)) == 3:
        return [*(date.group(unit) for unit in units), *_PART.findall(date.group("time") or "")][: len(parts)]
    return [text if text.isdigit() else text[0] for text in _PART.findall(value)][: len(parts)]
