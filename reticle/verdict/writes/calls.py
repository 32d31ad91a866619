"""The calls that a request makes of an address that serves many: GraphQL's, tRPC's or JSON-RPC's."""

from typing import List
from urllib.parse import unquote, urlsplit

from reticle.model.request import Request
from reticle.redact import raw
from reticle.verdict.writes.payloads import fields_of, operations_of


def calls_of(request: Request) -> List[str]:
    """Their names, in the order of their answers. An operation with no name has an empty one."""
    return procedures_of(request) or [each.name for each in operations_of(request)] or _methods_of(request)


def procedures_of(request: Request) -> List[str]:
    """tRPC's, which are in the last step of the path."""
    url = urlsplit(raw(request.url))
    base, _, names = url.path.rpartition("/")
    is_trpc = "trpc" in base or ("batch=1" in url.query.split("&") and _is_numbered(request))
    return unquote(names).split(",") if is_trpc else []


def _is_numbered(request: Request) -> bool:
    sent = fields_of(request)
    return isinstance(sent, dict) and all(each.isdigit() for each in sent)


def _methods_of(request: Request) -> List[str]:
    sent = fields_of(request)
    batch = sent if isinstance(sent, list) else [sent]
    is_rpc = all(isinstance(each, dict) and "jsonrpc" in each for each in batch)
    return [str(each.get("method", "")) for each in batch] if is_rpc else []
