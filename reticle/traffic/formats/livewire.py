"""Livewire: each component's `effects`, and its snapshot in a string, whose `memo.errors` has a form's errors."""

from typing import Any, List, Optional

from reticle.model.network.traffic import Answer
from reticle.traffic.formats import plain
from reticle.traffic.formats.received import Received
from reticle.traffic.text import at, decoded, texts_in


def read(received: Received) -> Optional[Answer]:
    components = _components_of(received.value)
    if not components:
        return None
    # Errors stay in the memo through later updates, so only new ones speak of this one.
    earlier = _errors_of(_components_of(received.payload.fields))
    messages = plain.messages_in([error for error in _errors_of(components) if error not in earlier])
    targets = [at(component, "effects", "redirect") for component in components]
    forwarded = next((target for target in targets if isinstance(target, str)), None)
    return Answer(is_error=bool(messages), messages=messages, forwarded=forwarded)


def _components_of(body: Any) -> List[Any]:
    listed = at(body, "components")
    return [item for item in listed if isinstance(at(item, "snapshot"), str)] if isinstance(listed, list) else []


def _errors_of(components: List[Any]) -> List[str]:
    return list(texts_in([at(decoded(component["snapshot"])[1], "memo", "errors") for component in components]))
