"""The ways in which a call to a page gets no result."""

from reticle.base.errors import ReticleError


class FrameGone(Exception):
    """The document was replaced or closed under a call. Asking again may reach its successor."""


class NoAnswer(ReticleError):
    """The page did not answer in time."""

    def __init__(self) -> None:
        super().__init__(
            "page_hung", "the page is not answering; it may be in an endless loop. reticle_navigate replaces it."
        )


class Closed(ReticleError):
    """The page, or its browser, is gone for good."""

    def __init__(self, why: str) -> None:
        super().__init__("session_closed", f"{why}. Call reticle_sessions, or reticle_navigate to open a page.")
        self.why = why
