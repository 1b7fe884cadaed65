"""Asks MCP servers for their tools, through the official SDK. No tool is ever called."""

import contextlib
import logging
import signal
import sys
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from typing import Any

import anyio
import httpx2
from mcp import Client, types
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.exceptions import MCPError

from agentdiet import __version__
from agentdiet.usage.mcp_tools.launch import Launch, ServerTarget
from agentdiet.usage.mcp_tools.tool_usage import ServerReply, Tool
from agentdiet.usage.mcp_tools.transport import FLOODED, MAX_BYTES, Child, TooMuchOutput

MAX_PARALLEL = 4
MAX_PAGES = 1_000
_NO_HANDSHAKE = (types.METHOD_NOT_FOUND, types.UNSUPPORTED_PROTOCOL_VERSION)


class _Remote:
    """One connection. Once it is over, `status` is that of the last answer to a message."""

    def __init__(self, target: ServerTarget) -> None:
        self.target = target
        self.status = 0
        self.size = 0

    @contextlib.asynccontextmanager
    async def streams(self) -> AsyncIterator[Any]:
        headers = {"accept-encoding": "identity", **dict(self.target.headers)}
        hooks = {"response": [self._watch]}
        async with (
            httpx2.AsyncClient(headers=headers, timeout=None, event_hooks=hooks) as http,
            streamable_http_client(
                self.target.url, http_client=http, max_sse_event_size=MAX_BYTES
            ) as streams,
        ):
            yield streams

    async def _watch(self, response: httpx2.Response) -> None:
        if response.request.method == "POST":
            self.status = response.status_code
        assert isinstance(response.stream, httpx2.AsyncByteStream)
        response.stream = _Bounded(response.stream, self)


class _Bounded(httpx2.AsyncByteStream):
    def __init__(self, stream: httpx2.AsyncByteStream, remote: _Remote) -> None:
        self._stream, self._remote = stream, remote

    async def __aiter__(self) -> AsyncIterator[bytes]:
        async for chunk in self._stream:
            self._remote.size += len(chunk)
            if self._remote.size > MAX_BYTES:
                raise TooMuchOutput(FLOODED)
            yield chunk

    async def aclose(self) -> None:
        await self._stream.aclose()


def ask(
    servers: Sequence[tuple[str, Launch]],
    timeout: float,
    notify: Callable[[str], None],
    advance: Callable[[int], None],
) -> dict[ServerTarget, ServerReply]:
    """On Ctrl-C or SIGTERM, every server is stopped before KeyboardInterrupt is raised."""
    answers: dict[ServerTarget, ServerReply] = {}

    async def ask_one(name: str, launch: Launch, limiter: anyio.CapacityLimiter) -> None:
        async with limiter:
            verb = "connecting to" if launch.target.url else "running"
            notify(f"MCP server {name}: {verb} {launch.shown}")
            answers[launch.target] = await _answer(launch, timeout)
            advance(1)

    async def ask_all() -> None:
        limiter = anyio.CapacityLimiter(MAX_PARALLEL)
        async with _until_interrupted(), anyio.create_task_group() as group:
            for name, launch in servers:
                group.start_soon(ask_one, name, launch, limiter)

    # The SDK's log would quote a server's output, and addresses with their keys.
    logging.disable()
    try:
        anyio.run(ask_all)
    finally:
        logging.disable(logging.NOTSET)
    if len(answers) < len(servers):
        raise KeyboardInterrupt
    return answers


@contextlib.asynccontextmanager
async def _until_interrupted() -> AsyncIterator[None]:
    """Left to itself, asyncio would break into the clean-up at a second Ctrl-C."""
    if sys.platform == "win32":
        yield
        return

    async def watch() -> None:
        async for _ in signals:
            group.cancel_scope.cancel()

    with anyio.open_signal_receiver(signal.SIGINT, signal.SIGTERM, signal.SIGHUP) as signals:
        async with anyio.create_task_group() as group:
            group.start_soon(watch)
            yield
            group.cancel_scope.cancel()


async def _answer(launch: Launch, timeout: float) -> ServerReply:
    """The handshake is tried first, since some older servers exit on any other opening."""
    deadline = anyio.current_time() + timeout
    for mode in ("legacy", "auto"):
        link = _Remote(launch.target) if launch.target.url else Child(launch.target)
        answer: ServerReply | None = None
        causes: list[BaseException] = []
        try:
            with anyio.CancelScope(deadline=deadline):
                identity = types.Implementation(name="agentdiet", version=__version__)
                async with Client(link.streams(), mode=mode, client_info=identity) as client:
                    answer = ServerReply(await _tools(client), client.instructions or "")
        except Exception as error:  # whatever a server does, the others are still counted
            causes = list(_leaves(error))
        if answer is not None:
            return answer
        if not any(isinstance(c, MCPError) and c.code in _NO_HANDSHAKE for c in causes):
            break
    reason = _reason(launch, link, causes) or f"did not answer within {timeout:g} s"
    if launch.unset:
        reason += f" (not set: {', '.join(launch.unset)})"
    return ServerReply(failure=reason)


async def _tools(client: Client) -> list[Tool]:
    tools: dict[str, Tool] = {}
    cursor = None
    if client.server_capabilities.tools is None:
        return []
    for _ in range(MAX_PAGES):
        page = await client.list_tools(cursor=cursor)
        tools |= {t.name: Tool(t.name, t.description or "", t.input_schema) for t in page.tools}
        if not (cursor := page.next_cursor):
            return list(tools.values())
    raise TooMuchOutput(f"has more than {MAX_PAGES:,} pages of tools")


def _leaves(error: BaseException) -> Iterator[BaseException]:
    if isinstance(error, BaseExceptionGroup):
        for inner in error.exceptions:
            yield from _leaves(inner)
    else:
        yield error


def _reason(launch: Launch, link: _Remote | Child, causes: list[BaseException]) -> str:
    """Empty if the time simply ran out."""
    if isinstance(link, _Remote) and link.size > MAX_BYTES:
        return FLOODED
    if excess := next((cause for cause in causes if isinstance(cause, TooMuchOutput)), None):
        return str(excess)
    if isinstance(link, _Remote) and link.status >= 300:
        return _of_status(link.status, launch.target.url)
    if isinstance(link, Child) and link.status is not None:
        said = _error_line(link.errors.decode(errors="replace"))
        return f"exited with status {link.status}" + f": {launch.quoted(said)}" * bool(said)
    return _of_error(launch, causes[0]) if causes else ""


def _of_error(launch: Launch, error: BaseException) -> str:
    if isinstance(error, OSError) and not launch.target.url:
        return f"could not be started: {launch.quoted(f'{error.filename}: {error.strerror}')}"
    if type(error).__name__ == "ValidationError":
        return "sent an answer that is not valid MCP"
    what = "could not be reached" if isinstance(error, httpx2.TransportError) else "failed"
    return f"{what}: {launch.quoted(str(error) or type(error).__name__)}"


def _of_status(status: int, url: str) -> str:
    if status in (401, 403):
        return f"needs a login or a key (HTTP {status})"
    is_legacy = status in (404, 405) and url.endswith("/sse")
    return "seems to use the legacy SSE transport" if is_legacy else f"answered HTTP {status}"


def _error_line(errors: str) -> str:
    """The last that names an error, since a stack trace or a version often follows it."""
    lines = [line for line in errors.split("\n") if line.strip()]
    named = [line for line in lines if "error" in line.lower() and not line[0].isspace()]
    return (named or lines or [""])[-1]
