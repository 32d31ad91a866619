"""Has each frame look for the flaws in its layout, or run axe-core."""

from reticle.base.deadline import Deadline
from reticle.base.errors import ReticleError
from reticle.base.schema import Json, brief
from reticle.browser.probe import axe_function
from reticle.model.screen.flaw import Flaw
from reticle.page.frames import Answer
from reticle.page.page import Page
from reticle.redact import excerpt
from reticle.verdict.predicates.audits import Audit, Audited

_SECONDS = 40


def run(audit: Audit, page: Page, deadline: Deadline) -> Audited:
    asked, deadline = page.for_probe({**audit.question(), "kind": audit.kind}), deadline.within(_SECONDS, spare=1)
    scopes = [page.for_probe({"scope": target.scope})["scope"] for target in audit.targets if target.scope]
    try:
        survey = page.frames.survey("audit", asked, deadline, scopes)
        answers = [
            _with_axe(answer, asked, page, deadline) if answer.result.get("needsAxe") else answer
            for answer in survey.visible
        ]
    except ReticleError as error:
        if error.code not in ("page_error", "page_hung"):
            raise
        return Audited([], f"{audit.kind} could not be checked ({error.message}); give a scope, or use --drive")
    flaws = [
        Flaw.load(flaw).replace(element=page.element(answer, flaw["element"]), problem=excerpt(flaw["problem"]))
        for answer in answers
        for flaw in answer.result.get("flaws", ())
    ]
    doubts = [f"{frame} is out of reach" for frame in survey.unreadable_frames]
    if all(answer.result.get("scopeMissing") for answer in answers):
        doubts.append(f"{brief([target.to_json() for target in audit.targets], 200)} is not in the page")
    if any(answer.result.get("isCut") for answer in answers):
        doubts.append("there are too many flaws to tell which are new; give a scope")
    return Audited(flaws, next(iter(doubts), ""))


def _with_axe(answer: Answer, asked: Json, page: Page, deadline: Deadline) -> Answer:
    is_lent = page.channel.run_in(answer.frame.id, f"__reticleProbe.lendAxe({axe_function()})", deadline.left)
    return page.frames.ask(
        answer.frame, "audit", asked if is_lent else {**asked, "source": axe_function()}, deadline.left
    )
