from collections import Counter

from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule

from reticle.proxy.ledger import DEADLINE_SECONDS, MAX_IN_FLIGHT, MAX_SENDS, Ledger
from tests.support.examples import examples

PICKS = st.integers(0, 50)


class AnyOrderOfEvents(RuleBasedStateMachine):
    """Plays the editor and the daemons against a ledger, and keeps its own books."""

    def __init__(self):
        super().__init__()
        self.ledger, self.now = Ledger(), 0
        self.read_only, self.cancelled = [], set()
        self.answers, self.runs = Counter(), Counter()
        self.serials, self.at_daemon = [], {}

    def answer(self, entries):
        self.answers.update(entry.call for entry in entries)

    @rule(read_only=st.booleans())
    def request(self, read_only):
        self.ledger.add(len(self.read_only), read_only, self.now)
        self.read_only.append(read_only)

    @rule()
    def send(self):
        entry = self.ledger.take_next()
        if entry:
            assert entry.call not in self.cancelled and not self.answers[entry.call]
            self.runs[entry.call] += 1
            self.serials.append(entry.serial)
            self.at_daemon[entry.serial] = entry.call

    @rule(pick=PICKS)
    def reply_even_late_or_twice(self, pick):
        if self.serials:
            call = self.ledger.settle(self.serials[pick % len(self.serials)])
            self.answers.update([] if call is None else [call])

    @rule(pick=PICKS)
    def cancel(self, pick):
        if self.read_only:
            call = pick % len(self.read_only)
            self.ledger.cancel(call)
            self.cancelled.update([] if self.answers[call] else [call])

    @rule()
    def daemon_dies(self):
        self.answer(self.ledger.disconnect())
        self.at_daemon.clear()

    @rule(pick=PICKS)
    def daemon_leaves_with_some_calls_not_begun(self, pick):
        started = list(self.at_daemon)[: pick % 4]
        self.runs.subtract(call for serial, call in self.at_daemon.items() if serial not in started)
        self.answer(self.ledger.disconnect(started))
        self.at_daemon.clear()

    @rule()
    def no_daemon_can_be_had(self):
        self.answer(self.ledger.give_up_waiting())

    @rule(seconds=st.integers(1, 40))
    def time_passes(self, seconds):
        self.now += seconds
        self.answer(self.ledger.expire(self.now))

    @invariant()
    def nothing_but_a_read_runs_twice(self):
        assert all(runs <= 1 or self.read_only[call] for call, runs in self.runs.items())

    def teardown(self):
        self.answer(self.ledger.expire(self.now + DEADLINE_SECONDS))
        assert not len(self.ledger)
        assert self.answers == Counter(set(range(len(self.read_only))) - self.cancelled)


TestEachCallIsAnsweredOnceUnlessCancelled = AnyOrderOfEvents.TestCase
TestEachCallIsAnsweredOnceUnlessCancelled.settings = examples(150, stateful_step_count=40)


def ledger_of(**read_only):
    ledger = Ledger()
    for call, flag in read_only.items():
        ledger.add(call, flag, now=0)
    return ledger


def send_all(ledger):
    return [entry.call for entry in iter(ledger.take_next, None)]


def test_after_a_crash_reads_go_again_in_order_and_a_click_does_not():
    ledger = ledger_of(look=True, click=False, again=True)
    send_all(ledger)
    ledger.add("later", False, now=0)
    assert [entry.call for entry in ledger.disconnect()] == ["click"]
    assert send_all(ledger) == ["look", "again", "later"]


def test_a_click_that_a_leaving_daemon_never_began_goes_again():
    ledger = ledger_of(click=False)
    send_all(ledger)
    assert ledger.disconnect(started=[]) == []
    assert send_all(ledger) == ["click"]


def test_a_read_that_keeps_killing_daemons_is_given_up():
    ledger, sends = ledger_of(poison=True), 0
    while send_all(ledger):
        sends += 1
        ledger.disconnect()
    assert (sends, len(ledger)) == (MAX_SENDS, 0)


def test_the_daemon_is_told_only_of_abandoned_calls_that_it_has():
    ledger = ledger_of(sent=True, waiting=True)
    serial = ledger.take_next().serial
    ledger.cancel("sent")
    ledger.cancel("waiting")
    assert (ledger.take_abandoned(), ledger.take_abandoned()) == ([serial], [])


def test_a_reply_makes_room_for_the_next_call():
    ledger = ledger_of(**{str(number): True for number in range(MAX_IN_FLIGHT + 2)})
    assert len(send_all(ledger)) == MAX_IN_FLIGHT
    ledger.settle(1)
    assert send_all(ledger) == [str(MAX_IN_FLIGHT)]
