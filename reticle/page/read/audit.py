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
    scopes = [page.for_probe({"scope": each.scope})["scope"] for each in audit.targets if each.scope]
    try:
        survey = page.frames.survey("audit", asked, deadline, scopes)
        answers = [
            _with_axe(each, asked, page, deadline) if each.result.get("needsAxe") else each for each in survey.visible
        ]
    except ReticleError as error:
        if error.code not in ("page_error", "page_hung"):
            raise
        return Audited([], f"{audit.kind} could not be checked ({error.message}); give a scope, or use --drive")
    flaws = [
        Flaw.load(each).replace(element=page.element(answer, each["element"]), problem=excerpt(each["problem"]))
        for answer in answers
        for each in answer.result.get("flaws", ())
    ]
    doubts = [f"{each} is out of reach" for each in survey.unreadable_frames]
    if all(each.result.get("scopeMissing") for each in answers):
        doubts.append(f"{brief([each.to_json() for each in audit.targets], 200)} is not in the page")
    if any(each.result.get("isCut") for each in answers):
        doubts.append("there are too many flaws to tell which are new; give a scope")
    return Audited(flaws, next(iter(doubts), ""))


def _with_axe(answer: Answer, asked: Json, page: Page, deadline: Deadline) -> Answer:
    is_lent = page.channel.run_in(answer.frame.id, f"__reticleProbe.lendAxe({axe_function()})", deadline.left)
    return page.frames.ask(
        answer.frame, "audit", asked if is_lent else {**asked, "source": axe_function()}, deadline.left
    )
