"""A stdio transport for the MCP SDK's client, for servers that may misbehave.

The SDK's own keeps an endless line in memory, and leaves a server's children running if the
server itself exits in time. This one bounds the output and ends the whole process group.
"""

import contextlib
import os
import signal
import sys
from collections.abc import AsyncIterator
from typing import Any

import anyio
from anyio.abc import Process
from mcp import StdioServerParameters, types
from mcp.client.stdio import get_default_environment, stdio_client
from mcp.shared.message import SessionMessage

from agentdiet.usage.mcp_tools.launch import ServerTarget

MAX_BYTES = 16 * 1024 * 1024
MAX_LINES = 20_000
MAX_STDERR_BYTES = 8 * 1024
FLOODED = "flooded its output"
_GRACE = 1.0
# What npx, uvx and docker need, beside the SDK's short list. No key is passed unless it is named.
_PASSED = (
    "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "no_proxy", "LANG",
    "LC_ALL", "TMPDIR", "SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS", "DOCKER_HOST", "XDG_RUNTIME_DIR",
)  # fmt: skip


class TooMuchOutput(Exception):
    """A server has sent more than any list of tools takes. The message completes "it ..."."""


class Child:
    """One run of a server. Once it is over, `status` and `errors` say how it went."""

    def __init__(self, target: ServerTarget) -> None:
        self.target = target
        self.status: int | None = None  # if it exited unasked
        self.errors = b""  # the end of its standard error

    @contextlib.asynccontextmanager
    async def streams(self) -> AsyncIterator[Any]:
        command, folder = list(self.target.command), self.target.folder
        passed = {name: os.environ[name] for name in _PASSED if name in os.environ}
        env = get_default_environment() | passed | dict(self.target.env)
        if sys.platform == "win32":  # where the SDK's job object ends the children
            server = StdioServerParameters(
                command=command[0], args=command[1:], env=env, cwd=folder
            )
            with open(os.devnull, "w", encoding="utf-8") as nowhere:
                async with stdio_client(server, nowhere) as streams:
                    yield streams
            return
        with anyio.CancelScope(shield=True):
            process = await anyio.open_process(command, env=env, cwd=folder, start_new_session=True)
        to_client, incoming = anyio.create_memory_object_stream[SessionMessage | Exception]()
        outgoing, from_client = anyio.create_memory_object_stream[SessionMessage]()
        try:
            with to_client, incoming, outgoing, from_client:
                async with anyio.create_task_group() as group:
                    group.start_soon(self._read, process, to_client)
                    group.start_soon(self._write, process, from_client)
                    group.start_soon(self._read_errors, process)
                    yield incoming, outgoing
                    group.cancel_scope.cancel()
        finally:
            with anyio.CancelScope(shield=True):
                await _stop(process)

    async def _read(self, process: Process, to_client: Any) -> None:
        assert process.stdout
        size = lines = 0
        pending = bytearray()
        with to_client, contextlib.suppress(anyio.BrokenResourceError, anyio.ClosedResourceError):
            async for chunk in process.stdout:
                size, lines = size + len(chunk), lines + chunk.count(b"\n")
                if size > MAX_BYTES or lines > MAX_LINES:
                    raise TooMuchOutput(FLOODED)
                pending += chunk
                if b"\n" in chunk:
                    *whole, pending = pending.split(b"\n")
                    for message in filter(None, map(_message, whole)):
                        await to_client.send(message)
            await _has_exited(process)
            self.status = process.returncode

    async def _write(self, process: Process, from_client: Any) -> None:
        assert process.stdin
        async for sent in from_client:
            text = sent.message.model_dump_json(by_alias=True, exclude_unset=True)
            with contextlib.suppress(anyio.BrokenResourceError, anyio.ClosedResourceError, OSError):
                await process.stdin.send(f"{text}\n".encode())

    async def _read_errors(self, process: Process) -> None:
        assert process.stderr
        async for chunk in process.stderr:
            self.errors = (self.errors + chunk)[-MAX_STDERR_BYTES:]


def _message(line: bytearray) -> SessionMessage | None:
    """Many servers print a banner or a log, which agents pass over too."""
    try:
        text = line.decode(errors="replace")
        return SessionMessage(types.jsonrpc_message_adapter.validate_json(text, by_name=False))
    except ValueError:
        return None


async def _has_exited(process: Process) -> None:
    # Not `wait`, which also waits for any child that holds the pipes.
    with anyio.move_on_after(_GRACE):
        while process.returncode is None:
            await anyio.sleep(0.01)


async def _stop(process: Process) -> None:
    """The order that the protocol asks for: end its input, then SIGTERM, then SIGKILL."""
    assert process.stdin
    try:
        with anyio.move_on_after(_GRACE), contextlib.suppress(OSError, anyio.BrokenResourceError):
            await process.stdin.aclose()
        await _has_exited(process)
        _signal_group(process, signal.SIGTERM)
        await _has_exited(process)
    finally:
        _signal_group(process, signal.SIGKILL)
    with anyio.move_on_after(_GRACE), contextlib.suppress(OSError, anyio.BrokenResourceError):
        await process.aclose()


def _signal_group(process: Process, number: int) -> None:
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, number)
