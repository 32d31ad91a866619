"""What an agent is told of a replay, a healing, a suite or a crawl."""

import shlex

from reticle.base.schema import Json, non_empty
from reticle.flows.crawl import Crawled
from reticle.flows.replay.heal import Healing
from reticle.flows.replay.outcome import OUT_OF_TIME, FlowOutcome, Suite
from reticle.model.verdict import NO, UNKNOWN, YES, Reason
from reticle.redact import redact_url

_LISTED = 20
_OUT_OF_TIME = 'time ran out, so send "unfinished" as "names", or run `reticle verify`, which has no time limit'


def explained(flow: FlowOutcome) -> Json:
    """Return why it went as it did, and at which step."""
    told: Json = {"because": flow.because}
    failed = flow.failure
    if failed:
        candidates = [candidate.to_json() for candidate in failed.candidates]
        told.update(step=failed.number, **failed.verdict.particulars(), **non_empty(candidates=candidates))
    return {**told, **non_empty(code=flow.code, storageState=flow.unrestored)}


def of_replay(flow: FlowOutcome, url: str) -> Json:
    """Return the reply for one flow, which was replayed at `url`."""
    if flow.code == OUT_OF_TIME:
        flow = flow._replace(because=f"{flow.because}. {_past_the_limit(flow, url)}")
    return {**_of_flow(flow), "pass": flow.verified == YES}


def of_healing(healing: Healing, url: str) -> Json:
    changes = {"changes" if healing.applied else "proposals": [change.to_json() for change in healing.changes]}
    return {**of_replay(healing.outcome, url), "applied": healing.applied, "note": healing.note, **non_empty(**changes)}


def of_suite(suite: Suite) -> Json:
    """Return the reply for a suite. Flows that passed are only counted."""
    failed = [flow for flow in suite.having(NO) + suite.having(UNKNOWN) if flow.code != OUT_OF_TIME]
    unfinished = [flow.name for flow in suite.flows if flow.code == OUT_OF_TIME]
    because = str(Reason(suite.because, advice=_OUT_OF_TIME if unfinished else ""))
    failures, more = [_of_flow(flow) for flow in failed[:_LISTED]], [flow.name for flow in failed[_LISTED:]]
    lists = non_empty(failures=failures, alsoFailed=more, unfinished=unfinished, notRun=suite.passed_over[:_LISTED])
    lists.update(non_empty(storageState=[] if failures else suite.unrestored))
    return {
        "verified": suite.verified,
        "pass": suite.verified == YES,
        "because": because,
        "passed": len(suite.having(YES)),
        **lists,
    }


def of_crawl(crawled: Crawled) -> Json:
    problems = [problem.to_json() for problem in crawled.problems[:_LISTED]]
    lists = non_empty(problems=problems, notVisited=crawled.not_visited[:_LISTED], skipped=crawled.skipped[:_LISTED])
    return {**crawled.verdict.to_json(), "visited": crawled.visited, **lists}


def _past_the_limit(flow: FlowOutcome, url: str) -> str:
    passed, total = max(len(flow.steps) - 2, 0), len(flow.steps) - 1 + len(flow.unreached)  # Step 0 is not counted.
    progress = f"; {passed} of {total} steps had passed" if flow.steps else ""
    command = " ".join(map(shlex.quote, ["reticle", "verify", redact_url(url), flow.name]))
    return f"That is the limit of one tool call{progress}. In a shell, `{command}` has no time limit"


def _of_flow(flow: FlowOutcome) -> Json:
    return {"flow": flow.name, "verified": flow.verified, **explained(flow)}
