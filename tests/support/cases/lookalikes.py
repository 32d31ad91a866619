"""Healthy apps that look like a fault, and faults that look healthy, where the page's own account decides."""

from tests.support.cases.refusals import REFUSED, judged

FLASH = 'say("{}"), setTimeout(say, 150, "")'

CASES = {
    "an_error_that_timed_out_is_no_rollback": judged(f"{REFUSED} {FLASH.format('Could not save')}", "Could not save", "yes", "422"),
    "nor_is_a_toast_after_a_conflict_that_was_made_up_for": judged(
        f'if ((await post("/api/tags?status=409")).status == 409) await post("/api/tags/red"); {FLASH.format("Saved")}', "Saved", "yes", "409"
    ),
    "a_message_that_the_refusal_took_back_is_one": judged('say("Marked as not spam"); (await post("/api/mail?status=403&delay=150")).ok || say("")', "not spam", "no", "403"),
}  # fmt: skip
