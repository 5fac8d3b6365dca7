"""The real huggingface_hub client against a stand-in for the hub."""

import hashlib
import json
import os
import shutil
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

import pyarrow
import pyarrow.ipc
import pytest

from support.processes import MATHGLOT, free_port

COMMIT = "a" * 40


def arrow_stream():
    table = pyarrow.table({"question": ["What is 3 + 4, in all?"], "answer": ["7"]})
    sink = pyarrow.BufferOutputStream()
    with pyarrow.ipc.new_stream(sink, table.schema) as writer:
        writer.write_table(table)
    return sink.getvalue().to_pybytes()


FILES = {"data/test/data-00000-of-00001.arrow": arrow_stream(), "README.md": b"A card."}


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        path = urlsplit(self.path).path
        self.server.paths.append(path)
        status, body = 404, b"{}"
        if path.startswith("/api/datasets/ScaleAI/gsm1k/tree/"):
            tree = [
                {"type": "file", "path": n, "size": len(b), "oid": "1"} for n, b in FILES.items()
            ]
            status, body = 200, json.dumps(tree).encode()
        elif path.startswith("/api/datasets/ScaleAI/gsm1k"):
            info = {
                "id": "ScaleAI/gsm1k",
                "sha": COMMIT,
                "siblings": [{"rfilename": n} for n in FILES],
            }
            status, body = 200, json.dumps(info).encode()
        elif path.startswith("/datasets/ScaleAI/gsm1k/resolve/"):
            status, body = 200, FILES[path.split("/", 6)[6]]
        self.send_response(status)
        self.send_header("X-Repo-Commit", COMMIT)
        self.send_header("ETag", f'"{hashlib.sha256(body).hexdigest()}"')
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    do_HEAD = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture
def hub():
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.paths = []
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def mathglot(port, *arguments, cache="cache"):
    dropped = ("MATHGLOT_DATA", "HF_HUB_OFFLINE", "HF_HUB_CACHE", "HF_TOKEN")
    environment = {name: value for name, value in os.environ.items() if name not in dropped}
    environment |= {
        "HF_ENDPOINT": f"http://127.0.0.1:{port}",
        "HF_HOME": str(Path(cache).resolve()),
    }
    return subprocess.run([*MATHGLOT, *arguments], env=environment, capture_output=True, text=True)


def test_data_is_fetched_once(hub):
    assert "What is 3 + 4" in mathglot(hub.server_port, "data", "show", "gsm1k").stdout
    assert not any(path.endswith("README.md") for path in hub.paths)
    hub.paths.clear()
    assert "What is 3 + 4" in mathglot(hub.server_port, "data", "show", "gsm1k").stdout
    assert hub.paths == []


def test_a_download_works_offline(hub):
    assert mathglot(hub.server_port, "data", "download", "gsm1k").returncode == 0
    result = mathglot(free_port(), "data", "show", "gsm1k", "--data-dir", "data", cache="empty")
    assert "What is 3 + 4" in result.stdout


def test_without_a_network_the_error_says_what_to_put_where():
    result = mathglot(free_port(), "data", "show", "mgsm")
    assert result.returncode == 2
    assert "Put en/test-00000-of-00001.parquet" in result.stderr
    assert "--data-dir" in result.stderr
    assert "Traceback" not in result.stderr


def cache_part_of_mgsm(data_dir):
    repository = Path("cache/hub/datasets--juletxara--mgsm")
    shutil.copytree(data_dir / "mgsm" / "de", repository / "snapshots" / COMMIT / "de")
    (repository / "refs").mkdir()
    (repository / "refs" / "main").write_text(COMMIT, encoding="utf-8")


def test_a_cached_language_loads_without_the_hub(hub, data_dir):
    cache_part_of_mgsm(data_dir)
    assert "Janet" in mathglot(hub.server_port, "data", "show", "mgsm", "--languages", "de").stdout
    assert hub.paths == []


def test_a_partly_cached_benchmark_is_no_download(data_dir):
    cache_part_of_mgsm(data_dir)
    result = mathglot(free_port(), "data", "download", "mgsm")
    assert (result.returncode, "20 of its 22 files" in result.stderr) == (2, True)
    assert not Path("data").exists()
