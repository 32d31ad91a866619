"""How many examples a property test tries."""

from hypothesis import settings

USUAL = 100
QUICK = 25  # For scripts/test --fast.


def examples(count, **more):
    """Return the settings for this many examples, or for the same share of them as a quick run takes of any test's."""
    return settings(max_examples=count * settings().max_examples // USUAL, **more)
