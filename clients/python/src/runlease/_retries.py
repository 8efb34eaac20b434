import random
import time
from collections.abc import Callable
from dataclasses import dataclass

import httpx

from .errors import RunleaseError, UnavailableError

FIRST_PAUSE = 0.25
LONGEST_PAUSE = 5.0
# A longer Retry-After is left to the caller, who finds it in the error.
LONGEST_ASKED = 60.0
NEVER_SENT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout)


@dataclass
class Retries:
    """The client's patience with one call."""

    most: int
    is_safe: bool = True
    """Sending the call twice has the effect of once."""
    outlasts: Callable[[], bool] = lambda: False
    """An outage is waited out for as long as this holds."""
    end: float = float("inf")
    """When a wait is over, which no Retry-After puts off."""
    failures: int = 0
    may_have_acted: bool = False

    def pause_after(self, error: RunleaseError) -> float:
        """The seconds until the next try. It raises the error if there is to be none."""
        status, asked = error.status or 503, error.retry_after or 0
        was_turned_away = status == 429 or isinstance(error.__cause__, NEVER_SENT)
        is_outage = isinstance(error, UnavailableError)
        may_pass = status in (408, 429) or (status >= 500 and (is_outage or error.status is not None))
        is_retried = may_pass and self.failures < self.most and asked <= LONGEST_ASKED
        is_of_use = (is_retried or (is_outage and self.outlasts())) and (self.is_safe or was_turned_away)
        if not is_of_use or error.reason in ("unreadable", "message-cap"):
            raise error
        self.may_have_acted |= not was_turned_away
        half = min(FIRST_PAUSE * 2.0 ** min(self.failures, 10), LONGEST_PAUSE) / 2
        self.failures += 1
        if is_outage and self.outlasts():
            asked = min(asked, LONGEST_ASKED, self.end - time.monotonic())
        return max(asked, half) + random.uniform(0, half)

    def progressed(self) -> None:
        self.failures = 0
