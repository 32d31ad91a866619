"""The names that a daemon and its own clients agree on, beyond MCP. Versions that differ must still share these."""

PRODUCT = "reticle"

STATUS_PATH = "/status"
STREAM_PATH = "/mcp/sse"
MESSAGE_PATH = "/mcp/message"
SHUTDOWN_PATH = "/shutdown"
# With this in its query, a daemon that is in use answers 409 and stays.
IF_IDLE = "ifIdle"
# With this in its query, a daemon starts no more calls, and stops when those under way have ended.
DRAIN = "drain"

# On GET /status, this header asks for a `proof` in the answer.
NONCE_HEADER = "Reticle-Nonce"
# A POST of this type holds one message a line, and each is served as it arrives.
LINES_TYPE = "application/x-ndjson"

# A request: {settings, client, version, lastCalled, replaced} gives {version, instance}. `lastCalled` is the instance
# last sent a tool call, and `replaced` the version of an older daemon whose pages the client has just ended.
JOIN = "reticle/join"
# A notification that ends a stream on purpose: {interrupted: [ids]}. Other unanswered calls never started.
FAREWELL = "notifications/reticle/farewell"
# In a call's `_meta`: how long it may take.
SECONDS_KEY = "reticle/seconds"
MAX_CALL_SECONDS = 52.0

# The exit code of a daemon that found its port taken.
EXIT_PORT_TAKEN = 75
