"""Refusals that any package may raise, and that the API turns into problem JSON."""

import math


class InvalidInput(ValueError):
    """The caller's input cannot be used. The message names the cause."""

    code = "invalid_request"


class RateLimited(Exception):
    def __init__(self, message: str, seconds: float) -> None:
        super().__init__(message)
        self.retry_after = max(1, math.ceil(seconds))
