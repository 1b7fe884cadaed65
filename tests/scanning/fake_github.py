"""The part of GitHub's REST API that the Action uses, on loopback."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs, urlsplit

TOKEN = "token-of-the-run"
BOT = {"login": "github-actions[bot]", "type": "Bot"}


class GitHub(HTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.comments, self.writes = [], []
        self.user = BOT  # whose token it is
        self.write_status = None  # what every write is refused with
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def add(self, body, user):
        self.comments.append({"id": len(self.comments) + 1, "body": body, "user": user})

    def answer(self, method, address, body):
        path, query = address.path, parse_qs(address.query)
        if (method, path) == ("GET", "/user"):
            return (403, {}) if self.user is BOT else (200, self.user)
        if (method, path) == ("GET", "/repos/example/app/issues/7/comments"):
            size = min(100, int(query.get("per_page", [30])[0]))
            return 200, self.comments[(int(query.get("page", [1])[0]) - 1) * size :][:size]
        if self.write_status or len(body) > 65_536:
            return self.write_status or 422, {}
        self.writes.append(method)
        if (method, path) == ("POST", "/repos/example/app/issues/7/comments"):
            self.add(body, self.user)
            return 201, self.comments[-1]
        if method == "PATCH" and (
            m := re.fullmatch(r"/repos/example/app/issues/comments/(\d+)", path)
        ):
            self.comments[int(m[1]) - 1]["body"] = body
            return 200, {}
        return 404, {}


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        sent = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        status, answer = 401, {}
        if self.headers["Authorization"] == f"Bearer {TOKEN}":
            status, answer = self.server.answer(
                self.command, urlsplit(self.path), sent.get("body", "")
            )
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode())

    do_POST = do_PATCH = do_GET

    def log_message(self, *arguments):
        pass
