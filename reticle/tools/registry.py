"""A tool is declared once.

Its listing, the checking of its arguments, its dispatch and its reference page come from that.
"""

from typing import TYPE_CHECKING, Any, Callable, Dict, List, Mapping, NamedTuple, Optional, TypeVar, Union

from reticle import log
from reticle.errors import ReticleError
from reticle.schema import Json, Key, brief, check, suggest
from reticle.tools.results import Picture, failure, success

if TYPE_CHECKING:
    from reticle.deadline import Deadline
    from reticle.page.page import Page
    from reticle.workspace import Caller

PREFIX = "reticle_"
_IGNORED = ("wait_for_previous", "confirmDangerous", "native")


class Call(NamedTuple):
    """What a handler is given."""

    caller: "Caller"
    args: Json
    deadline: "Deadline"

    def page(self) -> "Page":
        return self.caller.page(self.args.get("sessionId"), self.deadline)


Result = Union[Json, Picture]
Handler = Callable[[Call], Result]
_H = TypeVar("_H", bound=Handler)


class Tool(NamedTuple):
    name: str
    description: str
    args: Dict[str, Key]
    handler: Handler
    listed: bool
    read_only: Union[bool, Callable[[Json], bool]]  # Whether a call may safely be sent twice.

    def definition(self) -> Json:
        required = [name for name, key in self.args.items() if key.required]
        schema = {
            "type": "object",
            "properties": {name: _schema(key) for name, key in self.args.items()},
            **({"required": required} if required else {}),
        }
        return {
            "name": self.name,
            "description": self.description,
            "inputSchema": schema,
            **({"annotations": {"readOnlyHint": True}} if self.read_only is True else {}),
        }


TOOLS: Dict[str, Tool] = {}


def tool(
    args: Mapping[str, Key],
    listed: bool = True,
    read_only: Union[bool, Callable[[Json], bool]] = False,
    on_page: bool = True,
    more: str = "",
) -> Callable[[_H], _H]:
    """Declare a tool. It is named after its function and described by its docstring, followed by `more`."""

    def declare(handler: _H) -> _H:
        name = PREFIX + handler.__name__.rstrip("_")
        keys = {**args, **({"sessionId": Key("string")} if on_page else {})}
        TOOLS[name] = Tool(name, " ".join(f"{handler.__doc__} {more}".split()), keys, handler, listed, read_only)
        return handler

    return declare


def _schema(key: Key) -> Json:
    """Only what every editor's model accepts: one type, `items` on each array, and no references."""
    schema: Json = {"type": "string" if key.type == "any" else key.type}
    if key.type == "array":
        schema["items"] = {"type": "object" if key.items == "any" else key.items}
    return {
        **schema,
        **({"enum": list(key.choices)} if key.choices else {}),
        **({"description": key.doc} if key.doc else {}),
    }


def catalog() -> List[Json]:
    return [each.definition() for each in TOOLS.values() if each.listed]


def exists(name: str) -> bool:
    return name in TOOLS


def lookup(name: str) -> Tool:
    found = TOOLS.get(name) or TOOLS.get(PREFIX + name)
    if found is None:
        raise ReticleError(
            "unknown_tool", f"there is no tool {brief(name)}.{suggest(name, TOOLS)} reticle_tools lists them all."
        )
    return found


def is_read_only(name: str, arguments: Any) -> bool:
    try:
        found = lookup(name)
        return found.read_only if isinstance(found.read_only, bool) else found.read_only(_checked(found, arguments))
    except (ReticleError, RecursionError):
        return False


def _checked(found: Tool, arguments: Any) -> Json:
    given = (
        {key: value for key, value in arguments.items() if key not in _IGNORED}
        if isinstance(arguments, dict)
        else arguments
    )
    return check({} if given is None else given, found.args, found.name)


def dispatch(caller: "Caller", name: str, arguments: Optional[Json], deadline: "Deadline") -> Result:
    found = lookup(name)
    return found.handler(Call(caller, _checked(found, arguments), deadline))


def call(caller: "Caller", name: str, arguments: Optional[Json], seconds: float = 52.0) -> Json:
    """Run a tool and return its MCP result. This never raises, and it is cancelled by killing its greenlet."""
    import gevent

    from reticle.deadline import Deadline

    overrun = ReticleError(
        "timeout",
        f"{name} did not finish in {seconds:.0f} s, and its outcome is unknown. Look at the page before trying again.",
    )
    try:
        with gevent.Timeout(seconds, overrun):
            return success(dispatch(caller, name, arguments, Deadline(seconds - 0.5)))
    except ReticleError as error:
        return failure(error)
    except OSError as error:
        return failure(ReticleError("file_error", f"{error.filename or 'a file'} could not be used: {error.strerror}."))
    except Exception as error:
        log.crash(name)
        return failure(
            ReticleError(
                "internal",
                f"{name} failed with {type(error).__name__}, which is a fault in reticle. "
                "reticle doctor shows the trace.",
            )
        )
