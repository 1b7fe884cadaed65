"""From an MCP server's entry to the command or address that its agent would use."""

import os
import re
import shlex
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from agentdiet.agents.model import McpServer
from agentdiet.common import credentials, wording
from agentdiet.common.errors import Unreadable
from agentdiet.documents.data import strings, table
from agentdiet.usage.mcp_tools.dialects import dialect_of

_SECRET_WORDS = r"(?i:key|token|secret|password|passwd|auth|credential)"
MIN_SECRET_CHARACTERS = 6
_NOT_ASKED = {
    "sse": "uses the legacy SSE transport",
    "ws": "uses WebSocket",
    "skipped": "has a `url` but no `type`, so the agent skips it",
}


class LaunchContext(NamedTuple):
    root: str
    home: str
    environ: Mapping[str, str]
    read: Callable[[str], str]  # a file on this machine; raises Unreadable


class ServerTarget(NamedTuple):
    """All that decides what answers. Entries with equal targets share one run. Never shown."""

    command: tuple[str, ...] = ()
    env: tuple[tuple[str, str], ...] = ()
    folder: str = ""
    url: str = ""
    headers: tuple[tuple[str, str], ...] = ()


class Launch(NamedTuple):
    target: ServerTarget
    shown: str  # as it is written, with variables unexpanded and secrets masked
    secrets: tuple[str, ...] = ()  # values that must not appear in a message
    unset: tuple[str, ...] = ()

    def scrubbed(self, text: str) -> str:
        for secret in self.secrets:
            text = text.replace(secret, "***")
        return credentials.mask(text)

    def quoted(self, text: str) -> str:
        return wording.shortened(self.scrubbed(text), 160)


class CannotLaunch(Exception):
    """The server cannot be asked. The message completes "it ..."."""


class _Expander:
    def __init__(self, server: McpServer, context: LaunchContext) -> None:
        self.patterns = [re.compile(pattern) for pattern in dialect_of(server.agent).variables]
        self.context = context
        self.folder = os.path.dirname(server.path)  # where {file:...} starts
        self.values: dict[str, str] = {}  # what was taken from the environment and from files

    def __call__(self, value: Any) -> str:
        """One pass, so that a value which looks like a variable stays as it is."""
        text = str(value).lower() if isinstance(value, bool) else str(value)
        found = (match for pattern in self.patterns for match in pattern.finditer(text))
        parts, done = [], 0
        for match in sorted(found, key=lambda match: match.start()):
            if match.start() >= done:
                parts += [text[done : match.start()], self._value(match.groupdict())]
                done = match.end()
        return "".join([*parts, text[done:]])

    def variable(self, name: str) -> str:
        return self.values.setdefault(f"${name}", self.context.environ.get(name, ""))

    def file(self, name: str, folder: str = "") -> str:
        path = name if name.startswith("~/") else os.path.join(folder, name)
        path = self.context.home + path[1:] if path.startswith("~/") else path
        try:
            return self.context.read(os.path.join(self.context.root, path))
        except Unreadable as error:
            raise CannotLaunch(f"needs {name}, which {error}") from None

    def _value(self, groups: dict[str, Any]) -> str:
        if "prompt" in groups:
            raise CannotLaunch(f"needs a prompt for ${{{groups['prompt']}}}")
        if name := groups.get("file"):
            return self.values.setdefault(name, self.file(name, self.folder).strip())
        if "editor" in groups:
            root = self.context.root
            places = {"workspaceFolder": root, "workspaceFolderBasename": os.path.basename(root)}
            return (places | {"userHome": self.context.home}).get(groups["editor"], os.sep)
        if groups.get("default") is not None and not self.context.environ.get(groups["name"]):
            return str(groups["default"])
        return self.variable(groups["name"])

    @property
    def unset(self) -> tuple[str, ...]:
        return tuple(name for name, value in self.values.items() if not value)

    def needed(self, value: Any) -> str:
        """For the program and the address, which are no use with a part missing."""
        text = self(value)
        if self.unset:
            raise CannotLaunch(f"needs {self.unset[0]}, which is not set")
        return text


def launch(server: McpServer, context: LaunchContext) -> Launch:
    """`server.settings` must hold the real values, not masked ones."""
    entry = server.settings | table(server.settings, "transport")
    if isinstance(older := entry.get("command"), dict):  # Zed once nested these
        entry |= older | {"command": older.get("path")}
    expand = _Expander(server, context)
    is_local = entry.get("command") or entry.get("cmd")
    target, shown = _local(entry, expand) if is_local else _remote(server, entry, expand)
    given = [value for _, value in (*target.env, *target.headers)]
    given += [value.rpartition(" ")[2] for _, value in target.headers]  # without "Bearer"
    given += [*expand.values.values(), *_secrets_in([*target.command, target.url])]
    secrets = sorted(
        {v for v in given if len(v) >= MIN_SECRET_CHARACTERS}, key=lambda v: (-len(v), v)
    )
    return Launch(target, credentials.mask(shown), tuple(secrets), expand.unset)


def _local(entry: dict[str, Any], expand: _Expander) -> tuple[ServerTarget, str]:
    program, arguments = entry.get("command") or entry["cmd"], entry.get("args") or []
    if not isinstance(arguments, list):
        raise CannotLaunch("has `args` that are not a list")
    written = [*(program if isinstance(program, list) else [program]), *arguments]
    command = (expand.needed(written[0]), *map(expand, written[1:]))
    env = {}
    if file := entry.get("envFile"):
        env = _variables_in(expand.file(expand(file)))
    for name in strings(entry.get("env_vars")):
        if value := expand.variable(name):
            env[name] = value
    for key in ("env", "environment", "envs"):
        env |= {name: expand(v) for name, v in table(entry, key).items() if v is not None}
    folder = os.path.normpath(os.path.join(expand.context.root, expand(entry.get("cwd") or "")))
    words = list(map(str, written))
    shown = " ".join([*(f"{name}=…" for name in sorted(env)), shlex.join(_masked(words))])
    return ServerTarget(command, tuple(sorted(env.items())), folder), shown


def _remote(
    server: McpServer, entry: dict[str, Any], expand: _Expander
) -> tuple[ServerTarget, str]:
    key = next((key for key in ("httpUrl", "url", "serverUrl", "uri") if entry.get(key)), None)
    if key is None:
        raise CannotLaunch("has neither a command nor an address")
    usual = dialect_of(server.agent).bare_url if key == "url" else "http"
    kind = [*strings(entry.get("type")), *strings(entry.get("transport")), usual][0]
    if kind in _NOT_ASKED:
        raise CannotLaunch(_NOT_ASKED[kind])
    url = expand.needed(entry[key])
    if not url.lower().startswith(("http://", "https://")):
        raise CannotLaunch("has an address that is not http or https")
    target = ServerTarget(url=url, headers=tuple(sorted(_headers(entry, expand).items())))
    shown = re.sub(r"\?.*", "?…", _masked([str(entry[key])])[0], flags=re.DOTALL)
    if sent := [name for name, value in expand.values.items() if value]:
        shown += f", sending {', '.join(sent)}"
    return target, shown


def _headers(entry: dict[str, Any], expand: _Expander) -> dict[str, str]:
    written = table(entry, "headers") | table(entry, "http_headers")
    headers = {name: expand(value).strip() for name, value in written.items()}
    for name, variable in table(entry, "env_http_headers").items():
        if value := expand.variable(str(variable)):
            headers[name] = value
    for variable in strings(entry.get("bearer_token_env_var")):
        if value := expand.variable(variable):
            headers["Authorization"] = f"Bearer {value}"
    if not all(text.isascii() and text.isprintable() for pair in headers.items() for text in pair):
        raise CannotLaunch("has a header with characters that HTTP does not allow")
    return headers


def _variables_in(text: str) -> dict[str, str]:
    """Those of a .env file."""
    lines = (re.fullmatch(r"(?:export\s+)?(\w+)\s*=(.*)", x.strip()) for x in text.split("\n"))
    return {line[1]: line[2].strip().strip("\"'") for line in lines if line}


def _secrets_in(words: list[str]) -> list[str]:
    """The values of flags and keys that are named like secrets, and those in addresses."""
    found = []
    for before, word in zip(["", *words], words, strict=False):
        if re.fullmatch(rf"-[\w-]{{0,40}}{_SECRET_WORDS}", before) and not word.startswith("-"):
            found.append(word)
        found += re.findall(rf"{_SECRET_WORDS}\w{{0,20}}+(?:=|: ?)(?:Bearer )?([^\s&]++)", word)
        found += re.findall(r"://(?:[^/:@\s]{0,200}+:)?([^/@\s]{1,200}+)@", word)
        if "://" in word:  # some services put the key in the path
            found += (p for p in re.findall(r"/([\w=-]{24,}+)", word) if re.search(r"\d", p))
    return found


def _masked(words: list[str]) -> list[str]:
    for secret in _secrets_in(words):
        if not secret.startswith(("$", "{")):
            whole = re.compile(rf"(?<![^\s=:/]){re.escape(secret)}(?![^\s&@/?])")
            words = [whole.sub("***", word) for word in words]
    return words
