"""Send a request from the page, as its own code would. It is judged and recorded like an action."""

import json
from typing import Any, Optional
from urllib.parse import urlencode

from reticle.base.record import internal, key
from reticle.base.schema import Json, is_placeholder, refuse
from reticle.engine.commands.act import Act, Hint
from reticle.model.steps.action import Send
from reticle.model.steps.target import Target

_METHODS = ("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS")
MAX_BODY_CHARACTERS = 2**20


class SendRequest(Act):
    tool, flow_only = "request", ("writes", "wrote", "typedInto")

    method: str = key(doc="Such as POST.")
    url: str = key(may_be_blank=False, doc="A path, or a URL of the app's own site.")
    body: Any = key(default=None, name="json", doc="The body, as JSON.", empty_counts=True)
    form: Optional[Json] = key(default=None, doc="The body, as a form's fields.")
    kind: str = internal(default=Send.kind)
    ref: Optional[str] = internal(default=None)
    target: Optional[Target] = internal(default=None)
    element: Optional[Hint] = internal(default=None)
    exact: bool = internal(default=False)
    args: Optional[Json] = internal(default=None)

    def validate(self, where: str) -> None:
        self.method = self.method.strip().upper()
        has_no_use_for_json = self.form is not None or self.method in ("GET", "HEAD")
        if self.body == "" or (has_no_use_for_json and is_placeholder(self.body)):
            self.body = None
        if self.method not in _METHODS:
            raise refuse(f'"method" in {where} must be one of: {", ".join(_METHODS)}.')
        if self.body is not None and self.form is not None:
            raise refuse(f'{where} has both "json" and "form". Keep one.')
        self.action = Send(method=self.method, url=self.url)
        if self.form is not None:
            self.action = self.action.replace(body=_as_form(self.form), type="application/x-www-form-urlencoded")
        elif self.body is not None:
            self.action = self.action.replace(body=_as_json(self.body), type="application/json")
        if self.action.body is not None and self.method in ("GET", "HEAD"):
            raise refuse(f"a {self.method} has no body. Put its values in the URL.")
        if len(self.action.body or "") > MAX_BODY_CHARACTERS:
            raise refuse(f"the body has more than {MAX_BODY_CHARACTERS:,} characters, the most that is sent.")
        self.check_recorded()

    def describe(self) -> str:
        return f"send {self.method} {self.url}"


def _as_json(body: Any) -> str:
    """Return the body as JSON. A string that is JSON stays, as some editors send every object as a string."""
    return body if isinstance(body, str) and body.lstrip().startswith(("{", "[")) else json.dumps(body)


def _as_form(fields: Json) -> str:
    pairs = [(name, item) for name, value in fields.items() for item in (value if isinstance(value, list) else [value])]
    if any(isinstance(item, (dict, list)) for _, item in pairs):
        raise refuse('a field of "form" is text, a number or a list of those. Send an object as "json".')
    texts = [(name, item if isinstance(item, str) else json.dumps(item)) for name, item in pairs if item is not None]
    return urlencode(texts, errors="replace")
