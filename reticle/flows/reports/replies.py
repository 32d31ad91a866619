"""What an agent is told of a replay, a healing, a suite or a crawl."""

from reticle.flows.crawl import Crawled
from reticle.flows.replay.heal import Healing
from reticle.flows.replay.outcome import OUT_OF_TIME, FlowOutcome, Suite
from reticle.model.verdict import NO, UNKNOWN, YES, Reason, Verdict
from reticle.schema import Json, non_empty

_LISTED = 20
_NO_LIMIT = "run `reticle verify`, which has no time limit"
_OUT_OF_TIME = f'time ran out, so send "unfinished" as "names", or {_NO_LIMIT}'


def explained(flow: FlowOutcome) -> Json:
    """Why it went as it did, and at which step."""
    told: Json = {"because": flow.because}
    failed = flow.failure
    if failed:
        candidates = [each.to_json() for each in failed.candidates]
        told.update(step=failed.number, **failed.verdict.particulars(), **non_empty(candidates=candidates))
    return {**told, **non_empty(code=flow.code, storageState=flow.unrestored)}


def of_replay(flow: FlowOutcome) -> Json:
    if flow.code == OUT_OF_TIME:
        flow = flow._replace(because=f"{flow.because}; {_NO_LIMIT}")
    return {**_of_flow(flow), "pass": flow.verified == YES}


def of_healing(healing: Healing) -> Json:
    changes = {"changes" if healing.applied else "proposals": [each.to_json() for each in healing.changes]}
    return {**of_replay(healing.outcome), "applied": healing.applied, "note": healing.note, **non_empty(**changes)}


def of_suite(suite: Suite) -> Json:
    """Flows that passed are only counted."""
    failed = [flow for flow in suite.having(NO) + suite.having(UNKNOWN) if flow.code != OUT_OF_TIME]
    unfinished = [flow.name for flow in suite.flows if flow.code == OUT_OF_TIME]
    verdict = Verdict(suite.verified, Reason(suite.because, advice=_OUT_OF_TIME if unfinished else ""))
    failures, more = [_of_flow(flow) for flow in failed[:_LISTED]], [flow.name for flow in failed[_LISTED:]]
    lists = non_empty(failures=failures, alsoFailed=more, unfinished=unfinished, notRun=suite.passed_over[:_LISTED])
    lists.update(non_empty(storageState=[] if failures else suite.unrestored))
    return {**verdict.to_json(), "passed": len(suite.having(YES)), **lists}


def of_crawl(crawled: Crawled) -> Json:
    problems = [each.to_json() for each in crawled.problems[:_LISTED]]
    lists = non_empty(problems=problems, notVisited=crawled.not_visited[:_LISTED], skipped=crawled.skipped[:_LISTED])
    return {**crawled.verdict.to_json(), "visited": crawled.visited, **lists}


def _of_flow(flow: FlowOutcome) -> Json:
    return {"flow": flow.name, "verified": flow.verified, **explained(flow)}
