"""Other spellings of arguments, so that prompts and flows that were written for Reticle for Node keep working.

Each tuple is the `aliases` of the key that it is named after. The manual and the schemas give only that key.
"""

# These are accepted and ignored: calls on a page take turns, input is real, and nothing asks for confirmation.
IGNORED_IN_AN_ACTION = ("confirmDangerous", "native")
IGNORED_IN_A_CALL = ("wait_for_previous", *IGNORED_IN_AN_ACTION)

# Of tools.
FLOW_NAME = ("flow",)
LIMIT = ("max_events",)
PREDICATE = ("until",)
UNTIL = ("predicate",)

# Of actions and targets.
FILL_VALUE = ("text",)
PRESS_TEXT = ("key",)
TYPED_TEXT = ("value",)
TESTID = ("testId",)

# Of predicates and mocks.
DATA_MATCHES = ("data",)
PARTS = ("of",)  # `predicates` or `predicate`, in a claim that is made of others.
PATHNAME = ("path",)
QUERY = ("target",)
STYLE_EQUALS = ("value",)
TEXT_CONTAINS = ("text", "textContains", "value")
URL_CONTAINS = ("url",)
