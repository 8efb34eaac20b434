import re
import time
from asyncio import sleep
from collections.abc import AsyncGenerator, Awaitable, Callable, Mapping
from contextlib import aclosing, asynccontextmanager
from typing import TypeVar

import httpx
from pydantic import BaseModel, ValidationError

from .._failures import foreign, refusal, unreachable
from .._requests import Call, header_text, query_of
from .._retries import Retries
from ..errors import InvalidInputError, NotFoundError, RunleaseError

Answer = TypeVar("Answer", bound=BaseModel)
Item = TypeVar("Item")

EVENT_STREAM = "text/event-stream"
JSON_LINES = "application/x-ndjson"
# Three keep-alive comments. JSON Lines have none.
SILENCE = {EVENT_STREAM: 45.0, JSON_LINES: None}


class AsyncSender:
    """Sends a client's calls, each with its retries."""

    def __init__(
        self,
        url: str,
        api_key: str | None,
        headers: Mapping[str, str],
        max_retries: int,
        timeout: float | None,
        http: httpx.AsyncClient | None,
    ) -> None:
        self._url = str(url).strip().rstrip("/")
        if not re.fullmatch(r"https?://[^/@?#\s]+(/[^?#]*)?", self._url, re.IGNORECASE):
            example = '"http://127.0.0.1:7420"'
            raise InvalidInputError(
                f"url: must be the producer's address, such as {example}, with no password or query."
            )
        self._api_key = api_key and header_text("api_key", api_key)
        self._headers = {
            name.lower(): header_text(f"headers.{name}", value) for name, value in headers.items()
        }
        self._max_retries = max_retries
        self._timeout = timeout
        self._owns_http = http is None
        # Each wait holds a connection, so a bound would make other calls queue behind them.
        self._http = http or httpx.AsyncClient(limits=httpx.Limits(max_keepalive_connections=20))
        self._is_closed = False
        # Tells a producer that has gone away from an address that was never right.
        self._has_answered = False

    def outlasting(self, end: float = float("inf")) -> Retries:
        """For a wait, which outlasts an outage until `end` if the producer has ever answered."""
        return Retries(
            self._max_retries, outlasts=lambda: self._has_answered and time.monotonic() < end, end=end
        )

    def retries(self, call: Call) -> Retries:
        return Retries(self._max_retries, call.is_safe or call.method != "POST")

    async def call(self, call: Call, shape: type[Answer]) -> Answer:
        return await self.persist(self.retries(call), lambda: self.once(call, shape))

    async def once(self, call: Call, shape: type[Answer]) -> Answer:
        response = await self._read(call, "application/json")
        try:
            answer = shape.model_validate_json(response.content)
        except ValidationError as error:
            raise foreign(self._url, response) from error
        self._has_answered = True
        return answer

    async def text(self, call: Call, content_type: str) -> str:
        return (await self.persist(self.retries(call), lambda: self._read(call, content_type))).text

    async def delete(self, path: str, **query: str | None) -> None:
        call = Call("DELETE", path, query=query)
        retries = self.retries(call)
        try:
            await self.persist(retries, lambda: self._read(call, None))
        except NotFoundError:
            # The try whose answer was lost has deleted it.
            if not retries.may_have_acted:
                raise

    async def persist(self, retries: Retries, send: Callable[[], Awaitable[Item]]) -> Item:
        while True:
            try:
                return await send()
            except RunleaseError as error:
                await sleep(retries.pause_after(error))

    async def resuming(
        self, retries: Retries, open_stream: Callable[[], AsyncGenerator[Item, None]]
    ) -> AsyncGenerator[Item, None]:
        while True:
            try:
                async with aclosing(open_stream()) as items:
                    async for item in items:
                        yield item
                return
            except RunleaseError as error:
                await sleep(retries.pause_after(error))

    @asynccontextmanager
    async def lines(
        self, call: Call, content_type: str
    ) -> AsyncGenerator[AsyncGenerator[str, None] | None, None]:
        """A stream's lines, or None for a 204."""
        async with self._open(call, content_type) as response, aclosing(_lines(response)) as lines:
            self._has_answered = True
            yield None if response.status_code == 204 else lines

    async def close(self) -> None:
        self._is_closed = True
        if self._owns_http:
            await self._http.aclose()

    async def _read(self, call: Call, content_type: str | None) -> httpx.Response:
        async with self._open(call, content_type) as response:
            await response.aread()
            return response

    def _headers_of(self, call: Call) -> dict[str, str]:
        token = self._api_key if call.token is None else header_text("token", call.token)
        own = {
            "authorization": token and f"Bearer {token}",
            "content-type": None if call.body is None else "application/json",
            "last-event-id": call.last_event_id and header_text("last_event_id", call.last_event_id),
        }
        return self._headers | {name: value for name, value in own.items() if value}

    @asynccontextmanager
    async def _open(self, call: Call, content_type: str | None) -> AsyncGenerator[httpx.Response, None]:
        if self._is_closed:
            raise RunleaseError("This client is closed. Make a new one.")
        read = SILENCE.get(content_type or "", self._timeout and self._timeout + call.wait)
        try:
            async with self._http.stream(
                call.method,
                self._url + call.path,
                params=query_of(call),
                headers=self._headers_of(call),
                content=call.content,
                timeout=httpx.Timeout(self._timeout, read=read),
                # A redirect that is followed would turn a POST into a GET, and a submission into a list.
                follow_redirects=False,
            ) as response:
                if not response.is_success:
                    await response.aread()
                    error = refusal(self._url, response)
                    self._has_answered |= error.reason != "foreign"
                    raise error
                is_expected = content_type and response.headers.get("content-type", "").startswith(
                    content_type
                )
                if not is_expected and response.status_code != 204:
                    raise foreign(self._url, response)
                yield response
        except httpx.InvalidURL as cause:
            raise InvalidInputError(f"url: {cause}") from cause
        except httpx.RequestError as cause:
            raise unreachable(self._url, cause, self._has_answered) from cause


async def _lines(response: httpx.Response) -> AsyncGenerator[str, None]:
    # httpx's own lines also end at U+2028, which text can hold.
    rest = bytearray()
    async for chunk in response.aiter_bytes():
        rest += chunk
        if b"\n" in chunk:
            *lines, rest = rest.split(b"\n")
            for line in lines:
                yield line.decode().removesuffix("\r")
