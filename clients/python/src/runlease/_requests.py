"""Turns Python's names and values into the wire's."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, is_dataclass
from functools import cached_property
from typing import Any
from urllib.parse import quote

from pydantic import BaseModel, PydanticUserError, TypeAdapter
from pydantic_core import to_jsonable_python

from ._model import Model
from .errors import InvalidInputError

# These hold more of runlease's fields. Any other value is the caller's data, whose keys stay as they are.
NESTED = {"limits", "attachments", "request", "schedule"}
# Here None is JSON's null. Elsewhere it leaves the field out.
NULLABLE = {"result"}


@dataclass
class Call:
    method: str
    path: str
    body: Any = None
    query: Mapping[str, Any] = field(default_factory=dict)
    is_safe: bool = False
    """Only a POST has to say whether it is safe to repeat."""
    token: str | None = None
    """In place of the API key."""
    last_event_id: str | None = None
    wait: float = 0
    """How long the producer may hold its answer back."""

    @cached_property
    def content(self) -> bytes | None:
        """Made once, since the body may hold an iterator."""
        return None if self.body is None else encoded(self.body)


def _camel(name: str) -> str:
    return re.sub(r"_([a-z])", lambda match: match[1].upper(), name.rstrip("_"))


def wire(fields: Any) -> Any:
    if isinstance(fields, list | tuple):
        return [wire(each) for each in fields]
    if not isinstance(fields, Mapping):
        return fields
    given = {name: value for name, value in fields.items() if value is not None or name in NULLABLE}
    return {_camel(name): wire(value) if name in NESTED else value for name, value in given.items()}


def _refuse_sets(value: Any) -> None:
    if isinstance(value, set | frozenset):
        raise TypeError("a set has no order, so equal requests would differ. Send a sorted list")
    if isinstance(value, BaseModel) or is_dataclass(value):
        json.dumps(TypeAdapter(type(value)).dump_python(value), default=_refuse_sets, skipkeys=True)


def _plain(value: Any) -> Any:
    if isinstance(value, Model):
        return value.model_dump(by_alias=True, exclude_unset=True)
    _refuse_sets(value)
    return to_jsonable_python(value)


def encoded(body: Any) -> bytes:
    try:
        return json.dumps(body, allow_nan=False, default=_plain).encode()
    except (TypeError, ValueError, RecursionError) as error:
        raise InvalidInputError(f"The request cannot be sent as JSON: {error}.") from error


def query_of(call: Call) -> dict[str, Any]:
    return dict(json.loads(encoded(wire(call.query))))


def at(path: str, *ids: str) -> str:
    """Fills a path's {} with ids, each within its own segment."""
    for each in ids:
        # URL parsers resolve such a segment, so the call would reach another route.
        if not isinstance(each, str) or each in ("", ".", ".."):
            raise InvalidInputError(f"The id {each!r} cannot be part of a URL.")
    return path.format(*(quote(each, safe="", errors="replace") for each in ids))


def header_text(name: str, value: str) -> str:
    """httpx would quote a bad value, which may be a secret, in its error."""
    if not isinstance(value, str) or not re.fullmatch(r"[ -~]*", value.strip()):
        raise InvalidInputError(f"{name}: must be one line of ASCII.")
    return value.strip()


def request_body(request: Mapping[str, Any], result_type: Any) -> Any:
    """An agent has its own schema, and one that is given stands."""
    body = wire(request)
    if result_type is None:
        return body
    try:
        adapter = TypeAdapter(result_type)
        return (
            body
            if "agent" in body or "resultSchema" in body
            else body | {"resultSchema": adapter.json_schema()}
        )
    except PydanticUserError as error:
        raise InvalidInputError(f"result_type: pydantic cannot describe it. {error}") from error


def is_deduplicated(body: Mapping[str, Any]) -> bool:
    """Whether a resend finds the first one's run, also once that has finished."""
    if "reuse" in body:
        return bool(body["reuse"] == "any")
    return "sessionId" not in body or "dedupeKey" in body
