import asyncio
import base64
import inspect
import os
import queue
import subprocess
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import httpx
import pytest

from runlease import AsyncClient, Client

KEY = "an-admin-key-of-enough-length-0123456789"
SECRET = "whsec_" + base64.b64encode(b"a secret of thirty-two bytes, ok").decode()


@pytest.fixture(scope="session")
def url():
    """Of a real producer, from the build in dist/."""
    env = {"PATH": os.environ["PATH"], "KEY": KEY, "SECRET": SECRET, "LOG_LEVEL": "silent"}
    command = ["node", Path(__file__).with_name("fleet.mjs")]
    with subprocess.Popen(
        command, env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as fleet:
        yield next(line.strip() for line in fleet.stdout if line.startswith("http"))
        fleet.communicate()


class Blocking:
    """Lets a test that is written for the sync client drive the async one."""

    def __init__(self, target, loop):
        self._target, self._loop = target, loop

    def __getattr__(self, name):
        return Blocking(getattr(self._target, name), self._loop)

    def __call__(self, *args, **kwargs):
        made = self._target(*args, **kwargs)
        return self._items(made) if inspect.isasyncgen(made) else self._loop.run_until_complete(made)

    def _items(self, items):
        try:
            while (item := self._loop.run_until_complete(anext(items, None))) is not None:
                yield item
        finally:
            self._loop.run_until_complete(items.aclose())


@pytest.fixture(params=["sync", "async"])
def connect(request, url):
    loop = asyncio.new_event_loop()
    clients = []

    def make(at=url, api_key=KEY, **options):
        is_sync = request.param == "sync"
        clients.append(
            Client(at, api_key, **options) if is_sync else Blocking(AsyncClient(at, api_key, **options), loop)
        )
        return clients[-1]

    yield make
    for client in clients:
        client.close()
    loop.run_until_complete(loop.shutdown_asyncgens())
    loop.close()


@pytest.fixture
def client(connect):
    return connect()


@pytest.fixture
def space():
    return uuid.uuid4().hex


@pytest.fixture
def serve():
    """Starts a server, whose function gets each request with its `body`."""
    servers = []

    def start(handle):
        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                self.body = self.rfile.read(int(self.headers.get("content-length", 0)))
                handle(self)

            do_POST = do_PUT = do_DELETE = do_GET

            def answer(self, status, headers=None, body=b""):
                self.send_response_only(status)
                for name, value in (headers or {}).items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(body)

        servers.append(ThreadingHTTPServer(("127.0.0.1", 0), Handler))
        threading.Thread(target=servers[-1].serve_forever, args=[0.01]).start()
        return f"http://127.0.0.1:{servers[-1].server_port}"

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.fixture
def receiver(serve):
    received = queue.Queue()

    def handle(request):
        received.put(request)
        request.answer(204)

    return SimpleNamespace(url=serve(handle), next=lambda: received.get(timeout=30))


@pytest.fixture
def proxy(serve, url):
    """Each request takes the first of `troubles`: an answer to give, "lose-reply", or bytes to end a stream after."""
    troubles, requests = [], []
    http = httpx.Client(base_url=url, timeout=None, trust_env=False)

    def handle(request):
        requests.append(request)
        trouble = troubles.pop(0) if troubles else None
        if isinstance(trouble, tuple):
            return request.answer(*trouble)
        headers = {name: value for name, value in request.headers.items() if name.lower() != "host"}
        with http.stream(request.command, request.path, headers=headers, content=request.body) as answer:
            if trouble == "lose-reply":
                return None
            request.answer(answer.status_code, {"content-type": answer.headers.get("content-type", "")})
            for piece in answer.iter_bytes():
                found = piece.find(trouble) if trouble else -1
                request.wfile.write(piece if found < 0 else piece[: found + len(trouble)])
                if found >= 0:
                    break

    with http:
        yield SimpleNamespace(url=serve(handle), troubles=troubles, requests=requests)
