"""Drivers that store data from C, where no hook on files or sockets sees it. Each is a gap of the whole process.

Large apps import drivers that they never use. So where every way into a driver is known, the gap begins with its
first use. For any other, it begins with the import.
"""

import importlib
from types import ModuleType
from typing import Any

from .. import link
from ..hooks import before, guarded, lookalike


def declare_gap(module: ModuleType) -> None:
    link.add_process_gap(f"{module.__name__.lstrip('_')} is not traced")


def patch_apsw(apsw: Any) -> None:
    apsw.Connection = lookalike(apsw.Connection)
    _declare_gap_on_call(apsw, apsw.Connection, "__init__")


def patch_dbm(dbm: ModuleType) -> None:
    _declare_gap_on_call(dbm, dbm, "open")


def patch_grpc(grpc: ModuleType) -> None:
    for name in ("grpc._channel", "grpc.aio._channel"):
        _declare_gap_on_call(grpc, importlib.import_module(name).Channel, "__init__")


def patch_pycurl(pycurl: Any) -> None:
    pycurl.Curl = lookalike(pycurl.Curl)
    _declare_gap_on_call(pycurl, pycurl.Curl, "__init__")


def patch_duckdb(duckdb: ModuleType) -> None:
    """Declare the gap when one of its functions is looked up.

    They cannot be wrapped, as a query may name a variable in the frame of its caller.
    """

    class Watched(ModuleType):
        def __getattribute__(self, name: str) -> Any:
            value = super().__getattribute__(name)
            is_function = callable(value) and not isinstance(value, type) and not name.startswith("__")
            if is_function or name == "default_connection":  # In older versions, that is a connection.
                self.__class__ = ModuleType  # type: ignore[assignment]
                guarded(declare_gap)(self)
            return value

    duckdb.__class__ = Watched


def _declare_gap_on_call(driver: ModuleType, owner: Any, name: str) -> None:
    before(owner, name, lambda *_args, **_kwargs: declare_gap(driver))
