"""A cookie, with the keys that it has in a storage state."""

from typing import Optional

from reticle.base.record import Record, key


class Cookie(Record):
    name: str
    value: str
    domain: str
    path: Optional[str] = None
    expires: Optional[float] = key(default=None, least=None)  # In seconds since 1970, or -1 for the session.
    http_only: Optional[bool] = key(default=None, name="httpOnly")
    secure: Optional[bool] = None
    same_site: Optional[str] = key(default=None, name="sameSite", choices=("Strict", "Lax", "None"))
    top_level_site: Optional[str] = key(default=None, name="partitionKey")  # Under which a partitioned one is sent.
    is_cross_site: Optional[bool] = key(default=None, name="_crHasCrossSiteAncestor")  # True unless it is given.

    def is_for(self, host: str) -> bool:
        return f".{host}".endswith(f".{self.domain.lstrip('.')}")
