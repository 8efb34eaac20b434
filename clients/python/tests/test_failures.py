import socket
import time

import pytest

import runlease

HTML = {"content-type": "text/html"}
PAGE = (502, HTML, b"<h1>nginx-inside</h1>")


@pytest.mark.parametrize(
    ("at", "key", "message"),
    [
        ("localhost:7420", None, "^url: "),
        ("http://user:SECRET@127.0.0.1:1", None, "^url: (?!.*SECRET)"),
        ("http://127.0.0.1:1", "SECRET\nx", "^api_key: (?!.*SECRET)"),
    ],
)
def test_bad_settings_are_refused(connect, at, key, message):
    with pytest.raises(runlease.InvalidInputError, match=message):
        connect(at, key)


def test_nothing_at_the_url_ends_even_a_wait(connect):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        client = connect(f"http://127.0.0.1:{unused.getsockname()[1]}", max_retries=0, timeout=0.05)
        with pytest.raises(runlease.UnreachableError, match="Cannot reach"):
            client.wait("run")
        unused.listen()
        with pytest.raises(runlease.UnreachableError) as caught:
            client.list()
        assert caught.value.reason == "timeout"


def test_a_wrong_path_key_token_or_id_says_which(connect, url, client, space):
    with pytest.raises(runlease.NoRouteError, match="Check the url"):
        connect(f"{url}/v1").get("run")
    with pytest.raises(runlease.NotFoundError):
        client.get("run")
    with pytest.raises(runlease.UnauthorizedError):
        connect(api_key="wrong").list()
    with pytest.raises(runlease.InvalidInputError):
        client.sessions.delete("..")
    token = client.tokens.create(agent="helper", session_id="s", space=space, ttl_ms=1).token
    time.sleep(0.1)
    with pytest.raises(runlease.TokenExpiredError):
        client.chat.messages(token)


@pytest.mark.parametrize(
    "page",
    [
        PAGE,
        (404, *PAGE[1:]),
        (200, *PAGE[1:]),
        (200, {"content-type": "application/json"}, b'{"nginx-inside": true}'),
        (301, {"location": "/v1/runs"}),
    ],
)
def test_another_servers_answer_is_foreign(connect, proxy, page):
    client = connect(proxy.url, max_retries=0)
    for call in [
        lambda: client.wait("run"),
        lambda: list(client.stream("run")),
        lambda: client.delete("run"),
        lambda: client.submit(task="t"),
    ]:
        proxy.troubles.append(page)
        with pytest.raises(runlease.ForeignAnswerError) as caught:
            call()
        assert (caught.value.status, "nginx-inside" in str(caught.value)) == (page[0], False)


def test_only_what_is_safe_is_sent_again_after_a_lost_reply(connect, proxy, space):
    client = connect(proxy.url)
    proxy.troubles.append("lose-reply")
    ref = client.run(task="say hi", space=space).run_ref
    proxy.troubles.append("lose-reply")
    client.delete(ref)
    proxy.troubles.append("lose-reply")
    with pytest.raises(runlease.UnreachableError):
        client.submit(task="say hi", session_id="s", space=space)
    assert [run.session_id for run in client.list(space=space).runs] == ["s"]


def test_retry_after_is_obeyed_and_a_long_one_left_to_the_caller(connect, proxy, space):
    client = connect(proxy.url, max_retries=1)
    proxy.troubles.append((429, {"retry-after": "1"}))
    start = time.monotonic()
    client.submit(task="say hi", session_id="s", space=space)
    assert time.monotonic() - start >= 1
    proxy.troubles.append((429, {"retry-after": "3600"}))
    with pytest.raises(runlease.LimitReachedError) as caught:
        client.list()
    assert caught.value.retry_after == 3600
    proxy.troubles.extend([PAGE] * 3)
    with pytest.raises(runlease.ForeignAnswerError):
        client.list()
    assert len(proxy.troubles) == 1


def test_waits_and_streams_outlast_an_outage(connect, proxy, space):
    client = connect(proxy.url, max_retries=0)
    ref = client.submit(task="say one two three", space=space).run_ref
    proxy.troubles.extend([PAGE, "lose-reply"])
    assert client.wait(ref).state == "completed"
    for read, cut in [
        (lambda: client.stream(ref), b"}\n\n"),
        (lambda: client.events(ref, follow=True), b"}\n"),
    ]:
        whole = list(read())
        proxy.troubles.extend([cut, PAGE])
        assert (list(read()), proxy.troubles) == (whole, [])

    token = client.tokens.create(agent="helper", session_id="s", space=space).token
    proxy.troubles.append(b"text-delta")
    types = [chunk["type"] for chunk in client.chat.send(token, id="m", text="say one two three")]
    assert (types.count("start"), types[-1], len(client.list(space=space).runs)) == (2, "finish", 2)


def test_a_second_try_sends_the_same_and_retries_no_run(connect, proxy, space):
    client = connect(proxy.url)
    proxy.troubles.append(PAGE)
    assert client.submit(task="t", inputs={"ids": map(str, [1, 2])}, space=space).inputs == {
        "ids": ["1", "2"]
    }
    token = client.tokens.create(agent="helper", session_id="s", space=space).token
    proxy.troubles.append(b"errorText")
    assert list(client.chat.send(token, id="m", text="fail"))[-1]["type"] == "error"
    assert len(client.list(space=space, session_id="s").runs) == 1


def test_no_retry_after_puts_off_the_end_of_a_wait(connect, proxy, space):
    client = connect(proxy.url)
    ref = client.submit(task="hang", space=space).run_ref
    proxy.troubles.append((503, {"retry-after": "3600"}))
    assert client.wait(ref, timeout=1).outcome is None
