"""Reports what a catch-all in the project's own code swallows.

Before 3.12, Python tells of a caught exception only to a trace function, which is slow and is the debugger's. So a file
with a catch-all is compiled a second time, through `rewrite`. Python's own bytecode cache keeps the plain code.
"""

import builtins
import contextlib
import gc
import marshal
import os
import re
import sys
import warnings
import zlib
from types import CodeType, FunctionType
from typing import Any, Iterator, Optional, Tuple

from .. import context, frames, link, units
from ..hooks import before, guarded, hide_own_frame
from . import report

_HOOK = "__reticle__"
_FORMAT = 1  # Of the rewritten code in the cache.
_MAY_CATCH_ALL = rb"except\s*:|except\b[^:]{0,300}\b(Base)?Exception\b"
_MOST_UNDECIDED = 100


class _Undecided:
    """The record of an exception whose handler may yet raise. It is sent when the unit ends."""

    def __init__(self, unit: units.Unit, error: BaseException, record: link.Record) -> None:
        self.unit = unit
        self.error_id = id(error)
        self.record = record

    def __call__(self) -> None:
        report.send(self.unit, self.record)


def caught(kind: Any, may_raise: bool) -> Any:
    """Note the exception that has reached `except kind`, and return `kind`."""
    try:
        error = sys.exc_info()[1]
        if error is not None:
            _swallowed(error, sys._getframe(1), may_raise)
    except RecursionError:
        pass
    return kind


@guarded
def raising() -> None:
    """Note that a catch-all raises, and so has not swallowed its exception."""
    unit, error_id = context.current_unit(), id(sys.exc_info()[1])
    if unit is None:
        return
    for check in list(unit.before_end):
        if isinstance(check, _Undecided) and check.error_id == error_id:
            check.unit.before_end.remove(check)


@guarded
def _swallowed(error: BaseException, frame: Any, may_raise: bool) -> None:
    unit = context.current_unit()
    if unit is None or _is_importing(frame):
        return
    record = report.caught(error, "swallowed", frames.place_of(frame))
    if not may_raise:
        report.send(unit, record)
    elif record is not None and len(unit.before_end) < _MOST_UNDECIDED:
        unit.before_end.append(_Undecided(unit, error, record))


def _is_importing(frame: Any) -> bool:
    """Return whether a frame is a module that is loading, which tries its optional imports for no one request."""
    return frame.f_back is not None and frame.f_back.f_code.co_filename.startswith("<frozen importlib")


def patch_contextlib(module: Any) -> None:
    def on_exit(suppress: Any, _kind: Any, error: Optional[BaseException], _traceback: Any) -> None:
        if error is not None and (Exception in suppress._exceptions or BaseException in suppress._exceptions):
            frame = next(frames.outwards(sys._getframe()))
            if frames.is_own(frame.f_code):
                _swallowed(error, frame, False)

    before(module.suppress, "__exit__", on_exit)


def patch_imports(machinery: Any) -> None:
    original = machinery.SourceFileLoader.get_code

    def get_code(self: Any, fullname: str) -> Any:
        try:
            code = original(self, fullname)
        except BaseException as error:
            hide_own_frame(error)
            raise
        return _from_file(code) or code

    setattr(builtins, _HOOK, sys.modules[__name__])
    machinery.SourceFileLoader.get_code = get_code
    units.before_first_unit.append(_rewrite_main)


def patch_compile(module: Any) -> None:
    """Patch a module that compiles the project's scripts by itself."""

    def compile_script(source: Any, filename: Any, *args: Any, **kwargs: Any) -> Any:
        try:
            code = compile(source, filename, *args, **kwargs)
        except BaseException as error:
            hide_own_frame(error)
            raise
        return _from_source(source, code) or code

    module.compile = compile_script


@guarded
def _from_source(source: Any, plain: CodeType) -> Optional[CodeType]:
    return _compile(source, plain.co_filename) if _source_to_rewrite(plain.co_filename) else None


@guarded
def _from_file(plain: CodeType) -> Optional[CodeType]:
    name = plain.co_filename
    source = _source_to_rewrite(name)
    if source is None:
        return None
    path = os.path.join(link.folder(), "bytecode", f"{zlib.crc32(os.fsencode(name + sys.version)):08x}")
    version = (_FORMAT, name, sys.version, sys.flags.optimize, len(source), zlib.crc32(source))
    with contextlib.suppress(OSError, EOFError, ValueError), open(path, "rb") as file:
        cached_version, data = marshal.load(file)
        if cached_version == version:
            cached: CodeType = marshal.loads(data)
            return cached
    code = _compile(source, name)
    with contextlib.suppress(OSError):
        with contextlib.suppress(FileExistsError):
            os.mkdir(os.path.dirname(path), 0o700)
        with open(f"{path}.{os.getpid()}", "wb") as partial:
            marshal.dump((version, marshal.dumps(code)), partial)
        os.replace(partial.name, path)
    return code


@guarded
def _rewrite_main() -> None:
    """Swap the code of the main script's functions. Python compiles that script itself, out of any hook's reach."""
    namespace = vars(sys.modules["__main__"])
    name = namespace.get("__file__") or "<none>"
    source = _source_to_rewrite(name)
    if source is None:
        return
    try:
        rewritten = dict(_pairs(_compile(source, name, is_plain=True), _compile(source, name)))
    except SyntaxError:  # It has been edited since it started.
        return
    for function in gc.get_referrers(namespace):
        if type(function) is FunctionType and function.__code__ in rewritten:
            function.__code__ = rewritten[function.__code__]


def _pairs(plain: CodeType, rewritten: CodeType) -> Iterator[Tuple[CodeType, CodeType]]:
    yield plain, rewritten
    inner = ([value for value in code.co_consts if isinstance(value, CodeType)] for code in (plain, rewritten))
    for pair in zip(*inner):
        yield from _pairs(*pair)


def _source_to_rewrite(name: str) -> Optional[bytes]:
    """Return the source of a file that is the project's own and may have a catch-all."""
    if not frames.own_paths[name]:
        return None
    with contextlib.suppress(OSError), open(frames.own_paths[name], "rb") as file:
        source = file.read()
        return source if re.search(_MAY_CATCH_ALL, source) else None
    return None


def _compile(source: Any, name: str, is_plain: bool = False) -> CodeType:
    import ast

    from .rewrite import rewrite

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # The first compilation has shown them.
        tree: Any = source if isinstance(source, ast.AST) else ast.parse(source, name)
        if not is_plain:
            rewrite(tree, _HOOK)
        code: CodeType = compile(tree, name, "exec", dont_inherit=True)
        return code
