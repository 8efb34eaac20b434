"""A class for each of the producer's codes, and for each cause that shares one."""

from . import models


class RunleaseError(Exception):
    """Programs match on the class, or on `code` and `reason`. The message says what to do."""

    code = "INTERNAL"
    reason: str | None = None
    status: int | None = None
    retry_after: float | None = None
    """In seconds, from the answer's Retry-After."""


class InvalidInputError(RunleaseError, ValueError):
    code = "INVALID_INPUT"


class UnauthorizedError(RunleaseError):
    code = "UNAUTHORIZED"


class TokenExpiredError(UnauthorizedError):
    reason = "expired"


class SignatureError(UnauthorizedError):
    """A callback is not signed with the secret, or is too old."""


class ForbiddenError(RunleaseError):
    code = "FORBIDDEN"


class RefusedError(RunleaseError):
    code = "REFUSED"


class NotFoundError(RunleaseError):
    code = "NOT_FOUND"


class NoRouteError(RunleaseError):
    """The URL has a wrong path, or the producer is older than the method."""

    code = "NOT_FOUND"
    reason = "no-route"


class ConflictError(RunleaseError):
    code = "CONFLICT"


class LimitReachedError(RunleaseError):
    code = "LIMIT_REACHED"


class UnavailableError(RunleaseError):
    code = "UNAVAILABLE"


class UnreachableError(UnavailableError):
    """Nothing answered at the URL, the connection was lost, or with the reason "timeout", time ran out."""

    reason = "unreachable"


class ForeignAnswerError(UnavailableError):
    """Something else answered, such as a proxy or another service."""

    reason = "foreign"


class RunNotCompletedError(RunleaseError):
    """A result was asked of a run that is live, or that ended without one."""

    code = "CONFLICT"
    run: models.Run


class ResultTypeError(InvalidInputError):
    """The run completed, and its result does not fit `result_type`."""

    run: models.Run
