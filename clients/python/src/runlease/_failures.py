"""Turns what went wrong on the wire into an error."""

import re
import time
from email.utils import parsedate_to_datetime

import httpx
from pydantic import ValidationError

from . import errors, models
from .errors import ForeignAnswerError, RunleaseError, UnreachableError

CHECK_URL = "Check the url and any proxy."

BY_CODE: dict[str, type[RunleaseError]] = {
    each.code: each
    for each in (
        errors.InvalidInputError,
        errors.UnauthorizedError,
        errors.ForbiddenError,
        errors.RefusedError,
        errors.NotFoundError,
        errors.ConflictError,
        errors.LimitReachedError,
        errors.UnavailableError,
    )
}
BY_REASON = {each.reason: each for each in (errors.TokenExpiredError, errors.NoRouteError)}
# A proxy's 404 must not read as "no such run", so only these keep their usual meaning.
FOREIGN_CODES = {401: "UNAUTHORIZED", 403: "FORBIDDEN", 413: "INVALID_INPUT", 429: "LIMIT_REACHED"}


def _with_head(error: RunleaseError, response: httpx.Response) -> RunleaseError:
    error.status = response.status_code
    text = response.headers.get("retry-after", "").strip()
    try:
        is_seconds = re.fullmatch(r"\d+(\.\d+)?", text)
        seconds = float(text) if is_seconds else parsedate_to_datetime(text).timestamp() - time.time()
        error.retry_after = max(seconds, 0)
    except ValueError:
        pass
    return error


def foreign(url: str, response: httpx.Response) -> RunleaseError:
    """Its body is never repeated."""
    status = response.status_code
    page = " with an HTML page" if "html" in response.headers.get("content-type", "") else ""
    what = "with a redirect" if response.is_redirect else f"HTTP {status}{page}"
    kind = BY_CODE.get(FOREIGN_CODES.get(status, ""), ForeignAnswerError)
    error = kind(f"{url} answered {what}, and not as a runlease producer does. {CHECK_URL}")
    error.reason = "foreign"
    return _with_head(error, response)


def refusal(url: str, response: httpx.Response) -> RunleaseError:
    try:
        body = models.Error.model_validate_json(response.content).error
    except ValidationError:
        return foreign(url, response)
    if not re.fullmatch(r"[A-Z_]+", body.code):
        return foreign(url, response)
    kind = BY_REASON.get(body.reason or "") or BY_CODE.get(body.code, RunleaseError)
    error = kind(f"{body.message} {CHECK_URL}" if body.reason == "no-route" else body.message)
    error.code, error.reason = body.code, body.reason
    return _with_head(error, response)


def unreachable(url: str, cause: httpx.RequestError, had_answered: bool) -> RunleaseError:
    if isinstance(cause, httpx.TimeoutException):
        error = UnreachableError(f"The producer at {url} gave no answer in time.")
        error.reason = "timeout"
        return error
    why = str(cause) or type(cause).__name__
    if had_answered:
        return UnreachableError(f"The connection to the producer at {url} was lost ({why}).")
    return UnreachableError(
        f"Cannot reach the producer at {url} ({why}). Check the url, and that it is running."
    )


def ended_early() -> RunleaseError:
    """A proxy can end a stream cleanly that the producer broke off."""
    return UnreachableError("The stream ended before the run did.")
