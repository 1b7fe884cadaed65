"""The server's two threads: the event loop talks to the editor, and one worker does the rest.

Only the worker touches the workspace, in the order in which messages came. So nothing needs a
lock, and the loop can see a newer edit arrive while a fix is being proven.
"""

import asyncio
import contextlib
import gc
import traceback
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from agentdiet import __version__
from agentdiet.common.errors import UserError
from agentdiet.lsp import settings
from agentdiet.lsp.diagnostics import Publisher
from agentdiet.lsp.edits import Abilities, EditTransport
from agentdiet.lsp.root import Root
from agentdiet.lsp.view import View
from agentdiet.lsp.workspace import Workspace
from agentdiet.output.terminal import printable
from agentdiet.repository import cache

T = TypeVar("T")

ANALYSED = "agentdiet/analysed"
_DEBOUNCE_MS = 150
# Garbage is collected just after diagnostics went out, and seldom among the older objects.
_ANALYSES_PER_COLLECTION, _ANALYSES_PER_FULL_COLLECTION = 4, 100


class AgentdietServer(LanguageServer):
    def __init__(self) -> None:
        # pygls also splits lines at U+2028, so incremental edits would corrupt its copy.
        super().__init__(
            "agentdiet", __version__, text_document_sync_kind=types.TextDocumentSyncKind.Full
        )
        self.space = Workspace(cache.Cache(cache.default_folder()), self._changed_elsewhere)
        self.edits = 0  # how many changes of the workspace the loop has seen
        self._worker = ThreadPoolExecutor(1)
        self._publisher = Publisher()
        self._timer: asyncio.TimerHandle | None = None
        self._shown: dict[str, object] = {}  # the analysis last published, by root
        self._analyses = 0
        self._shown_errors: set[str] = set()
        self.is_stopping = False

    def configure(self, options: Any) -> None:
        self._loop = asyncio.get_running_loop()
        options = options if isinstance(options, dict) else {}
        self.space.settings = settings.read(options)
        debounce = options.get("debounceMs")
        self._debounce = (debounce if isinstance(debounce, int) else _DEBOUNCE_MS) / 1000
        self._announces = options.get("notifyAnalysed") is True
        encoding = self.workspace.position_encoding or "utf-16"
        self._encoding: str = getattr(encoding, "value", encoding)
        resolved = self.can("text_document.code_action.resolve_support.properties") or ()
        operations = self.can("workspace.workspace_edit.resource_operations") or ()
        delivery = EditTransport.INLINE
        if options.get("applyByCommand") is True:
            delivery = EditTransport.COMMAND
        elif "edit" in resolved and self.can("text_document.code_action.data_support"):
            delivery = EditTransport.RESOLVE
        self.abilities = Abilities(
            delivery,
            bool(self.can("workspace.workspace_edit.document_changes")),
            frozenset(getattr(kind, "value", kind) for kind in operations),
            options.get("savesFiles") is True,
        )

    def can(self, capability: str) -> Any:
        found: Any = self.client_capabilities
        for name in capability.split("."):
            found = getattr(found, name, None)
        return found

    def stop(self) -> None:
        self.is_stopping = True
        self._worker.shutdown(wait=False, cancel_futures=True)

    def submit(self, step: Callable[..., None], *arguments: object) -> None:
        self._worker.submit(self._guarded, lambda: step(*arguments))

    def change(
        self, step: Callable[..., None], *arguments: object, is_typing: bool = False
    ) -> None:
        """Alter the workspace, and publish what follows from that."""
        self.edits += 1
        self.submit(step, *arguments)
        if self._timer:
            self._timer.cancel()
        self._timer = self._loop.call_later(self._debounce * is_typing, self._refresh)

    async def ask(self, question: Callable[[], T]) -> T | None:
        """None if a bug gets in the way. A `UserError` is passed on."""
        return await asyncio.wrap_future(self._worker.submit(self._guarded, question))

    async def ask_about(self, uri: str, question: Callable[..., T], *more: object) -> T | None:
        """About an open buffer that the analysis has read. It gets the view and the document."""

        def answer() -> T | None:
            root = self.space.holder(uri)
            if root is None or not root.may_depend_on(root.buffers[uri].path):
                return None
            view, buffer = self.view(root), root.buffers[uri]
            document = view.project.store.documents.get(buffer.path)
            is_current = document and document.text.raw == buffer.data
            return question(view, document, *more) if document and is_current else None

        return await self.ask(answer)

    def view(self, root: Root) -> View:
        """On the worker. A request does not wait for the pause in typing."""
        if not root.is_current:
            self.publish()
        return View(root, root.analysis(), self._encoding)

    def view_of(self, uri: str | None) -> View:
        """On the worker. For a buffer, a file or a folder."""
        root = self.space.root_of(uri)
        if root is None:
            raise UserError("no folder with instruction files is open there")
        return self.view(root)

    def publish(self) -> None:
        """On the worker."""
        roots = sorted(self.space.roots.values(), key=lambda root: -len(root.folder))
        views = [View(root, root.analysis(), self._encoding) for root in roots]
        for params in self._publisher.updates(views):
            self._send(self.text_document_publish_diagnostics, params)
        for view in views:
            view.root.history.catch_up()
            for notice in view.analysis.notices:
                self._show_error(notice)
        shown, self._shown = self._shown, {v.root.folder: v.analysis for v in views}
        if shown != self._shown:
            self._send(self._announce)

    def show(self, message: str, kind: types.MessageType = types.MessageType.Warning) -> None:
        text = f"agentdiet: {printable(message)}"
        self.window_show_message(types.ShowMessageParams(type=kind, message=text))

    def bring_forward(self, uri: str, takes_focus: bool = False) -> None:
        if self.can("window.show_document.support"):
            self.window_show_document(types.ShowDocumentParams(uri=uri, take_focus=takes_focus))

    def _announce(self) -> None:
        self._analyses += 1
        if self._analyses % _ANALYSES_PER_COLLECTION == 0:
            self._loop.call_soon(self.sweep)
        if self._announces:
            self.protocol.notify(ANALYSED, {})
        if self.can("workspace.code_lens.refresh_support"):
            self.workspace_code_lens_refresh(None)

    def sweep(self) -> None:
        # pygls keeps a finished future for every notification that it has handled.
        futures = self.protocol._request_futures
        for key in [key for key, future in futures.items() if future.done()]:
            del futures[key]
        gc.collect(1 if self._analyses % _ANALYSES_PER_FULL_COLLECTION else 2)

    def _refresh(self) -> None:
        self._timer = None
        if not self.is_stopping:
            self.submit(self.publish)

    def _changed_elsewhere(self) -> None:
        """From any thread. While someone types, the refresh waits for a pause."""
        self._send(lambda: None if self._timer else self._refresh())

    def _send(self, call: Callable[..., object], *arguments: object) -> None:
        if not self.is_stopping:
            with contextlib.suppress(RuntimeError):  # the loop has just closed
                self._loop.call_soon_threadsafe(call, *arguments)

    def _guarded(self, step: Callable[[], T]) -> T | None:
        try:
            return step()
        except UserError:
            raise
        except Exception as error:
            # Without the exception's own message, which could quote a credential.
            trace = "".join(traceback.format_tb(error.__traceback__)) + type(error).__name__
            log = types.LogMessageParams(type=types.MessageType.Error, message=trace)
            self._send(self.window_log_message, log)
            self._show_error(f"a bug caused {type(error).__name__}; the server's log says where")
            return None

    def _show_error(self, message: str) -> None:
        """Each message is shown once, however often it recurs."""
        if message not in self._shown_errors:
            self._shown_errors.add(message)
            self._send(self.show, message, types.MessageType.Error)
