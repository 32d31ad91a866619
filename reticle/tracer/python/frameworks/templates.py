"""Notes which of the project's templates a unit rendered."""

import sys
from typing import Any

from .. import context, frames
from ..hooks import Observation, before, observe


def patch_jinja(module: Any) -> None:
    def on_load(*_args: Any, **_kwargs: Any) -> Observation:
        template, error = yield None
        if error is None:
            _note(template.filename)

    observe(module.Environment, "_load_template", on_load)  # Also for `extends` and `include`.


def patch_django(loader_tags: Any) -> None:
    def on_parent(*_args: Any, **_kwargs: Any) -> Observation:
        template, error = yield None
        if error is None:
            _note(template.origin.name)

    template_class = sys.modules["django.template.base"].Template
    before(template_class, "render", lambda template, *_args, **_kwargs: _note(template.origin.name))
    observe(loader_tags.ExtendsNode, "get_parent", on_parent)


def _note(name: object) -> None:
    unit = context.current_unit()
    path = frames.own_paths[str(name)] if unit is not None else ""
    if unit is not None and path:
        unit.add_once({"t": "template", "file": path}, path)
