"""Keeps passwords, tokens and cookie values out of everything that is shown.

What a page sends is redacted as it is captured, and again, by value, as it leaves. The judge alone reads the original,
through `raw`. Masking takes time in proportion to the text.
"""

from reticle.redact.keys import MASK, is_secret_key, secret_asked_for
from reticle.redact.patterns import Found
from reticle.redact.randomness import may_hide
from reticle.redact.redactor import Redacted, Redactor, fingerprinted, raw, redact_url

__all__ = [
    "MASK",
    "Found",
    "Redacted",
    "Redactor",
    "fingerprinted",
    "is_secret_key",
    "may_hide",
    "raw",
    "redact_url",
    "secret_asked_for",
]
