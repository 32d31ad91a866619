"""A tool is declared once. Its listing, the checking of its arguments and its reference page come from that."""

import importlib
import pkgutil
from typing import (
    Any,
    Callable,
    Dict,
    List,
    Mapping,
    NamedTuple,
    Optional,
    Sequence,
    Type,
    TypeVar,
    Union,
    get_type_hints,
)

from reticle.base.deadline import Deadline
from reticle.base.errors import ReticleError
from reticle.base.record import Record
from reticle.base.schema import Json, Key, brief, check, non_empty, suggest
from reticle.compat.arguments import IGNORED_IN_A_CALL
from reticle.engine.command import Command, Context
from reticle.model.result import Result
from reticle.page.page import Page
from reticle.tools import topics
from reticle.tools.listing import PREFIX, full_name, topics_by_tool
from reticle.tools.replies import Reply
from reticle.workspace import Caller

_R = TypeVar("_R", bound=Result)
_H = TypeVar("_H", bound=Callable[..., Reply])

# Whether a call may safely be sent twice: always, never, or if each of these keys has one of these values.
ReadOnly = Union[bool, Mapping[str, Sequence[Optional[str]]]]


class NoArgs(Record):
    pass


class Call(NamedTuple):
    """What a handler is given, beside its arguments."""

    caller: Caller
    session_id: Optional[str]
    deadline: Deadline
    pages: List[Page]  # Those that it has been about so far.

    def page(self) -> Page:
        self.pages.append(self.caller.page(self.session_id, self.deadline))
        return self.pages[-1]

    def run(self, command: Command, how: Callable[[Context], _R], page: Optional[Page] = None) -> _R:
        """Run a command by one of its methods, and record it if a recording is running."""
        self.pages.append(page or self.page())
        if command.opens_window:
            self.pages[-1].actor = self.caller.agent
        context, keeper = (
            Context(self.pages[-1], self.deadline),
            self.caller.workspace.project.keeper(self.caller.settings),
        )
        result = keeper.run_and_keep(context.page, command, lambda: self.caller.recorder.run(command, how, context))
        if command.opens_window:
            self.caller.unavailable = ""
        return result


class Tool(NamedTuple):
    name: str
    summary: str
    description: str
    keys: Dict[str, Key]
    args: Type[Record]
    handler: Callable[[Call, Any], Reply]
    listed: bool
    read_only: ReadOnly

    @property
    def topic(self) -> str:
        return self.handler.__module__.rpartition(".")[2]

    def invoke(self, call: Call, arguments: Any) -> Reply:
        if isinstance(arguments, dict):
            arguments = {name: value for name, value in arguments.items() if name not in IGNORED_IN_A_CALL}
        given = check({} if arguments is None else arguments, self.keys, self.name)
        call = call._replace(session_id=given.pop("sessionId", None))
        return self.handler(call, self.args.from_checked(given, self.name))

    def definition(self, is_brief: bool = False) -> Json:
        """Return its entry in MCP's form. A brief one, which each conversation pays for, lacks the rare keys."""
        required = [name for name, key in self.keys.items() if key.required]
        schema = {
            "type": "object",
            "properties": {name: _schema(key) for name, key in self.keys.items() if key.listed or not is_brief},
            **non_empty(required=required),
        }
        return {
            "name": self.name,
            "description": self.description,
            "inputSchema": schema,
            **({"annotations": {"readOnlyHint": True}} if self.read_only is True else {}),
        }


_declared: Dict[str, Tool] = {}


def tool(
    listed: bool = True,
    read_only: ReadOnly = False,
    on_page: bool = True,
    omit: Sequence[str] = (),
    rare: Sequence[str] = (),
    more: str = "",
) -> Callable[[_H], _H]:
    """Declare a tool. It is named after its function, and takes the keys of `args` but those in `omit`.

    The tool list leaves out the `rare` keys. It is described by its docstring, followed by `more`.
    The docstring's first line is its summary.
    """

    def declare(handler: _H) -> _H:
        name, args, doc = PREFIX + handler.__name__.rstrip("_"), get_type_hints(handler)["args"], handler.__doc__ or ""
        keys = args.json_keys([*omit, *getattr(args, "flow_only", ())])
        keys.update({name: keys[name]._replace(listed=False) for name in rare})
        keys.update({"sessionId": Key("string")} if on_page else {})
        summary, description = doc.splitlines()[0].rstrip("."), " ".join(f"{doc} {more}".split())
        _declared[name] = Tool(name, summary, description, keys, args, handler, listed, read_only)
        return handler

    return declare


def lookup(name: str) -> Tool:
    """Return a tool, and load only its topic. Most agents never call for flows, pictures or audits."""
    topic = topics_by_tool().get(full_name(name))
    if topic is None:
        advice = f"{suggest(name, topics_by_tool())} reticle_tools lists them all."
        raise ReticleError("unknown_tool", f"there is no tool {brief(name)}.{advice}")
    _load(topic)
    return _declared[full_name(name)]


def all_tools() -> List[Tool]:
    """Return every tool, by topic and then in the order of declaration."""
    for module in pkgutil.iter_modules(topics.__path__):
        _load(module.name)
    return sorted(_declared.values(), key=lambda declared: declared.topic)


def _load(topic: str) -> None:
    importlib.import_module(f"{topics.__name__}.{topic}")


def _schema(key: Key) -> Json:
    """Return a key's schema, as every editor's model accepts it: one type, `items` on an array, no references."""
    schema: Json = {"type": "string" if key.type == "any" else key.type}
    if key.type == "array":
        schema["items"] = {"type": "object" if key.items == "any" else key.items}
    return {**schema, **non_empty(enum=list(key.choices), description=key.doc)}
