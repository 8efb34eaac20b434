import pickle
from dataclasses import dataclass
from datetime import date, datetime, timedelta, timezone

import pytest
from conftest import SECRET
from pydantic import BaseModel, ConfigDict, Field, create_model

import runlease

ODD = "line\u2028sep\u2029 next\x85 é😀\r\x0b end"


class Line(BaseModel):
    sku_code: str = Field(alias="skuCode")
    count: int = 1


class Order(BaseModel):
    model_config = ConfigDict(strict=True)
    placed_on: date
    lines: list[Line]


@dataclass
class Triage:
    team: str


def test_a_result_type_is_sent_as_the_schema_and_read_back(client, space):
    order = Order(placed_on=date(2030, 1, 2), lines=[Line(skuCode=ODD)])
    run = client.run(task="echo", inputs=dict(order), result_type=Order, space=space, limits={"max_turns": 2})
    assert run.result == run.result_or_raise() == order
    assert run.inputs == {"placed_on": "2030-01-02", "lines": [{"skuCode": ODD, "count": 1}]}
    assert (run.result_schema["title"], run.request.limits.max_turns, run.model_turns) == ("Order", 2, 1)
    assert client.get(run.run_ref, result_type=Order) == pickle.loads(pickle.dumps(run))


def test_an_agent_keeps_its_schema_and_a_hit_is_typed_too(client, space):
    first, hit = (client.run(agent="triage", result_type=Triage, space=space) for _ in range(2))
    assert (first.result, hit.result, hit.run_ref) == (Triage("billing"), Triage("billing"), first.run_ref)
    with pytest.raises(runlease.ResultTypeError, match="placed_on") as caught:
        client.get(first.run_ref, result_type=Order)
    assert caught.value.run.result == {"team": "billing"}


def test_a_run_without_a_result_is_a_record(client, space):
    failed = client.run(task="fail", result_type=Order, space=space)
    assert (failed.state, failed.error_code, failed.result) == ("failed", "INVALID_INPUT", None)
    with pytest.raises(runlease.RunNotCompletedError, match="it is failed") as caught:
        failed.result_or_raise()
    assert pickle.loads(pickle.dumps(caught.value)).run.run_ref == failed.run_ref
    later = client.run(
        task="t", space=space, start_at=datetime.now(timezone.utc) + timedelta(days=1), timeout=0.05
    )
    assert later.waiting_for.kind == "timer"


def test_streams_keep_every_character(client, space):
    ref = client.submit(task=f"say {ODD}", space=space, group="g").run_ref
    events = list(client.stream(ref))
    assert (events[-1].data["result"], list(client.stream(ref, last_event_id=events[-1].id))) == (ODD, [])
    assert [run.result for run in client.groups.results("g", space=space)] == [ODD]
    assert list(client.events(ref, follow=True))[-1]["kind"] == "Terminal"
    token = client.tokens.create(agent="helper", session_id="s", space=space).token
    assert (
        "".join(each.get("delta", "") for each in client.chat.send(token, id="m", text=f"say {ODD}")) == ODD
    )


def test_an_approval_is_called_back_and_a_deferred_call_completed(client, space, receiver):
    request = {"task": "pay", "inputs": {"url": receiver.url}, "metadata": {"ticket_id": ODD}}
    ref = client.submit(**request, callback_url=receiver.url, space=space).run_ref
    posted = receiver.next()
    event = runlease.verify_callback(posted.body, posted.headers, SECRET)
    assert (event.type, event.data.run_ref, event.data.metadata) == ("run.waiting", ref, {"ticket_id": ODD})
    for body, headers, secret in [
        (posted.body + b" ", posted.headers, SECRET),
        (posted.body, {}, SECRET),
        (posted.body, posted.headers, "whsec_b3RoZXI="),
    ]:
        with pytest.raises(runlease.SignatureError):
            runlease.verify_callback(body, headers, secret)
    for body, secret in [({}, SECRET), (posted.body, ""), (posted.body, None)]:
        with pytest.raises(runlease.InvalidInputError):
            runlease.verify_callback(body, posted.headers, secret)

    [call] = event.data.waiting_for.calls
    client.decide(ref, call.call_id, decision="approve", requested_at=call.requested_at)
    assert not client.complete(receiver.next().body.decode(), result=None).is_repeat
    assert client.wait(ref).result == "null"


@pytest.mark.parametrize(
    ("request_", "message"),
    [
        ({"tols": []}, "tols"),
        ({"inputs": {"n": float("nan")}}, "JSON"),
        ({"inputs": {"n": 2**60 + 1}}, "inputs.n|1152921504606846977"),
        ({"inputs": {"n": {"a", "b"}}}, "a set has no order"),
        ({"inputs": {"n": create_model("Tagged", tags=set[str])(tags={"a"})}}, "a set has no order"),
        ({"inputs": {"n": object()}}, "object"),
        ({"deadline": datetime(2100, 1, 1)}, "deadline"),
        ({"result_type": type("Opaque", (), {})}, "result_type"),
    ],
)
def test_bad_input_is_named(client, request_, message):
    with pytest.raises(runlease.InvalidInputError, match=message):
        client.submit(task="t", **request_)
