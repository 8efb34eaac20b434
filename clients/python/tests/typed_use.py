"""Checked by mypy, which also fails on an ignore that is not needed."""

from datetime import datetime
from typing import Any

from pydantic import BaseModel
from typing_extensions import assert_type

from runlease import AsyncClient, Client


class Triage(BaseModel):
    team: str


async def use(client: Client, other: AsyncClient, deadline: datetime) -> None:
    run = client.run(agent="triage", inputs={"id": 1}, deadline=deadline, result_type=Triage)
    assert_type(run.result, Triage | None)
    assert_type(run.model_turns, int)
    assert_type((await other.run(task="t", result_type=list[int])).result_or_raise(), list[int])
    assert_type(client.run(task="t").result_or_raise(), Any)
    client.run(tsak="t")  # type: ignore[call-arg]
    client.run(task="t", limits={"max_turns": "3"})  # type: ignore[typeddict-item]
    client.run(task="t", lane="slow")  # type: ignore[arg-type]
