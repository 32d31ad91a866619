"""A method for each action. Its keywords name the target, give the claim as `until`, and hold the action's `args`."""

import os
from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Any, Mapping, Optional, Sequence, Union

from reticle.api.arguments import camel_cased, split_target
from reticle.api.fault import AppFault
from reticle.api.verdict import Verdict
from reticle.base.schema import Json

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from reticle.api import keywords as kw

File = Union[str, "os.PathLike[str]"]

# A target has a `name` of its own.
_UPLOAD_KEYS = {"file_name": "name", "content_type": "type"}


class Actions(ABC):
    @abstractmethod
    def call(self, tool: str, arguments: Optional[Mapping[str, Any]] = None) -> Json:
        """Call a tool on the page."""

    def click(self, **keywords: "Unpack[kw.Click]") -> Verdict:
        """Click with the mouse."""
        return self._act("click", keywords)

    def dblclick(self, **keywords: "Unpack[kw.Click]") -> Verdict:
        """Click twice."""
        return self._act("dblclick", keywords)

    def tap(self, **keywords: "Unpack[kw.Pointer]") -> Verdict:
        """Touch with a finger."""
        return self._act("tap", keywords)

    def hover(self, **keywords: "Unpack[kw.Pointer]") -> Verdict:
        """Move the mouse onto it."""
        return self._act("hover", keywords)

    def wheel(self, **keywords: "Unpack[kw.Wheel]") -> Verdict:
        """Turn the mouse wheel over it."""
        return self._act("wheel", keywords)

    def drag(self, **keywords: "Unpack[kw.Drag]") -> Verdict:
        """Drag it `to` another target, or by `dx` and `dy`."""
        return self._act("drag", keywords)

    def focus(self, **keywords: "Unpack[kw.Action]") -> Verdict:
        """Give it the focus."""
        return self._act("focus", keywords)

    def blur(self, **keywords: "Unpack[kw.Action]") -> Verdict:
        """Take the focus from it."""
        return self._act("blur", keywords)

    def fill(self, value: str, **keywords: "Unpack[kw.Action]") -> Verdict:
        """Replace a field's text."""
        return self._act("fill", keywords, value=value)

    def type(self, value: str, **keywords: "Unpack[kw.Action]") -> Verdict:
        """Type key by key."""
        return self._act("type", keywords, text=value)

    def paste(self, value: str, **keywords: "Unpack[kw.Action]") -> Verdict:
        """Paste from the clipboard."""
        return self._act("paste", keywords, text=value)

    def clear(self, **keywords: "Unpack[kw.Action]") -> Verdict:
        """Empty a field."""
        return self._act("clear", keywords)

    def press(self, key: str, **keywords: "Unpack[kw.Press]") -> Verdict:
        """Press a key, such as "Enter". With no target, it goes to what has the focus."""
        return self._act("press", keywords, text=key)

    def select(self, value: Union[str, Sequence[str]], **keywords: "Unpack[kw.Action]") -> Verdict:
        """Choose options by value or label."""
        return self._act("select", keywords, value=value)

    def check(self, **keywords: "Unpack[kw.Action]") -> Verdict:
        """Tick it, unless it is ticked."""
        return self._act("check", keywords)

    def uncheck(self, **keywords: "Unpack[kw.Action]") -> Verdict:
        """Untick it, if it is ticked."""
        return self._act("uncheck", keywords)

    def submit(self, **keywords: "Unpack[kw.Action]") -> Verdict:
        """Submit its form."""
        return self._act("submit", keywords)

    def scroll_into_view(self, **keywords: "Unpack[kw.Action]") -> Verdict:
        """Scroll until it shows."""
        return self._act("scrollIntoView", keywords)

    def upload(self, path: Union[File, Sequence[File], None] = None, **keywords: "Unpack[kw.Upload]") -> Verdict:
        """Choose files from the project folder, or one made of `file_name` and `content`."""
        renamed = {_UPLOAD_KEYS[name]: value for name, value in keywords.items() if name in _UPLOAD_KEYS}
        rest = {name: value for name, value in keywords.items() if name not in _UPLOAD_KEYS}
        return self._act("upload", rest, path=path, **renamed)

    def _act(self, action: str, keywords: Mapping[str, Any], **leading: Any) -> Verdict:
        __tracebackhide__ = True
        target, args = split_target(keywords)
        judging: Json = {name: args.pop(name) for name in ("until", "timeout_ms") if name in args}
        asked = {"action": action, "target": target or None, "args": {**camel_cased(args), **leading}}
        verdict = Verdict(self.call("step", {**asked, **judging}))
        if verdict.verified == "no" and judging.get("until") is None:
            raise AppFault("step_failed", str(verdict))
        return verdict
