"""One file for each kind of predicate. A class here that has a `kind` is found without being listed."""

import importlib
import pkgutil
from typing import Dict, Type

from reticle.model.steps.claim import Claim, Predicate


def _discover() -> Dict[str, Type[Claim]]:
    modules = [importlib.import_module(f"{__name__}.{each.name}") for each in pkgutil.iter_modules(__path__)]
    classes = [each for module in modules for each in vars(module).values() if isinstance(each, type)]
    kinds = [each for each in classes if issubclass(each, Claim) and "kind" in vars(each)]
    return {each.kind: each for each in sorted(kinds, key=lambda each: (not issubclass(each, Predicate), each.kind))}


KINDS = _discover()
