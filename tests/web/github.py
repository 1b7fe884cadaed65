"""A mock of GitHub, after its docs on rate limits, CORS and redirects, for use without a token."""

import re
import time
import zlib

from web.servers import ClonesServer, Reply

LIMIT = 60  # API requests an hour
_EXPOSED = (
    "ETag, Link, Location, Retry-After, X-RateLimit-Limit, X-RateLimit-Remaining, "
    "X-RateLimit-Used, X-RateLimit-Resource, X-RateLimit-Reset"
)
_ANY_ORIGIN = {"access-control-allow-origin": "*"}
_PREFLIGHT = {
    "access-control-allow-headers": "Authorization, Content-Type, If-Match, If-Modified-Since, "
    "If-None-Match, If-Unmodified-Since, X-Requested-With",
    "access-control-allow-methods": "GET, POST, PATCH, PUT, DELETE",
    "access-control-max-age": "86400",
}


class MockGitHub(ClonesServer):
    def reset(self, folder):
        self.folder = folder
        self.paths = []  # of each request
        self.interfere = lambda _: None  # may give a reply in place of the true one
        self.renamed = {}  # the new owner/name for each old one
        self.used, self.resets_at = 0, int(time.time()) + 3600

    def answer(self, method, address):
        self.paths.append(address.partition("?")[0])
        if not address.startswith("/api/"):
            return self._raw(method, address)
        if method == "OPTIONS":
            return Reply(204, b"", _ANY_ORIGIN | _PREFLIGHT)
        if self.used < LIMIT:
            self.used += 1
            reply = self.interfere(address) or self._api(address)
        else:
            reply = Reply(403, {"message": "API rate limit exceeded for 127.0.0.1."})
        limits = {
            "x-ratelimit-limit": str(LIMIT),
            "x-ratelimit-remaining": str(LIMIT - self.used),
            "x-ratelimit-used": str(self.used),
            "x-ratelimit-reset": str(self.resets_at),
            "x-ratelimit-resource": "core",
            "access-control-expose-headers": _EXPOSED,
        }
        return reply._replace(headers=reply.headers | limits | _ANY_ORIGIN)

    def _api(self, address):
        """An old name is redirected to the repository's number."""
        for old, new in self.renamed.items():
            numbered = f"/api/repositories/{zlib.crc32(new.encode())}/"
            if address.startswith(f"/api/repos/{old}/"):
                url = self.url + address.replace(f"/api/repos/{old}/", numbered)
                return Reply(301, {"message": "Moved Permanently", "url": url}, {"location": url})
            address = address.replace(numbered, f"/api/repos/{new}/")
        reply = super().answer("GET", address)
        if "/git/trees/" in address and not re.search(r"[?&]recursive=", address):
            reply.body["tree"] = [entry for entry in reply.body["tree"] if "/" not in entry["path"]]
        return reply

    def _raw(self, method, address):
        """This host answers no preflight, and shows a page none of its headers."""
        if method == "OPTIONS":
            return Reply(403, b"")
        reply = self.interfere(address) or super().answer(method, address)
        return reply._replace(headers=reply.headers | _ANY_ORIGIN)

    def handle_error(self, *_):
        pass  # a dropped connection is part of some tests
