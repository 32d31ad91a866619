"""An action on its way into recordings. Its element is named before it is touched, while it is still there."""

import os
import re
from typing import Any, Callable, Dict, List, Optional, TypeVar

from reticle.engine.command import Context
from reticle.engine.commands.act import Act
from reticle.flows.format.secrets import Typed
from reticle.flows.record.anchors import Namer, anchor
from reticle.flows.record.recording import Recording
from reticle.model.event import Dialog
from reticle.model.result import Result
from reticle.model.steps.action import Drag, Fill, Paste, Press, TypeText, Upload
from reticle.model.steps.step import DEFAULT_TIMEOUT_MS, MAX_TIMEOUT_MS
from reticle.model.steps.target import Target
from reticle.page.input.aim import Aim, Control
from reticle.page.read.query import find
from reticle.redact import secret_asked_for
from reticle.traffic.routes import route_of
from reticle.verdict import guesses
from reticle.verdict.facts.writes import was_retried, worked

_FOCUSED_FIELD = Target(css="input:focus, textarea:focus")
_MAX_WRITES = 20
_R = TypeVar("_R", bound=Result)


def stored_timeout(timeout_ms: Optional[int]) -> Optional[int]:
    return min(timeout_ms, MAX_TIMEOUT_MS) if timeout_ms and timeout_ms != DEFAULT_TIMEOUT_MS else None


class RecordedAction:
    def __init__(self, asked: Act, namer: Namer, recordings: List[Recording], context: Context) -> None:
        self._page, self._deadline, self._context = context.page, context.deadline, context
        self._recordings = recordings
        self._is_aimed = False
        until = asked.until and namer.claim(asked.until)
        self._stored = asked.replace(until=until, timeout_ms=stored_timeout(asked.timeout_ms))
        action = self._action = asked.action.replace()
        if isinstance(action, Drag) and action.goal:
            action.to, action.to_ref = namer.target(action.goal), None
        if isinstance(action, Upload):
            action.path = _from_project(self._page.settings.project, action.path)
        if not asked.target and isinstance(action, Press) and len(action.text) == 1:
            for focused in find(self._page, _FOCUSED_FIELD, 1, self._deadline).elements:
                field = self._page.ask_about(self._page.refs.resolve(focused.ref), "aim", self._deadline, needs=[])
                self._mark_typed_secret(Control.load(field).secret_name)

    def run(self, how: Callable[[Context], _R]) -> _R:
        try:
            result = how(self._context._replace(on_aim=self._on_aim))
        except BaseException:
            if self._is_aimed:
                for recording in self._recordings:
                    after = f"a {self._action.kind} after step {len(recording.steps)}"
                    recording.warn(f"{after} failed part-way, and is left out")
            raise
        if self._stored.target and not self._is_aimed:  # A build error kept it from its target.
            return result
        self._mark_secret_answer(result.since or 0)
        stored = self._stored.replace(action=self._action, args=self._action.to_json() or None, writes=self._writes())
        if result.rows and not result.failed:
            stored = stored.replace(wrote=dict(result.rows), typed_into=result.typed_into)
        for recording in self._recordings:
            recording.add(self._page, stored, result)
        return result

    def _writes(self) -> Optional[Dict[str, bool]]:
        """Return whether each first-party write worked, by route, but for polls, queries and logging that worked."""
        page, action = self._page, self._page.window.action
        own = [
            request
            for request in page.requests.since(action)
            if request.action == action and request.is_write and request.ended
        ]
        outcomes: Dict[str, bool] = {}
        for write in own:
            has_worked = worked(write) or bool(was_retried(write, own))
            is_beside = write.repeat or write.payload.is_query or (has_worked and guesses.looks_like_logging(write))
            if page.site.is_first_party(write.url) and not is_beside:
                route = page.redactor.known_only(route_of(write))
                outcomes[route] = outcomes.get(route, True) and has_worked
        return dict(list(outcomes.items())[:_MAX_WRITES]) or None

    def _on_aim(self, aim: Aim) -> None:
        is_lasting = not aim.target.has_ref and aim.target.nth is None
        target, hint = aim.target, None
        # To ask the page for a better name costs time, which is spent only where a recording was asked for.
        if not is_lasting or not all(recording.is_implicit for recording in self._recordings):
            found = anchor(self._page, aim.element, self._deadline)
            is_kept = is_lasting and (isinstance(target.scope, Target) or _is_brittle(found.target))
            target, hint = target if is_kept else found.target, found.hint
        is_worded = any([target.name, target.label, target.text, target.placeholder, target.alt])
        is_exact = is_worded and not (target is aim.target and aim.control.is_partial)
        self._stored, self._is_aimed = self._stored.replace(target=target, element=hint, exact=is_exact), True
        for recording in self._recordings:
            recording.met[self._page.refs.name(aim.element)] = target
        self._mark_typed_secret(aim.control.secret_name)

    def _mark_typed_secret(self, field: Optional[str]) -> None:
        action = self._action
        if isinstance(action, Fill) and action.value:
            action.value = self._marked(action.value, field)
        elif isinstance(action, (TypeText, Paste)) or (isinstance(action, Press) and not action.text[1:]):
            action.text = action.text and self._marked(action.text, field)

    def _mark_secret_answer(self, since: int) -> None:
        """Mark the answer to a prompt as a secret, if the prompt asked for one."""
        if self._action.prompt_text:
            asked = " ".join(dialog.text for dialog in self._page.journal.events_of(Dialog, since))
            self._action.prompt_text = self._marked(self._action.prompt_text, secret_asked_for(asked))

    def _marked(self, value: str, secret_field: Optional[str]) -> str:
        if not secret_field:
            return value
        for recording in self._recordings:
            recording.typed.append((f"{self._page.user} {secret_field}".strip(), value))
        return Typed(value)


def _is_brittle(target: Target) -> bool:
    """Return whether the target may change from run to run: it has a position, or a number in its name."""
    if isinstance(target.scope, Target) and _is_brittle(target.scope):
        return True
    return target.nth is not None or any(
        re.search(r"\d", words or "") for words in (target.name, target.text, target.label)
    )


def _from_project(project: str, paths: Any) -> Any:
    """Return an upload's paths from the project folder, which is elsewhere on the next machine."""
    if isinstance(paths, list):
        return [_from_project(project, path) for path in paths]
    is_absolute = isinstance(paths, str) and os.path.isabs(paths)
    return os.path.relpath(os.path.realpath(paths), project).replace(os.sep, "/") if is_absolute else paths
