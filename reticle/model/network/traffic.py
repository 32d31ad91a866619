"""What a request or a message carried, and what its answer said. `traffic/` reads both, once."""

from typing import Any, NamedTuple, Optional, Sequence


class Call(NamedTuple):
    """One call to an address that serves many: a GraphQL operation, a tRPC procedure or a JSON-RPC method."""

    name: str
    is_query: bool = False


class Payload(NamedTuple):
    fields: Any = None  # JSON decoded, a form as a dict of lists, and anything else as text.
    texts: Sequence[str] = ()  # Every string in the fields, in lower case.
    protocol: str = ""  # graphql, trpc or jsonrpc, if there are calls.
    calls: Sequence[Call] = ()  # In the order of their answers.

    @property
    def is_query(self) -> bool:
        """Whether it only asks. GraphQL sends its reads with a POST."""
        return bool(self.calls) and all(call.is_query for call in self.calls)


class Answer(NamedTuple):
    is_error: bool = False  # The body says that the write did not work.
    status: Optional[int] = None  # One that the body gives.
    messages: Sequence[str] = ()  # The server's own words on what went wrong.
    failed_calls: Sequence[int] = ()  # Their places in a batch.
    has_invalid_fields: bool = False  # It is a form that came back with fields marked invalid.
    forwarded: Optional[str] = None  # Where it tells the app's own script to go.
    page_text: str = ""  # Of an HTML page, or a part of one.
    asks_for_password: bool = False
    before_error: str = ""  # What a stream said before it ended in an error.
    remark: str = ""  # What went wrong beside a write that worked.
    is_unreadable: bool = False  # It could have told of a refusal, had it been whole and well-formed.
    ticket: str = ""  # The id under which the real answer will come by another way.
    is_redirect: bool = False  # Its status is a framework's way to redirect, and means nothing else.

    @property
    def message(self) -> str:
        return self.messages[0] if self.messages else ""
