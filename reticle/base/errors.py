"""Failures that a user or an agent is meant to read: what was asked, what was found, what to do next."""


class ReticleError(Exception):
    """A failure with a stable code. It is shown as it is, never with a traceback."""

    def __init__(self, code: str, message: str, summary: str = "") -> None:
        """Make the error.

        `summary` is for a report: the failure without the refs, values and advice that only its caller can use.
        """
        super().__init__(code, message)
        self.code = code
        self.message = message
        self.summary = summary or message

    def __str__(self) -> str:
        return f"{self.code}: {self.message}"
