"""Keeps passwords, tokens and cookie values out of everything that leaves the process.

Inside, text is the original. There are three steps:

1. On the way in, `Redactor.notice` learns the secrets in what the app sends. It changes nothing.
2. `excerpt` and `quote` put a part of the app's text into our own words. They mask it first, and then cut it.
3. Each exit (a reply, a flow, a report, the history, a log) masks what the redactor knows by then.

Masking takes time in proportion to the text.
"""

from reticle.redact.excerpts import cut, excerpt, excerpt_of_ends, quote, redact_url, start_before_secrets
from reticle.redact.keys import MASK, is_secret_key, secret_asked_for
from reticle.redact.patterns import Found
from reticle.redact.randomness import may_hide
from reticle.redact.redactor import Redactor, process_redactor
from reticle.redact.spans import fingerprinted

__all__ = [
    "MASK",
    "Found",
    "Redactor",
    "cut",
    "excerpt",
    "excerpt_of_ends",
    "fingerprinted",
    "is_secret_key",
    "may_hide",
    "process_redactor",
    "quote",
    "redact_url",
    "secret_asked_for",
    "start_before_secrets",
]
