"""Each of these goes on across lost connections."""

import json
import time
from collections.abc import AsyncGenerator
from dataclasses import replace
from typing import Any

from .._events import EventReader, StreamEvent
from .._failures import ended_early
from .._requests import Call, at
from .._run import Run
from ..errors import ConflictError
from .sender import EVENT_STREAM, JSON_LINES, AsyncSender

# Under the time after which proxies tend to close a silent connection.
POLL_SECONDS = 25.0


async def wait_for_run(sender: AsyncSender, run_ref: str, seconds: float) -> Run[Any]:
    path, end = at("/v1/runs/{}", run_ref), time.monotonic() + seconds
    retries = sender.outlasting(end)

    async def poll() -> Run[Any]:
        wait = round(max(min(end - time.monotonic(), POLL_SECONDS), 0), 3)
        return await sender.once(Call("GET", path, query={"wait": wait}, wait=wait), Run)

    while True:
        run = await sender.persist(retries, poll)
        if run.outcome or time.monotonic() >= end:
            return run
        retries.progressed()


def event_lines(sender: AsyncSender, run_ref: str, follow: bool) -> AsyncGenerator[dict[str, Any], None]:
    call = Call("GET", at("/v1/runs/{}/events", run_ref), query={"follow": follow})
    retries = sender.outlasting() if follow else sender.retries(call)
    given = 0

    async def read() -> AsyncGenerator[dict[str, Any], None]:
        nonlocal given
        seen = 0
        async with sender.lines(call, JSON_LINES) as lines:
            if lines is None:
                raise ended_early()
            async for line in lines:
                seen += 1
                if seen <= given:
                    continue
                given += 1
                retries.progressed()
                event = json.loads(line)
                yield event
                if event["kind"] == "Terminal":
                    return
        if follow:
            raise ended_early()

    return sender.resuming(retries, read)


def group_runs(sender: AsyncSender, call: Call) -> AsyncGenerator[Run[Any], None]:
    retries = sender.retries(call)
    given: set[str] = set()

    async def read() -> AsyncGenerator[Run[Any], None]:
        async with sender.lines(call, JSON_LINES) as lines:
            if lines is None:
                raise ended_early()
            async for line in lines:
                run: Run[Any] = Run.model_validate_json(line)
                if run.run_ref not in given:
                    given.add(run.run_ref)
                    retries.progressed()
                    yield run

    return sender.resuming(retries, read)


def run_stream(sender: AsyncSender, run_ref: str, last_id: str | None) -> AsyncGenerator[StreamEvent, None]:
    call = Call("GET", at("/v1/runs/{}/stream", run_ref), last_event_id=last_id)
    retries = sender.outlasting()

    async def read() -> AsyncGenerator[StreamEvent, None]:
        reader = EventReader()
        async with sender.lines(call, EVENT_STREAM) as lines:
            # A reader that has had the last event is answered 204.
            if lines is None:
                return
            async for line in lines:
                if fields := reader.add(line):
                    event = StreamEvent(fields["event"], json.loads(fields["data"]), fields.get("id"))
                    if event.id:
                        call.last_event_id = event.id
                        retries.progressed()
                    yield event
                    if event.event == "state" and "outcome" in event.data:
                        return
        raise ended_early()

    return sender.resuming(retries, read)


def chat_chunks(sender: AsyncSender, call: Call) -> AsyncGenerator[dict[str, Any], None]:
    """An answer can only be had from its start, so after a lost connection it begins again with `start`."""
    has_begun = False

    async def read() -> AsyncGenerator[dict[str, Any], None]:
        nonlocal has_begun, call
        reader, sent = EventReader(), call
        # Posting a message again would otherwise retry a run that has failed meanwhile.
        call = replace(call, body=call.body and call.body | {"isResend": True})
        async with sender.lines(sent, EVENT_STREAM) as lines:
            if lines is None and has_begun:
                raise ConflictError(
                    "The answer ended while the connection was lost. Load the messages again."
                )
            if lines is None:
                return
            async for line in lines:
                if fields := reader.add(line):
                    if fields["data"] == "[DONE]":
                        return
                    has_begun = True
                    yield json.loads(fields["data"])
        raise ended_early()

    return sender.resuming(sender.outlasting(), read)
