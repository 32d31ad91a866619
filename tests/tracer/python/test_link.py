"""Python 3.6 has no fork hook, so a child's threads may all notice the fork at once."""

import itertools
import sys

from reticle.tracer.python import link


def links_seen_when_a_thread_cuts_in(step):
    """Return the link that each of two threads goes on with, if the second runs before that step of the first."""
    steps, seen = itertools.count(), []

    def cut_in(frame, _event, _argument):
        if next(steps) == step:
            link.leave_parent(may_close=False)
            seen.append(link._link)
        return cut_in

    before = sys.gettrace()
    sys.settrace(cut_in)
    try:
        link.leave_parent(may_close=False)
    finally:
        sys.settrace(before)
    return [*seen, link._link]


def test_threads_that_notice_a_fork_together_share_one_new_link(monkeypatch):
    for step in itertools.count():
        parents = link._Link()
        parents.pid = -1
        monkeypatch.setattr(link, "_link", parents)
        seen = links_seen_when_a_thread_cuts_in(step)
        if len(seen) == 1:
            break
        assert seen[0] is seen[1] is not parents, step
    assert step > 5
