"""Open a URL, reload, or go back or forward. A navigation is not an action: what fails at load is only listed."""

from typing import List, Optional, Sequence, Union

from reticle.base.record import internal, key
from reticle.base.schema import refuse
from reticle.engine import server_causes, server_faults
from reticle.engine.command import Command, Context
from reticle.engine.effects import ERROR_CHARACTERS, interruptions
from reticle.model.event import ConsoleLine
from reticle.model.network.request import Request
from reticle.model.network.site import Site
from reticle.model.result import Result
from reticle.model.screen.build_error import BuildError
from reticle.page import navigation
from reticle.page.observe.observer import let_settle
from reticle.redact import excerpt
from reticle.verdict import steps

_LISTED = 5

Failure = Union[ConsoleLine, Request]


class Loaded(Result):
    url: str
    status: Optional[int] = None
    title: str = ""
    errors: Sequence[str] = ()
    failures: Sequence[Failure] = internal(default=())  # All of them, of which `errors` words the first few.
    build_error: Optional[BuildError] = internal(default=None)


def describe_failures(failures: Sequence[Failure], site: Site) -> List[str]:
    listed = failures[:_LISTED]
    return [
        site.describe(failure) if isinstance(failure, Request) else excerpt(failure.text, ERROR_CHARACTERS)
        for failure in listed
    ]


class Navigate(Command):
    tool, flow_only, opens_window = "navigate", ("status",), True

    url: Optional[str] = key(default=None, doc="A URL, or a path on the same site.")
    reload: bool = False
    hard: bool = False
    back: bool = False
    forward: bool = False
    status: Optional[int] = None  # One of 400 or above that the page is expected to get.

    def validate(self, where: str) -> None:
        destinations = sum([bool(self.url), self.back, self.forward])
        if destinations > 1 or not (destinations or self.reload or self.hard):
            raise refuse(f'{where} needs one of "url", "reload", "back" and "forward".')
        if self.url:
            navigation.resolve(self.url, "http://localhost/")  # A URL that could never be opened starts no browser.

    def describe(self) -> str:
        if self.url:
            return f"open {self.url}"
        if self.back:
            return "back"
        return "forward" if self.forward else "reload"

    def run(self, context: Context) -> Loaded:
        page, deadline = context.page, context.deadline
        with page.turn():
            if self.url:
                navigation.go(page, self.url, deadline)
            elif self.back or self.forward:
                navigation.traverse(page, -1 if self.back else 1, deadline)
            else:
                navigation.reload(page, self.hard, deadline)
            evidence = let_settle(page, deadline)
            about = page.about(deadline)
        documents = page.documents(page.window.since)
        failures: List[Failure] = [line for line in evidence.of(ConsoleLine) if line.level == "error"]
        failures += [request for request in evidence.requests if request.went_wrong and request not in documents]
        failures = [failure for failure in failures if failure.action == page.window.action]
        build = evidence.build_error
        return Loaded(
            url=excerpt(page.url),
            status=(documents[-1].status if documents else about.status) or None,
            title=page.title,
            errors=[*([build.describe()] if build else []), *describe_failures(failures, evidence.site)],
            build_error=build,
            failures=failures,
            notes=[*interruptions(evidence), *server_causes.notes_on(evidence, page)],
            since=page.window.since,
        )

    def verify(self, context: Context) -> Result:
        loaded = self.run(context)
        result = Result(notes=[*loaded.errors, *loaded.notes], since=loaded.since)
        verdict = steps.of_load(loaded.url, loaded.status, self.status, loaded.build_error)
        if verdict is None or loaded.build_error:
            return result.replace(verdict=verdict)
        documents = context.page.documents(loaded.since or 0)[-1:]
        fault = server_faults.fault_of(documents[0], context.page) if documents else None
        if fault is None:
            return result.replace(verdict=verdict._replace(notes=result.notes))
        reason = verdict.reason._replace(cause=fault.fact)
        return result.replace(verdict=verdict._replace(reason=reason, source=fault.source, notes=loaded.errors))
