"""Two loopback servers: one for the site, and one that serves local clones in GitHub's place."""

import json
import re
import subprocess
import threading
from functools import partial
from http.server import BaseHTTPRequestHandler, SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote, urlsplit

from agentdiet.common import limits
from web.build import Hosts

MAX_TREE_ENTRIES = 100_000
_REPOSITORY = r"([\w-]+)/(?!\.\.?/)([\w.-]+)"


class LoopbackServer(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self, handler: Any, port: int = 0) -> None:
        super().__init__(("127.0.0.1", port), handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()


class _SiteHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_: Any) -> None:
        pass


def serve_site(folder: Path, port: int = 0) -> LoopbackServer:
    return LoopbackServer(partial(_SiteHandler, directory=folder), port)


class Reply(NamedTuple):
    status: int
    body: bytes | dict[str, Any]
    headers: dict[str, str] = {}  # noqa: RUF012


_NOT_FOUND = Reply(404, {"message": "Not Found"})


class ClonesServer(LoopbackServer):
    """The page's three GitHub calls, answered from git. Only `origin` may read them."""

    def __init__(self, folder: Path, origin: str) -> None:
        self.folder, self.origin = folder, origin
        super().__init__(_ClonesHandler)
        self.hosts = Hosts(f"{self.url}/api/", f"{self.url}/raw/")

    def answer(self, method: str, address: str) -> Reply:
        """With the headers that say who may read it."""
        reply = self.reply(unquote(urlsplit(address).path)) if method == "GET" else _NOT_FOUND
        return reply._replace(headers={"access-control-allow-origin": self.origin})

    def reply(self, path: str) -> Reply:
        if match := re.fullmatch(f"/api/repos/{_REPOSITORY}/commits/(.+)", path):
            return self._commit(*match.groups())
        if match := re.fullmatch(f"/api/repos/{_REPOSITORY}/git/trees/([0-9a-f]+)", path):
            return self._tree(*match.groups())
        if match := re.fullmatch(f"(?s)/raw/{_REPOSITORY}/([0-9a-f]+)/([^\0]+)", path):
            data = self._git(match[1], match[2], "cat-file", "blob", f"{match[3]}:{match[4]}")
            return _NOT_FOUND if data is None else Reply(200, data)
        return _NOT_FOUND

    def _commit(self, owner: str, name: str, ref: str) -> Reply:
        verify = ("rev-parse", "--verify", "--end-of-options")
        if commit := self._git(owner, name, *verify, f"{ref}^{{commit}}"):
            return Reply(200, commit.strip())
        if not self._clone(owner, name):
            return _NOT_FOUND
        if not self._git(owner, name, *verify, "HEAD"):
            return Reply(409, {"message": "Git Repository is empty."})
        return Reply(422, {"message": f"No commit found for SHA: {ref}"})

    def _tree(self, owner: str, name: str, commit: str) -> Reply:
        listing = self._git(owner, name, "ls-tree", "-r", "-t", "-l", "-z", commit)
        if listing is None:
            return _NOT_FOUND
        entries = []
        for line in listing.decode(errors="replace").split("\0")[:-1]:
            header, _, path = line.partition("\t")
            mode, kind, sha, size = header.split()
            entry = {"path": path, "mode": mode, "type": kind, "sha": sha}
            # A partial clone lacks its largest files. As too large, they are named as not read.
            sizes = {"size": int(size) if size.isdigit() else limits.FILE_BYTES + 1}
            entries.append(entry | sizes if kind == "blob" else entry)
        is_cut = len(entries) > MAX_TREE_ENTRIES
        url = f"{self.hosts.api}repos/{owner}/{name}/git/trees/{commit}"
        tree = {"sha": commit, "url": url, "tree": entries[:MAX_TREE_ENTRIES], "truncated": is_cut}
        return Reply(200, tree)

    def _clone(self, owner: str, name: str) -> Path | None:
        places = (self.folder / place for place in (f"{owner}/{name}", f"{owner}+{name}", name))
        return next((place for place in places if (place / ".git").exists()), None)

    def _git(self, owner: str, name: str, *arguments: str) -> bytes | None:
        if not (clone := self._clone(owner, name)):
            return None
        done = subprocess.run(["git", "-C", clone, *arguments], capture_output=True)
        return None if done.returncode else done.stdout


class _ClonesHandler(BaseHTTPRequestHandler):
    server: ClonesServer

    def do_GET(self) -> None:
        # The clones may be private, and another site could point a name of its own at this port.
        is_ours = f"http://{self.headers['host']}" == self.server.url
        reply = self.server.answer(self.command, self.path) if is_ours else _NOT_FOUND
        body = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
        self.send_response(reply.status)
        headers = {
            "content-type": "text/plain; charset=utf-8",
            "x-content-type-options": "nosniff",
            "content-length": str(len(body)),
        }
        for name, value in (headers | reply.headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    do_OPTIONS = do_GET

    def log_message(self, *_: Any) -> None:
        pass
