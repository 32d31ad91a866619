"""A workspace's recordings. Tools pass what they do through here, which costs nothing while none is running."""

import os
import re
from collections import OrderedDict
from typing import Any, Callable, List, Optional

from reticle.deadline import Deadline
from reticle.errors import ReticleError
from reticle.flows.format import claims
from reticle.flows.format.secrets import Typed
from reticle.flows.record import anchors
from reticle.flows.record.recording import Recording
from reticle.page.input.aim import Aim
from reticle.page.page import Page
from reticle.page.proving import OnAim
from reticle.page.read.query import find
from reticle.page.refs import Element, is_ref
from reticle.page.steps import DEFAULT_TIMEOUT_MS, Step
from reticle.redact import is_secret_key
from reticle.schema import Json, brief
from reticle.verdict.claims import parse_claim

_MAX_RECORDINGS = 32
_TYPED_KEY = {"fill": "value", "type": "text", "press": "text"}


class Recorder:
    def __init__(self) -> None:
        self._recordings: OrderedDict[str, Recording] = OrderedDict()

    def start(self, name: str, session_id: Optional[str]) -> bool:
        """Say whether a running recording of that name was begun anew."""
        replaced = self._recordings.pop(name, None)
        if len(self._recordings) >= _MAX_RECORDINGS:
            stopped = [key for key, each in self._recordings.items() if not each.is_running]
            if not stopped:
                raise ReticleError("too_many_recordings", f"{_MAX_RECORDINGS} recordings are running. Stop one.")
            del self._recordings[stopped[0]]
        self._recordings[name] = Recording(session_id)
        return replaced is not None and replaced.is_running

    def __contains__(self, name: str) -> bool:
        return name in self._recordings

    def stop(self, name: Optional[str]) -> Recording:
        """With no name, the one that was started last."""
        found = self._recordings.get(name or next(reversed(self._recordings), ""))
        if found is None:
            there = (
                f"There are: {', '.join(self._recordings)}." if self._recordings else "Start one with reticle_record."
            )
            asked = f" {brief(name)}" if name else ""
            raise ReticleError("no_recording", f"there is no recording{asked}; none outlives its daemon. {there}")
        found.stop()
        return found

    def act(
        self, page: Page, step: Step, deadline: Deadline, take: Callable[[Page, Step, Deadline, OnAim], Json]
    ) -> Json:
        following = self._following(page)
        if not following:
            return take(page, step, deadline, None)
        action = _Action(page, step, following, deadline)
        try:
            result = take(page, step, deadline, action.on_aim)
        except BaseException:
            for recording in following if action.is_aimed else ():
                recording.warn(f"a {step.action} after step {len(recording.steps)} failed part-way, and is left out")
            raise
        action.mark_secret_answer(result["since"])
        for recording in following:
            recording.add(page, action.fields(), result)
        return result

    def claim(self, page: Page, args: Json, deadline: Deadline, judge: Callable[[], Json]) -> Json:
        following = self._following(page)
        if not following:
            return judge()
        predicate = anchors.Namer(page, following[0].met, deadline).claim(args["predicate"])
        fields = {"tool": "assert", "predicate": predicate, **_patience(args["timeout_ms"])}
        if not args["timeout_ms"] and claims.denied_kinds(parse_claim(predicate)) & {"text", "element"}:
            fields["timeout_ms"] = 0  # A replay that waited would see an error message out.
        result = judge()
        for recording in following:
            recording.add(page, {**fields, **({"since": args["since"]} if "since" in args else {})}, result)
        return result

    def scroll(self, page: Page, args: Json, deadline: Deadline, scroll: Callable[[], Json]) -> Json:
        following = self._following(page)
        if following:
            namer = anchors.Namer(page, following[0].met, deadline)
            container = {"container": namer.selector(args["container"])} if "container" in args else {}
            args = {**args, "target": namer.target(args["target"]), **container}
        return self.note(page, "scroll_to", args, scroll())

    def note(self, page: Page, tool: str, args: Json, result: Json) -> Json:
        """Record a call that named no element, and hand its result on."""
        for recording in self._following(page):
            fields = {"tool": tool, **{key: value for key, value in args.items() if key != "sessionId"}}
            fields.update({"status": result["status"]} if result.get("status", 0) >= 400 else {})
            recording.add(page, fields, result)
        return result

    def leave_out(self, page: Page, tool: str, held: str) -> None:
        for recording in self._following(page):
            recording.warn(f"{tool} is left out: a flow holds no {held}")

    def _following(self, page: Page) -> List[Recording]:
        return [each for each in self._recordings.values() if each.is_running and each.follows(page)]


class _Action:
    """An action on its way into recordings. Refs are named before the page is touched, while they still are there."""

    def __init__(self, page: Page, step: Step, recordings: List[Recording], deadline: Deadline) -> None:
        self.is_aimed = False
        self._page = page
        self._step = step
        self._recordings = recordings
        self._deadline = deadline
        namer = anchors.Namer(page, recordings[0].met, deadline)
        self._aimed_at: Json = {}
        self._until = {"until": namer.claim(step.claimed)} if step.claimed else {}
        self._args = {key: value for key, value in step.args.items() if key not in ("confirmDangerous", "native")}
        if "toRef" in self._args or "to" in self._args:
            goal = {"ref": self._args.pop("toRef")} if "toRef" in self._args else self._args["to"]
            self._args["to"] = namer.target(goal)
        if "path" in self._args:
            self._args["path"] = _from_project(page.settings.project, self._args["path"])
        if not step.target and len(self._args["text"]) == 1:  # A character goes to the field that has the focus.
            for each in find(page, {"css": "input:focus, textarea:focus"}, 1, deadline).elements:
                element = page.refs.resolve(each["ref"])
                self._mark_secret(element, anchors.anchor(page, element, deadline))

    def on_aim(self, aim: Aim) -> None:
        found, asked = anchors.anchor(self._page, aim.element, self._deadline), self._step.target or {}
        is_lasting = not ({"ref", "nth"} & set(asked) or is_ref(asked.get("scope", "")))
        target = asked if is_lasting and _is_brittle(found["target"]) else found["target"]
        hint = anchors.hint_for(found)
        self._aimed_at, self.is_aimed = {"target": target, **({"element": hint} if hint else {})}, True
        for recording in self._recordings:
            recording.met[self._page.refs.name(aim.element)] = target
        self._mark_secret(aim.element, found)

    def fields(self) -> Json:
        args = {"args": self._args} if self._args else {}
        patience = _patience(self._step.timeout_ms)
        return {"tool": "act", "action": self._step.action, **self._aimed_at, **args, **self._until, **patience}

    def mark_secret_answer(self, since: int) -> None:
        """What is given to a prompt that asks for a password is one."""
        events = self._page.intake.journal.events(since) if self._args.get("promptText") else ()
        asked = " ".join(event.fields["text"] for event in events if event.kind == "dialog")
        self._keep_secret("promptText", next(filter(is_secret_key, re.findall(r"\w+", asked)), None))

    def _mark_secret(self, element: Element, found: Json) -> None:
        key = _TYPED_KEY.get(self._step.action, "")
        value = self._args.get(key)
        if value and (self._step.action != "press" or len(value) == 1):
            self._keep_secret(key, found.get("secretName") or self._secret_name(element, found["element"]))

    def _secret_name(self, element: Element, described: Json) -> Optional[str]:
        """For a field that is secret by its name alone. A remark in brackets is no part of that."""
        itself = {"ref": self._page.refs.name(element)}
        names = [described.get("testid"), described.get("name")]
        for each in find(self._page, itself, 1, self._deadline, attrs=["name", "id"], hiddenToo=True).elements:
            names += each["attrs"].values()
        return next(filter(is_secret_key, (name.partition("(")[0].strip(" :*") for name in names if name)), None)

    def _keep_secret(self, key: str, field: Optional[str]) -> None:
        if field:
            for recording in self._recordings:
                recording.typed.append((field, self._args[key]))
            self._args[key] = Typed(self._args[key])


def _is_brittle(target: Json) -> bool:
    """A place in a row changes from run to run, and so does a number in a name: a count, a date or an id."""
    return "nth" in target or any(re.search(r"\d", target.get(key, "")) for key in ("name", "text", "label"))


def _patience(timeout_ms: Optional[int]) -> Json:
    return {"timeout_ms": timeout_ms} if timeout_ms and timeout_ms != DEFAULT_TIMEOUT_MS else {}


def _from_project(project: str, paths: Any) -> Any:
    """An upload's path is kept from the project folder, which is elsewhere on the next machine."""
    if isinstance(paths, list):
        return [_from_project(project, path) for path in paths]
    is_absolute = isinstance(paths, str) and os.path.isabs(paths)
    return os.path.relpath(os.path.realpath(paths), project).replace(os.sep, "/") if is_absolute else paths
