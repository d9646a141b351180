"""Failures that are told to a person as one line."""


class CannotRun(Exception):
    """The scorer cannot start or go on. The message gives the cause and the way out."""


class Refused(Exception):
    """A request that is not answered. `status` is the HTTP status that says why."""

    def __init__(self, message: str, status: int = 400) -> None:
        super().__init__(message)
        self.status = status
