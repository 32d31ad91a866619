"""Tells a form that the server sent back with invalid fields from the next page, which both get a 200."""

from typing import List, Sequence

from reticle.model.network.request import Request
from reticle.model.screen.appearance import MarkedField


def newly_invalid(now: Sequence[MarkedField], before: Sequence[str]) -> List[str]:
    return [field.name for field in now if field.name not in before]


def mark_if_returned(post: Request, now: Sequence[MarkedField], before: Sequence[str]) -> None:
    """Make it the answer of a form's post, if the page that followed has that form with fields marked invalid."""
    sent = post.payload.fields if isinstance(post.payload.fields, dict) else {}
    returned = [field for field in now if any(name in sent for name in field.form)]
    if post.hops[1:]:
        # A save may lead to a blank form, or to one with a field that is always marked.
        is_refused = any(field.is_filled_in and field.name not in before for field in returned)
    else:
        is_refused = any(field.name not in before or field.name in sent for field in returned)
    if is_refused:
        post.answer = post.answer._replace(is_error=True, has_invalid_fields=True)
