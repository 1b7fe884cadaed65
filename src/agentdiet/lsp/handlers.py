"""Each message of the protocol, and what answers it."""

import contextlib
import gc
import os
import sys
from collections.abc import Callable
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException, JsonRpcInvalidParams

from agentdiet.common.errors import UserError
from agentdiet.lsp import actions, applying, completion, edits, hover, lenses, links, summary
from agentdiet.lsp.edits import EditTransport
from agentdiet.lsp.remedies import ActionKind, ActionRequest
from agentdiet.lsp.server import AgentdietServer

server = AgentdietServer()
MAX_EVENTS = 200  # of a burst; the work tree finds the rest by itself
_EVERY_FILE = types.FileOperationRegistrationOptions(
    filters=[
        types.FileOperationFilter(scheme="file", pattern=types.FileOperationPattern(glob="**"))
    ]
)


def serve() -> int:
    """Talk on standard input and output until the editor leaves. Returns the exit status."""
    gc.freeze()  # the imported modules are not garbage, so no collection need look at them
    try:
        # pygls closes the stream that it is given.
        with os.fdopen(os.dup(sys.stdout.fileno()), "wb") as out:
            server.start_io(stdout=out)
        return 0 if server.is_stopping else 1
    finally:
        server.stop()


@server.feature(types.INITIALIZE)
def _initialize(params: types.InitializeParams) -> None:
    server.configure(params.initialization_options)


@server.feature(types.INITIALIZED)
def _initialized(params: types.InitializedParams) -> None:
    folders = [folder.uri for folder in server.workspace.folders.values()]
    if not folders and server.workspace.root_uri:
        folders = [server.workspace.root_uri]
    server.change(server.space.change_folders, folders, [])
    if server.can("workspace.did_change_watched_files.dynamic_registration"):
        registration = types.Registration(
            id="files",
            method=types.WORKSPACE_DID_CHANGE_WATCHED_FILES,
            register_options={"watchers": [{"globPattern": "**/*"}]},
        )
        server.client_register_capability(types.RegistrationParams(registrations=[registration]))


@server.feature(types.SHUTDOWN)
def _shutdown(params: None) -> None:
    server.stop()


@server.feature(types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS)
def _folders_changed(params: types.DidChangeWorkspaceFoldersParams) -> None:
    added, removed = [f.uri for f in params.event.added], [f.uri for f in params.event.removed]
    server.change(server.space.change_folders, added, removed)


@server.feature(types.TEXT_DOCUMENT_DID_OPEN)
def _opened(params: types.DidOpenTextDocumentParams) -> None:
    document = params.text_document
    server.change(server.space.write, document.uri, document.version, document.text)


@server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
def _changed(params: types.DidChangeTextDocumentParams) -> None:
    document = params.text_document
    text = server.workspace.get_text_document(document.uri).source
    server.change(server.space.write, document.uri, document.version, text, is_typing=True)


@server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
def _closed(params: types.DidCloseTextDocumentParams) -> None:
    server.change(server.space.close, params.text_document.uri)


@server.feature(types.TEXT_DOCUMENT_DID_SAVE)
def _saved(params: types.DidSaveTextDocumentParams) -> None:
    server.submit(server.space.file_changed, params.text_document.uri)


@server.feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)
def _files_changed(params: types.DidChangeWatchedFilesParams) -> None:
    for change in params.changes[:MAX_EVENTS]:
        is_new = change.type == types.FileChangeType.Created
        server.submit(server.space.file_changed, change.uri, is_new)


@server.feature(types.WORKSPACE_DID_RENAME_FILES, _EVERY_FILE)
def _renamed(params: types.RenameFilesParams) -> None:
    for file in params.files:
        server.submit(server.space.file_changed, file.new_uri, True)


@server.feature(types.WORKSPACE_WILL_RENAME_FILES, _EVERY_FILE)
async def _will_rename(params: types.RenameFilesParams) -> types.WorkspaceEdit | None:
    def follow() -> list[tuple[str, types.TextDocumentEdit]]:
        found: list[tuple[str, types.TextDocumentEdit]] = []
        pairs = ((file.old_uri, file.new_uri) for file in params.files)
        for root, moves in server.space.renames(pairs).items():
            root.disk.refresh()
            found += links.follow_renames(server.view(root), moves).items()
        return found

    seen = server.edits
    changes = await server.ask(follow)
    if not changes or server.edits != seen:
        return None
    if not server.abilities.saves_files:
        message = f"references follow this rename; save {', '.join(path for path, _ in changes)}."
        server.show(message, types.MessageType.Info)
    return edits.workspace_edit([edit for _, edit in changes], server.abilities)


@server.feature(types.TEXT_DOCUMENT_CODE_LENS)
async def _lenses(params: types.CodeLensParams) -> list[types.CodeLens]:
    uri = params.text_document.uri

    def personal() -> list[types.CodeLens]:
        root = server.space.holder(uri)
        return lenses.of_personal(server.view(root), root.buffers[uri]) if root else []

    return await server.ask_about(uri, lenses.lenses) or await server.ask(personal) or []


@server.feature(types.TEXT_DOCUMENT_HOVER)
async def _hover(params: types.HoverParams) -> types.Hover | None:
    return await server.ask_about(params.text_document.uri, hover.hover, params.position)


@server.feature(types.TEXT_DOCUMENT_DOCUMENT_LINK)
async def _links(params: types.DocumentLinkParams) -> list[types.DocumentLink]:
    return await server.ask_about(params.text_document.uri, links.links) or []


@server.feature(types.TEXT_DOCUMENT_DEFINITION)
async def _definition(params: types.DefinitionParams) -> types.Location | None:
    return await server.ask_about(params.text_document.uri, links.definition, params.position)


@server.feature(
    types.TEXT_DOCUMENT_COMPLETION, types.CompletionOptions(trigger_characters=["@", "/", '"'])
)
async def _complete(params: types.CompletionParams) -> types.CompletionList | None:
    return await server.ask_about(params.text_document.uri, completion.complete, params.position)


@server.feature(
    types.TEXT_DOCUMENT_CODE_ACTION,
    types.CodeActionOptions(
        code_action_kinds=[actions.QUICK_FIX, actions.MOVE, actions.FIX_ALL], resolve_provider=True
    ),
)
async def _actions(params: types.CodeActionParams) -> list[types.CodeAction]:
    uri, seen = params.text_document.uri, server.edits
    if server.abilities.delivery is EditTransport.INLINE and actions.is_asked(params):
        server.submit(server.space.refresh, uri)  # the answer holds edits, which must fit the disk
    found = await server.ask_about(uri, actions.listed, params, server.abilities)
    return found if found and server.edits == seen else []


@server.feature(types.CODE_ACTION_RESOLVE)
async def _resolve(action: types.CodeAction) -> types.CodeAction:
    if action.data is not None and action.edit is None:
        with contextlib.suppress(UserError):
            action.edit = (await applying.prove(server, _request(action.data))).whole_edit
        if action.edit is None:
            # An editor may resolve an action only to preview it, so errors wait until it is run.
            action.command = actions.command(action.title, _request(action.data))
    return action


@server.command(actions.COMMAND)
async def _apply(*arguments: Any) -> bool:
    return await applying.apply(server, _request(arguments[0] if arguments else None))


def _request(data: Any) -> ActionRequest:
    try:
        fields = (data["uri"], data.get("version"), data.get("fingerprint", ""))
        move = int(data.get("line", 0)), str(data.get("title", ""))
        return ActionRequest(ActionKind(data["job"]), *fields, *move)
    except (KeyError, TypeError, ValueError):
        message = f"{actions.COMMAND} takes an object with a job and a uri"
        raise JsonRpcInvalidParams(message) from None


@server.feature("agentdiet/status")
async def _status(params: Any) -> dict[str, Any] | None:
    uri = getattr(params, "uri", None)
    try:
        return await server.ask(lambda: summary.status(server.view_of(uri)))
    except UserError:
        return None


@server.feature("agentdiet/context")
async def _context(params: Any) -> dict[str, Any] | None:
    uri, agent, start = (str(getattr(params, key, "") or "") for key in ("uri", "agent", "folder"))
    return await _answer(lambda: summary.first_turn(server.view_of(uri), agent, start))


@server.feature("agentdiet/explain")
async def _explain(params: Any) -> dict[str, Any] | None:
    uri, rule = (str(getattr(params, key, "") or "") for key in ("uri", "rule"))
    if rule:
        return await _answer(lambda: summary.rule_page(rule))
    return await _answer(lambda: summary.file_page(server.view_of(uri), uri))


@server.feature("agentdiet/report")
async def _report(params: Any) -> dict[str, Any] | None:
    return await _answer(lambda: summary.report(server.view_of(getattr(params, "uri", None))))


async def _answer(question: Callable[[], dict[str, Any]]) -> dict[str, Any] | None:
    try:
        return await server.ask(question)
    except UserError as error:
        raise JsonRpcException(str(error), types.LSPErrorCodes.RequestFailed.value) from None
