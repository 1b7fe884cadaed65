"""Types into a repository's largest always-loaded file through a real `agentdiet lsp`.

    python -m benchmarks.lsp REPOSITORY... [--edits N] [--cpu]

The edits stay in the buffer, so the repositories are not changed. After each one it also asks
what an editor would: lenses, links and the status. The server starts with an empty cache.
"""

import argparse
import itertools
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from agentdiet.engine.check import open_project
from agentdiet.repository.checkout import discover

SENTENCE = "Before step {0}, read `docs/guide{0}.md` and run `npm run lint` with Node 20.\n\n"


class Server:
    """A client of `agentdiet lsp`, in a home folder of its own."""

    command = "lsp"

    def __init__(self, home):
        self.process = subprocess.Popen(
            [sys.executable, "-m", "agentdiet", self.command],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={"PATH": os.environ["PATH"], "HOME": home},
        )
        self.ids = itertools.count()

    def framed(self, body):
        return b"Content-Length: %d\r\n\r\n%s" % (len(body), body)

    def receive(self):
        header = b"".join(itertools.takewhile(bytes.strip, self.process.stdout))
        return header and self.process.stdout.read(int(header.split()[1]))

    def send(self, method, params, **more):
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
        self.process.stdin.write(self.framed(body))
        self.process.stdin.flush()

    def wait(self, condition):
        while body := self.receive():
            message = json.loads(body)
            if message.get("method") == "window/showMessage" or "error" in message:
                sys.exit(f"the server complained: {message}")
            if condition(message):
                return message
        sys.exit("the server died")

    def request(self, method, params):
        number = next(self.ids)
        self.send(method, params, id=number)
        return self.wait(lambda message: message.get("id") == number)["result"]

    def open(self, root, uri, text, capabilities):
        options = {"debounceMs": 0, "notifyAnalysed": True}
        start = {"capabilities": capabilities, "initializationOptions": options}
        self.request("initialize", start | {"rootUri": root.as_uri()})
        self.send("initialized", {})
        opened = {"uri": uri, "languageId": "markdown", "version": 0, "text": text}
        self.send("textDocument/didOpen", {"textDocument": opened})
        self.diagnostics(uri, 0)

    def await_history(self):
        while self.request("agentdiet/status", {})["awaitsHistory"]:
            time.sleep(0.05)

    def type(self, uri, version, text):
        changed = {"textDocument": {"uri": uri, "version": version}}
        self.send("textDocument/didChange", changed | {"contentChanges": [{"text": text}]})
        self.diagnostics(uri, version)

    def close(self):
        self.request("shutdown", None)
        self.send("exit", None)
        self.process.wait()

    def diagnostics(self, uri, version):
        """Wait for those of one version of a buffer, and for the other files' that follow."""
        wanted = {"uri": uri, "version": version}.items()
        self.wait(lambda message: wanted <= message.get("params", {}).items())
        self.wait(lambda message: message.get("method") == "agentdiet/analysed")

    def cpu(self):
        """In seconds, without git's. This needs Linux."""
        return time.clock_gettime((~self.process.pid << 3) | 2)  # clock_getcpuclockid(3)


def subject(root):
    project = open_project(discover(str(root)).work_tree())
    always = {
        load.path
        for agent in project.counted_agents
        for load in project.always(agent)
        if load.spans
    }
    documents = project.documents or [project.store[path] for path in project.unread]
    return max(documents, key=lambda d: (d.path in always, len(d.content)))


def versions(text):
    """A sentence is typed in the middle of the text, key by key; then another in its place."""
    at = text.find("\n\n", len(text) // 2) + 2
    for number in itertools.count():
        sentence = SENTENCE.format(number)
        for typed in range(1, len(sentence) - 1):
            yield f"{text[:at]}{sentence[:typed]}\n\n{text[at:]}"


def measure(root, edits, is_cpu):
    """The seconds to the first diagnostics, and the 95th percentile of those from a keystroke."""
    document = subject(root)
    uri, text = (root / document.path).as_uri(), document.text.unmasked
    with tempfile.TemporaryDirectory() as home:
        started, server = 0 if is_cpu else time.perf_counter(), Server(home)
        clock = server.cpu if is_cpu else time.perf_counter
        server.open(root, uri, text, {})
        first, waits = clock() - started, []
        server.await_history()
        for version, typed in enumerate(itertools.islice(versions(text), edits), 1):
            started = clock()
            server.type(uri, version, typed)
            waits.append(clock() - started)
            for method in ("textDocument/codeLens", "textDocument/documentLink"):
                server.request(method, {"textDocument": {"uri": uri}})
            server.request("agentdiet/status", {})
        server.close()
    return first, statistics.quantiles(waits, n=100)[94]


def rows(roots, rounds, edits=150, is_cpu=False):
    """Two rows of the table that `whole_runs` prints."""
    firsts, keystrokes = [], []
    for root in roots:
        times = [measure(root, edits, is_cpu) for _ in range(rounds)]
        first, keystroke = map(statistics.median, zip(*times, strict=True))
        name = root.name.rpartition("+")[2].partition("_")[0]
        firsts.append(f"{first:.2f} s in {name}")
        keystrokes.append(f"{keystroke * 1000:.0f} ms in {name}")
    return [
        ["Keystroke to diagnostics, 95th percentile", ", ".join(keystrokes), "", "30 ms"],
        ["First diagnostics after start", ", ".join(firsts), "", "1.5 s"],
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__.split("\n")[0])
    parser.add_argument("roots", nargs="+", type=Path, metavar="REPOSITORY")
    parser.add_argument("--edits", type=int, default=150, metavar="N")
    parser.add_argument("--rounds", type=int, default=1, metavar="N")
    parser.add_argument("--cpu", action="store_true", help="processor time, for a busy machine")
    args = parser.parse_args()
    roots = [root.resolve() for root in args.roots]
    for title, times, _, target in rows(roots, args.rounds, max(args.edits, 2), args.cpu):
        print(f"{title}: {times} (target: {target})")


if __name__ == "__main__":
    main()
