"""Time every command, every request of the language server and every tool of the MCP server.

    python -m benchmarks.interfaces CLONE... [--rounds N] [--cpu]

Each clone is copied first, so it is not changed. Every run has a warm cache, and follows an edit
of the largest always-loaded file. A cell is the median of the rounds, in milliseconds; "refused"
marks a run that ended with a reason for doing nothing.
"""

import argparse
import itertools
import json
import os
import shutil
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from benchmarks import lsp, whole_runs

# As VS Code and Neovim do, the editor asks for an action's edit only once it is chosen.
CAPABILITIES = {
    "textDocument": {
        "codeAction": {"dataSupport": True, "resolveSupport": {"properties": ["edit"]}}
    }
}


class McpServer(lsp.Server):
    command = "mcp"

    def framed(self, body):
        return body + b"\n"

    def receive(self):
        return self.process.stdout.readline()

    def start(self):
        client = {"clientInfo": {"name": "benchmark", "version": "1"}, "capabilities": {}}
        self.request("initialize", client | {"protocolVersion": "2025-06-18"})
        self.send("notifications/initialized", {})

    def close(self):
        self.process.stdin.close()
        self.process.wait()


class Trial:
    """A copy of a clone, with a home folder, and the times that were taken in it."""

    def __init__(self, clone, home, is_cpu):
        self.home, self.is_cpu = home, is_cpu
        self.root = shutil.copytree(clone, Path(home, clone.name), symlinks=True)
        self.environment = {"PATH": os.environ["PATH"], "HOME": home}
        whole_runs.git(self.root, "status", "-z")  # so that the index knows the copied files
        files = whole_runs.git(self.root, "ls-files", "-z")
        self.sources = [p for p in files if p.endswith(whole_runs.SOURCE_SUFFIXES)] or files
        document = lsp.subject(self.root)
        self.path, self.text = document.path, document.text.unmasked
        sections = document.markdown.sections
        largest = max(sections[1:] or sections, key=lambda s: s.end - s.start, default=None)
        self.line = document.text.position(largest.start)[0] if largest else 1
        self.edits = itertools.count(1)
        self.times, self.refused = defaultdict(list), set()

    def edited(self):
        return f"{self.text}\n{lsp.SENTENCE.format(next(self.edits))}"

    def save_edit(self):
        (self.root / self.path).write_text(self.edited(), encoding="utf-8")

    def answer(self):
        """One that holds, about the line of the edit."""
        place = {"path": self.path, "line": self.text.count("\n") + 2, "words": "Node 20"}
        evidence = [{"absent": "Node twenty", "in": f"**/*{Path(self.sources[0]).suffix}"}]
        return json.dumps(place | {"verdict": "false", "reason": "No.", "evidence": evidence})

    def note(self, title, run):
        self.times[title].append(run.cpu_seconds if self.is_cpu else run.seconds)
        if run.has_refused:
            self.refused.add(title)

    def timed(self, title, server, work, *arguments):
        clock = server.cpu if self.is_cpu else time.perf_counter
        started = clock()
        result = work(*arguments)
        self.times[title].append(clock() - started)
        return result

    def cell(self, title):
        median = statistics.median(self.times[title]) * 1000
        return f"{median:,.0f}" + " (refused)" * (title in self.refused)


def commands(trial):
    plan, answers = (os.path.join(trial.home, name) for name in ("plan.toml", "answers.jsonl"))
    Path(answers).write_text(trial.answer())

    def run(*arguments):
        trial.save_edit()
        return whole_runs.run(["agentdiet", *arguments], trial.root, trial.environment, True)

    run("check")
    for name, *arguments in (
        ("check",),
        ("report",),
        ("report --format html",),
        ("context", "claude-code"),
        ("explain", trial.path),
        ("review",),
        ("review --submit", answers),
        ("fix",),
        ("slim",),
        ("slim --plan",),
        ("move", f"{trial.path}#L{trial.line}"),
        ("unify",),
        ("diff",),
        ("init --dry-run",),
    ):
        trial.note(f"`{name}`", run(*name.split(), *arguments))
        (trial.root / ".agentdiet-review.json").unlink(missing_ok=True)
    step = {"text": f"{trial.path}#L{trial.line}", "action": "doc", "to": "docs/agents/moved.md"}
    lines = (f"{key} = {json.dumps(value)}\n" for key, value in step.items())
    Path(plan).write_text(f'version = 1\n[[step]]\n{"".join(lines)}when = "Before a release"\n')
    trial.note("`slim --apply`", run("slim", "--apply", plan))
    for source in (trial.sources[0], trial.sources[len(trial.sources) // 2]):
        hook = whole_runs.hook("agentdiet", trial.root, source, trial.environment)
    trial.note("`hook`, on a code edit", hook)


def language_server(trial):
    server, uri = lsp.Server(trial.home), (trial.root / trial.path).as_uri()
    start = (trial.root, uri, trial.text, CAPABILITIES)
    trial.timed("Editor: first diagnostics", server, server.open, *start)
    server.await_history()
    file, at = {"textDocument": {"uri": uri}}, {"line": trial.line - 1, "character": 0}
    end = {"line": trial.text.count("\n") + 1, "character": 25}  # in the path of the edit
    whole = {"start": at | {"line": 0}, "end": end}

    def actions(where, trigger):
        return file | {"range": where, "context": {"diagnostics": [], "triggerKind": trigger}}

    move = {"job": "move", "uri": uri, "line": at["line"]}
    offered = server.request("textDocument/codeAction", actions({"start": at, "end": at}, 2))
    move["title"] = next((a["title"] for a in offered if a["kind"] == "refactor.move"), "")
    for title, method, params in (
        ("hover", "textDocument/hover", file | {"position": end}),
        ("completion", "textDocument/completion", file | {"position": end}),
        ("definition", "textDocument/definition", file | {"position": end}),
        ("links", "textDocument/documentLink", file),
        ("lenses", "textDocument/codeLens", file),
        ("the light bulb", "textDocument/codeAction", actions({"start": at, "end": at}, 2)),
        ("a file's code actions", "textDocument/codeAction", actions(whole, 1)),
        ("proving a move", "codeAction/resolve", {"title": move["title"], "data": move}),
        ("status", "agentdiet/status", {"uri": uri}),
        ("context", "agentdiet/context", {"uri": uri, "agent": "claude-code"}),
        ("explain", "agentdiet/explain", {"uri": uri}),
        ("report", "agentdiet/report", {"uri": uri}),
    ):
        text = trial.edited()
        trial.timed("Editor: diagnostics", server, server.type, uri, next(trial.edits), text)
        server.await_history()
        trial.timed(f"Editor: {title}", server, server.request, method, params)
    server.close()


def mcp_server(trial):
    server = McpServer(trial.home)
    trial.timed("MCP: start", server, server.start)
    here = {"path": str(trial.root)}
    plan = Path(trial.home, "plan.toml").read_text()
    for title, tool, arguments in (
        ("first `check`, with nothing in memory", "check", here),
        *((f"`{name}`", name, here) for name in ("check", "audit", "fix_preview", "plan")),
        ("`plan`, given one", "plan", here | {"toml": plan}),
        ("`diff`", "diff", here),
        ("`review`", "review", here),
        ("`review`, given answers", "review", here | {"answers": trial.answer()}),
        ("`home`", "home", {}),
    ):
        trial.save_edit()
        call = {"name": tool, "arguments": arguments}
        if trial.timed(f"MCP: {title}", server, server.request, "tools/call", call).get("isError"):
            trial.refused.add(f"MCP: {title}")
    server.close()


def column(clone, rounds, is_cpu):
    with tempfile.TemporaryDirectory() as home:
        trial = Trial(clone, home, is_cpu)
        for _, interface in itertools.product(
            range(rounds), (commands, language_server, mcp_server)
        ):
            interface(trial)
    print(f"{clone.name} is done", file=sys.stderr)
    return {title: trial.cell(title) for title in trial.times}


def main():
    parser = argparse.ArgumentParser(description=__doc__.split("\n")[0])
    parser.add_argument("clones", nargs="+", type=Path, metavar="CLONE")
    parser.add_argument("--rounds", type=int, default=3, metavar="N")
    text = "processor time, for a busy machine; that of the servers leaves out git's"
    parser.add_argument("--cpu", action="store_true", help=text)
    args = parser.parse_args()
    clones = [clone.resolve() for clone in args.clones]
    columns = [column(clone, args.rounds, args.cpu) for clone in clones]
    table = [["Milliseconds", *(clone.name for clone in clones)], ["---", *["--:"] * len(clones)]]
    table += [[title, *(cells[title] for cells in columns)] for title in columns[0]]
    print("\n".join(f"| {' | '.join(row)} |" for row in table))


if __name__ == "__main__":
    main()
