"""One file for each kind of predicate. A class here that has a `kind` is found without being listed."""

import importlib
import pkgutil
from typing import Dict, Type

from reticle.model.steps.claim import Claim, Predicate


def _discover() -> Dict[str, Type[Claim]]:
    modules = [importlib.import_module(f"{__name__}.{module.name}") for module in pkgutil.iter_modules(__path__)]
    classes = [member for module in modules for member in vars(module).values() if isinstance(member, type)]
    kinds = [cls for cls in classes if issubclass(cls, Claim) and "kind" in vars(cls)]
    return {cls.kind: cls for cls in sorted(kinds, key=lambda cls: (not issubclass(cls, Predicate), cls.kind))}


KINDS = _discover()
