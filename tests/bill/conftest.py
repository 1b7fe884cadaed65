import json
import os
import shutil
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


@pytest.fixture(autouse=True)
def _no_switches(monkeypatch):
    for name in ("ENABLE_TOOL_SEARCH", "GOOGLE_GEMINI_BASE_URL", "COPILOT_HOME", "APPDATA"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.delenv("CLINE_MCP_SETTINGS_PATH", raising=False)


@pytest.fixture
def program(missing):
    return lambda name: shutil.which(name) or missing(f"{name} is not installed; see .ci/setup")


@pytest.fixture
def offline(program, missing):
    """The start of a command that runs with no network but its own loopback."""
    start = [program("unshare"), "--net", "--pid", "--fork", "--kill-child", "--mount-proc"]
    start += ["--map-root-user"] * (os.geteuid() != 0)
    start += ["sh", "-c", f'{program("ip")} link set lo up && exec "$@"', "sh"]
    if subprocess.run([*start, "true"], capture_output=True).returncode:
        missing("network namespaces are not allowed here")
    return start


@pytest.fixture
def mock():
    """A loopback HTTP server. Set `answer` to a function of a request: status, headers, body."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            self.body = json.loads(self.rfile.read(int(self.headers["content-length"])))
            server.requests.append(self)
            status, headers, body = server.answer(self)
            data = body if isinstance(body, bytes) else json.dumps(body).encode()
            self.send_response(status)
            for name, value in ({"content-type": "application/json"} | headers).items():
                self.send_header(name, value)
            self.send_header("content-length", str(len(data)))
            self.end_headers()
            self.wfile.write(data)

        def log_message(self, *_):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.requests = []
    server.url = f"http://127.0.0.1:{server.server_port}"
    server.handle_error = lambda *_: None  # a client that hangs up is part of some tests
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()
