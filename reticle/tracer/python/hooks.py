"""Patches a function so that it is watched, with its result and its exceptions left as they are.

An observer is a generator function that takes the watched function's arguments. It runs up to its `yield` before the
call, and is then sent `(result, error)`. It may yield `(args, kwargs)` for the call to use, or return without yielding
if the call is of no interest. An exception in an observer becomes a gap, and never reaches the app.
"""

import functools
from typing import Any, Callable, Dict, Generator, Optional, Tuple, TypeVar, cast

from . import context, link

Arguments = Tuple[Tuple[Any, ...], Dict[str, Any]]
Observation = Generator[Optional[Arguments], Tuple[Any, Optional[BaseException]], None]
Observer = Callable[..., Observation]
Function = TypeVar("Function", bound=Callable[..., Any])

_FINISHED: Any = object()


def observe(owner: Any, name: str, observer: Observer) -> None:
    """Watch a function of a module, or a method of a class."""
    _replace(owner, name, observed(getattr(owner, name), observer))


def observed(original: Callable[..., Any], observer: Observer) -> Callable[..., Any]:
    @functools.wraps(original)
    def watched(*args: Any, **kwargs: Any) -> Any:
        try:
            observation = observer(*args, **kwargs)
            replaced = next(observation, _FINISHED)
        except Exception as failure:
            replaced = report_failure(failure)
        if replaced is not None and replaced is not _FINISHED:
            args, kwargs = replaced
        try:
            result = original(*args, **kwargs)
        except BaseException as error:
            hide_own_frame(error)
            if replaced is not _FINISHED:
                _resume(observation, None, error)
            raise
        if replaced is not _FINISHED:
            _resume(observation, result, None)
        return result

    return watched


def observe_async(owner: Any, name: str, observer: Observer) -> None:
    """Watch a method that returns an awaitable, from when that is awaited until it is done.

    It repeats `observed`, since a shared helper would add a frame and a call to each watched call.
    """
    original = getattr(owner, name)

    @functools.wraps(original)
    async def watched(*args: Any, **kwargs: Any) -> Any:
        try:
            observation = observer(*args, **kwargs)
            replaced = next(observation, _FINISHED)
        except Exception as failure:
            replaced = report_failure(failure)
        if replaced is not None and replaced is not _FINISHED:
            args, kwargs = replaced
        try:
            result = await original(*args, **kwargs)
        except BaseException as error:
            hide_own_frame(error)
            if replaced is not _FINISHED:
                _resume(observation, None, error)
            raise
        if replaced is not _FINISHED:
            _resume(observation, result, None)
        return result

    setattr(owner, name, watched)


def before(owner: Any, name: str, callback: Callable[..., object]) -> None:
    """Call `callback` with the arguments of each call, before it is made."""
    original = getattr(owner, name)

    @functools.wraps(original)
    def watched(*args: Any, **kwargs: Any) -> Any:
        try:
            callback(*args, **kwargs)
        except Exception as failure:
            report_failure(failure)
        try:
            return original(*args, **kwargs)
        except BaseException as error:
            hide_own_frame(error)
            raise

    _replace(owner, name, watched)


def _replace(owner: Any, name: str, watched: Callable[..., Any]) -> None:
    original = getattr(owner, name)
    setattr(owner, name, _Builtin(owner, original, watched) if isinstance(original, type(len)) else watched)


def guarded(function: Function) -> Function:
    """Decorate a function of ours that the app's code calls: if it fails, it returns None."""

    @functools.wraps(function)
    def safely(*args: Any, **kwargs: Any) -> Any:
        try:
            return function(*args, **kwargs)
        except Exception as failure:
            report_failure(failure)
            return None

    return cast(Function, safely)


def lookalike(base: type) -> Any:
    """Return a subclass with the name of a class that is written in C, as only the subclass can be patched."""
    return type(base.__name__, (base,), {"__module__": base.__module__, "__doc__": base.__doc__, "__slots__": ()})


def hide_own_frame(error: BaseException) -> None:
    """Take the catching frame out of a traceback. Before Python 3.11, a bare `raise` puts it back."""
    if error.__traceback__ is not None:
        error.__traceback__ = error.__traceback__.tb_next


def report_failure(failure: Exception) -> Any:
    try:
        why = f"a hook of the tracer failed ({type(failure).__name__})"
        unit = context.current_unit()
        if unit is not None:
            unit.add_gap(why)
        elif link.is_connected():
            link.add({"t": "gap", "id": None, "why": why})
    except Exception:  # The stack or the memory has run out.
        return _FINISHED
    return _FINISHED


def _resume(observation: Observation, result: Any, error: Optional[BaseException]) -> None:
    try:
        observation.send((result, error))
    except StopIteration:
        return
    except Exception as failure:
        report_failure(failure)


class _Builtin:
    """Takes a built-in function's place. It equals that function, and does not bind when it is kept in a class."""

    def __init__(self, module: Any, original: Any, watched: Callable[..., Any]) -> None:
        functools.update_wrapper(cast(Any, self), original)
        self.__module__ = module.__name__  # Where pickle will look for it.
        self._original = original
        self.__class__ = type("builtin_function_or_method", (_Builtin,), {"__call__": staticmethod(watched)})

    def __getattr__(self, name: str) -> Any:
        return getattr(self._original, name)

    def __eq__(self, other: object) -> bool:
        return other is self or other is self._original

    def __hash__(self) -> int:
        return hash(self._original)

    def __repr__(self) -> str:
        return repr(self._original)

    def __reduce__(self) -> str:
        return str(self._original.__name__)
