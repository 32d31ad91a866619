"""The keywords that actions and predicates take, for type checkers. Only they import this module.

The tools check the values. tests/api/test_declarations.py holds these to the tools' own declarations.
"""

from typing import Any, Mapping, Optional, Sequence, Union

from typing_extensions import Literal, TypedDict

from reticle.api.claim import Claim

FromData = Mapping[str, Any]  # {"$from": READING}
Dialog = Literal["accept", "dismiss"]
Button = Literal["left", "middle", "right"]
Impact = Literal["minor", "moderate", "serious", "critical"]
Level = Literal["error", "warn", "warning", "info", "log", "debug"]
Direction = Literal["in", "out"]
Scope = Union[str, Mapping[str, Any]]  # A CSS selector, a ref or a target.
Area = Literal["local", "session", "cookie"]


class Target(TypedDict, total=False):
    role: str
    name: str
    text: str
    label: str
    placeholder: str
    testid: str
    alt: str
    css: str
    component: str
    ref: str
    nth: int
    scope: Scope


class Action(Target, total=False):
    until: Optional[Claim]
    timeout_ms: int
    dialog: Dialog
    prompt_text: str
    stay: bool


class Pointer(Action, total=False):
    x: float
    y: float


class Click(Pointer, total=False):
    button: Button
    modifiers: Sequence[str]
    hold_ms: int


class Movement(Pointer, total=False):
    dx: int
    dy: int


class Wheel(Movement, total=False):
    modifiers: Sequence[str]


class Drag(Movement, total=False):
    to: Target
    to_ref: str
    hold_ms: int


class Press(Action, total=False):
    modifiers: Sequence[str]


class Upload(Action, total=False):
    file_name: str
    content: str
    content_type: str


class Predicate(TypedDict, total=False):
    since: int


class Scoped(Predicate, total=False):
    scope: Scope


class A11y(Scoped, total=False):
    impact: Impact


class Animation(Predicate, total=False):
    target: Union[Target, str]
    completed: bool


class Download(Predicate, total=False):
    contains: str


class Element(Predicate, Target, total=False):
    state: str
    value: Union[str, FromData]
    count: Union[int, FromData]
    absent: bool


class Layout(Scoped, total=False):
    query: Target


class Line(Predicate, total=False):
    level: Level
    absent: bool


class Db(Predicate, total=False):
    op: str
    contains: str
    rows: Any
    count: Any
    committed: bool
    absent: bool


class Mail(Predicate, total=False):
    contains: str
    count: int
    absent: bool


class Message(Predicate, total=False):
    url_contains: str
    direction: Direction
    count: int


class Net(Predicate, total=False):
    method: str
    status: int
    ok: bool
    count: int
    body_contains: str
    json: Mapping[str, Any]
    request_contains: str
    content_type: str


class Perf(Predicate, total=False):
    max_layout_shift: float
    max_task_ms: float
    max_renders: int


class Persists(Predicate, total=False):
    url: str


class Route(Predicate, total=False):
    contains: str


class Signal(Predicate, total=False):
    data_matches: Mapping[str, Any]
    count: int


class State(Predicate, total=False):
    store: str
    equals: Any
    unchanged: bool


class Storage(Predicate, total=False):
    area: Area
    equals: Any
    absent: bool


class Style(Predicate, Target, total=False):
    pass


class Text(Scoped, total=False):
    visible: bool
    absent: bool
