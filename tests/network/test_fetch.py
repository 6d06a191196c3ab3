"""Downloading, from a mock of the hub on the loopback interface."""

import fcntl
import hashlib
import os
import random
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from support import network
from support.engine import EngineError

CONFIG, WEIGHTS = b'{"size": 1}', random.Random(1).randbytes(300_000)
FILES = {"config.json": CONFIG, "model.safetensors": WEIGHTS}
BLOBS = {name: hashlib.sha256(content).hexdigest() for name, content in FILES.items()}
MODEL = network.HubModel(
    b"someone/model",
    b"0123",
    tuple((name.encode(), *[BLOBS[name].encode()] * 2, len(content)) for name, content in FILES.items()),
)
CACHE_VARIABLES = ["HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE", "HF_HOME", "XDG_CACHE_HOME"]


class Handler(BaseHTTPRequestHandler):
    def answer(self, status, **headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()

    def do_GET(self):
        hub, name = self.server, self.path.rpartition("/")[2]
        hub.header_names.update(self.headers.keys())
        if self.path == f"/someone/model/resolve/0123/{name}":
            return self.answer(302, Location=f"/store/{name}")
        if self.path != f"/store/{name}" or name not in hub.files:
            return self.answer(404)

        content = hub.files[name]
        start = int(self.headers.get("Range", "bytes=0-")[6:-1]) if hub.takes_ranges else 0
        hub.requests.append((name, start))
        span = {"Content_Range": f"bytes {start}-{len(content) - 1}/{len(content)}"} if start else {}
        self.answer(206 if start else 200, Content_Length=len(content) - start, **span)
        if hub.stalls and name != "config.json":
            hub.released.wait(30)
        self.wfile.write(content[start : min(start + hub.most_at_once, hub.ends_at)])

    def log_message(self, *arguments):
        pass


class Hub(ThreadingHTTPServer):
    takes_ranges, stalls = True, False
    most_at_once = ends_at = 10**9

    def __init__(self, cache):
        super().__init__(("127.0.0.1", 0), Handler)
        self.files, self.requests, self.header_names = dict(FILES), [], set()
        self.released = threading.Event()
        self.folder = cache / "models--someone--model"
        self.partial = self.folder / "blobs" / f"{BLOBS['model.safetensors']}.incomplete"
        self.weights = self.folder / "snapshots" / "0123" / "model.safetensors"

    def handle_error(self, request, address):
        """Clients hang up on purpose here."""

    def starts(self):
        return [start for name, start in self.requests if name == "model.safetensors"]

    def leave_partial(self, content):
        self.partial.parent.mkdir(parents=True)
        self.partial.write_bytes(content)


@pytest.fixture
def hub(tmp_path, monkeypatch):
    with Hub(tmp_path) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}/")
        monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.delenv("HF_HUB_OFFLINE", raising=False)
        yield server
        server.released.set()
        server.shutdown()


def test_a_download_has_the_layout_of_the_cache_and_tells_nothing(hub):
    reports = []
    network.fetch(MODEL, lambda *report: reports.append(report))
    for name, content in FILES.items():
        assert hub.weights.with_name(name).read_bytes() == content
        assert os.readlink(hub.weights.with_name(name)) == f"../../blobs/{BLOBS[name]}"
    assert not hub.partial.exists()
    total = len(CONFIG) + len(WEIGHTS)
    assert reports == sorted(reports) and len(set(reports)) > 3 and reports[-1] == (total, total)
    assert hub.header_names == {"Host", "Accept"}

    network.fetch(MODEL)
    assert len(hub.requests) == 2


def test_a_connection_that_keeps_dropping_is_resumed(hub):
    hub.most_at_once = 50_000
    network.fetch(MODEL)
    assert hub.weights.read_bytes() == WEIGHTS
    assert hub.starts() == list(range(0, len(WEIGHTS), 50_000))


def test_what_came_before_a_failure_is_kept_for_the_next_try(hub):
    hub.ends_at = 70_000
    with pytest.raises(EngineError, match="Cannot download model.safetensors from 127.0.0.1"):
        network.fetch(MODEL)
    assert not hub.weights.exists()
    hub.ends_at, hub.requests = len(WEIGHTS), []
    network.fetch(MODEL)
    assert hub.starts() == [70_000] and hub.weights.read_bytes() == WEIGHTS


@pytest.mark.parametrize("takes_ranges", [True, False])
@pytest.mark.parametrize(
    "left", [WEIGHTS[:1000], b"x" * 1000, WEIGHTS, WEIGHTS + b"x"], ids=["part", "wrong", "whole", "long"]
)
def test_whatever_an_earlier_try_left(hub, left, takes_ranges):
    hub.takes_ranges = takes_ranges
    hub.leave_partial(left)
    network.fetch(MODEL)
    assert hub.weights.read_bytes() == WEIGHTS


@pytest.mark.parametrize(
    "served", [WEIGHTS[::-1], b"<html>Log in</html>", WEIGHTS * 3], ids=["other", "short", "long"]
)
def test_a_wrong_file_is_not_kept(hub, served):
    hub.files["model.safetensors"] = served
    with pytest.raises(EngineError, match="model.safetensors has the wrong checksum"):
        network.fetch(MODEL)
    assert not hub.weights.exists() and not hub.partial.exists()


def test_a_damaged_copy_is_replaced(hub):
    network.fetch(MODEL)
    hub.weights.write_bytes(WEIGHTS[:-1] + b"?")
    network.fetch(MODEL)
    assert hub.weights.read_bytes() == WEIGHTS


def test_a_missing_file(hub):
    del hub.files["model.safetensors"]
    with pytest.raises(EngineError, match="model.safetensors.*HTTP 404"):
        network.fetch(MODEL)


def test_a_cache_that_cannot_be_written(hub):
    hub.folder.write_text("in the way")
    with pytest.raises(EngineError, match="Cannot write .*models--someone--model"):
        network.fetch(MODEL)


def test_a_full_disk(hub):
    hub.partial.parent.mkdir(parents=True)
    hub.partial.symlink_to("/dev/full")
    with pytest.raises(EngineError, match="Cannot write .*incomplete"):
        network.fetch(MODEL)


def test_offline(hub, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "True")
    with pytest.raises(EngineError, match="HF_HUB_OFFLINE"):
        network.fetch(MODEL)
    assert not hub.header_names


def fetch_and_cancel():
    cancellable = network.Cancellable()
    threading.Timer(0.2, cancellable.cancel).start()
    with pytest.raises(EngineError, match="cancel"):
        network.fetch(MODEL, cancellable=cancellable)


def test_cancelling_while_the_server_is_silent(hub):
    hub.stalls = True
    fetch_and_cancel()
    assert not hub.weights.exists()


def test_it_waits_for_another_program_that_is_downloading(hub, tmp_path):
    path = tmp_path / ".locks" / hub.folder.name / f"{BLOBS['config.json']}.lock"
    path.parent.mkdir(parents=True)
    with open(path, "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        fetch_and_cancel()
    assert not hub.requests


@pytest.mark.parametrize("first, child", list(enumerate(["", "", "hub", "huggingface/hub"])))
def test_the_variables_that_place_the_cache(monkeypatch, tmp_path, first, child):
    monkeypatch.delenv("LEVELBRUSH_NETWORK", raising=False)
    for index, name in enumerate(CACHE_VARIABLES):
        monkeypatch.setenv(name, str(tmp_path / name) if index >= first else "")
    location = network.locate()
    cache = tmp_path / CACHE_VARIABLES[first] / child
    assert Path(location.path.decode()).parent == cache / "models--facebook--sam2.1-hiera-tiny" / "snapshots"
    assert not location.present and round(location.size / 1e6) == 156
