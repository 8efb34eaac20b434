"""The client of a runlease producer."""

from ._async.client import AsyncClient
from ._events import StreamEvent
from ._run import Run
from ._sync.client import Client
from .callbacks import CallbackEvent, verify_callback
from .errors import (
    ConflictError,
    ForbiddenError,
    ForeignAnswerError,
    InvalidInputError,
    LimitReachedError,
    NoRouteError,
    NotFoundError,
    RefusedError,
    ResultTypeError,
    RunleaseError,
    RunNotCompletedError,
    SignatureError,
    TokenExpiredError,
    UnauthorizedError,
    UnavailableError,
    UnreachableError,
)

__all__ = [
    "AsyncClient",
    "CallbackEvent",
    "Client",
    "ConflictError",
    "ForbiddenError",
    "ForeignAnswerError",
    "InvalidInputError",
    "LimitReachedError",
    "NoRouteError",
    "NotFoundError",
    "RefusedError",
    "ResultTypeError",
    "Run",
    "RunNotCompletedError",
    "RunleaseError",
    "SignatureError",
    "StreamEvent",
    "TokenExpiredError",
    "UnauthorizedError",
    "UnavailableError",
    "UnreachableError",
    "verify_callback",
]
