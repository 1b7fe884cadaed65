"""Each message of the protocol, and what answers it."""

import contextlib
import gc
import os
import sys
from collections.abc import Callable
from typing import Any, TypeVar

from lsprotocol import types
from pygls.exceptions import JsonRpcException, JsonRpcInvalidParams

from agentdiet.common.errors import UserError
from agentdiet.lsp import actions, applying, completion, edits, hover, lenses, links, summary
from agentdiet.lsp.actions import ActionKind, ActionRequest, EditTransport
from agentdiet.lsp.root import Root
from agentdiet.lsp.server import AgentdietServer

F = TypeVar("F", bound=Callable[..., Any])

_HANDLERS: list[tuple[str, object, Callable[..., Any]]] = []
MAX_EVENTS = 200  # of a burst; the work tree finds the rest by itself
_EVERY_FILE = types.FileOperationRegistrationOptions(
    filters=[
        types.FileOperationFilter(scheme="file", pattern=types.FileOperationPattern(glob="**"))
    ]
)


def serve() -> int:
    """Talk on standard input and output until the editor leaves. Returns the exit status."""
    server = AgentdietServer()
    for method, options, handler in _HANDLERS:
        server.feature(method, options)(handler)
    server.command(actions.COMMAND)(_apply)
    gc.freeze()  # the imported modules are not garbage, so no collection need look at them
    try:
        # pygls closes the stream that it is given.
        with os.fdopen(os.dup(sys.stdout.fileno()), "wb") as out:
            server.start_io(stdout=out)
        return 0 if server.is_stopping else 1
    finally:
        server.stop()


def _on(method: str, options: object = None) -> Callable[[F], F]:
    def register(handler: F) -> F:
        _HANDLERS.append((method, options, handler))
        return handler

    return register


@_on(types.INITIALIZE)
def _initialize(ls: AgentdietServer, params: types.InitializeParams) -> None:
    ls.configure(params.initialization_options)


@_on(types.INITIALIZED)
def _initialized(ls: AgentdietServer, params: types.InitializedParams) -> None:
    folders = [folder.uri for folder in ls.workspace.folders.values()]
    if not folders and ls.workspace.root_uri:
        folders = [ls.workspace.root_uri]
    ls.change(lambda: ls.space.change_folders(folders, []))
    if ls.can("workspace.did_change_watched_files.dynamic_registration"):
        registration = types.Registration(
            id="files",
            method=types.WORKSPACE_DID_CHANGE_WATCHED_FILES,
            register_options={"watchers": [{"globPattern": "**/*"}]},
        )
        ls.client_register_capability(types.RegistrationParams(registrations=[registration]))


@_on(types.SHUTDOWN)
def _shutdown(ls: AgentdietServer, params: None) -> None:
    ls.stop()


@_on(types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS)
def _folders_changed(ls: AgentdietServer, params: types.DidChangeWorkspaceFoldersParams) -> None:
    added, removed = [f.uri for f in params.event.added], [f.uri for f in params.event.removed]
    ls.change(lambda: ls.space.change_folders(added, removed))


@_on(types.TEXT_DOCUMENT_DID_OPEN)
def _opened(ls: AgentdietServer, params: types.DidOpenTextDocumentParams) -> None:
    document = params.text_document
    ls.edits += 1
    ls.change(lambda: ls.space.write(document.uri, document.version, document.text))


@_on(types.TEXT_DOCUMENT_DID_CHANGE)
def _changed(ls: AgentdietServer, params: types.DidChangeTextDocumentParams) -> None:
    document = params.text_document
    text = ls.workspace.get_text_document(document.uri).source
    ls.edits += 1
    ls.change(lambda: ls.space.write(document.uri, document.version, text), is_typing=True)


@_on(types.TEXT_DOCUMENT_DID_CLOSE)
def _closed(ls: AgentdietServer, params: types.DidCloseTextDocumentParams) -> None:
    ls.edits += 1
    ls.change(lambda: ls.space.close(params.text_document.uri))


@_on(types.TEXT_DOCUMENT_DID_SAVE)
def _saved(ls: AgentdietServer, params: types.DidSaveTextDocumentParams) -> None:
    ls.submit(lambda: ls.space.file_changed(params.text_document.uri))


@_on(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)
def _files_changed(ls: AgentdietServer, params: types.DidChangeWatchedFilesParams) -> None:
    def notice() -> None:
        for change in params.changes[:MAX_EVENTS]:
            ls.space.file_changed(change.uri, change.type == types.FileChangeType.Created)

    ls.submit(notice)


@_on(types.WORKSPACE_DID_RENAME_FILES, _EVERY_FILE)
def _renamed(ls: AgentdietServer, params: types.RenameFilesParams) -> None:
    def notice() -> None:
        for file in params.files:
            ls.space.file_changed(file.new_uri, is_new=True)

    ls.submit(notice)


@_on(types.WORKSPACE_WILL_RENAME_FILES, _EVERY_FILE)
async def _will_rename(
    ls: AgentdietServer, params: types.RenameFilesParams
) -> types.WorkspaceEdit | None:
    edited: list[str] = []

    def follow() -> types.WorkspaceEdit | None:
        renames: dict[Root, dict[str, str]] = {}
        for file in params.files:
            old, new = ls.space.locate(file.old_uri), ls.space.locate(file.new_uri)
            if old and new and old[0] is new[0] and old[1]:
                renames.setdefault(old[0], {})[old[1]] = new[1]
        changes: list[edits.Change] = []
        for root, moves in renames.items():
            root.disk.refresh()
            following = links.follow_renames(ls.view(root), moves)
            edited.extend(following)
            changes += following.values()
        return actions.workspace_edit(changes, ls.abilities) if changes else None

    seen = ls.edits
    edit = await ls.ask(follow)
    if edit is None or ls.edits != seen:
        return None
    if not ls.abilities.saves_files:
        ls.show(f"references follow this rename; save {', '.join(edited)}.", types.MessageType.Info)
    return edit


@_on(types.TEXT_DOCUMENT_CODE_LENS)
async def _lenses(ls: AgentdietServer, params: types.CodeLensParams) -> list[types.CodeLens]:
    uri = params.text_document.uri

    def personal() -> list[types.CodeLens]:
        root = ls.space.holder(uri)
        return lenses.of_personal(ls.view(root), root.buffers[uri]) if root else []

    return await ls.ask_about(uri, lenses.lenses) or await ls.ask(personal) or []


@_on(types.TEXT_DOCUMENT_HOVER)
async def _hover(ls: AgentdietServer, params: types.HoverParams) -> types.Hover | None:
    uri = params.text_document.uri
    return await ls.ask_about(uri, lambda view, file: hover.hover(view, file, params.position))


@_on(types.TEXT_DOCUMENT_DOCUMENT_LINK)
async def _links(ls: AgentdietServer, params: types.DocumentLinkParams) -> list[types.DocumentLink]:
    return await ls.ask_about(params.text_document.uri, links.links) or []


@_on(types.TEXT_DOCUMENT_DEFINITION)
async def _definition(ls: AgentdietServer, params: types.DefinitionParams) -> types.Location | None:
    uri = params.text_document.uri
    return await ls.ask_about(uri, lambda view, file: links.definition(view, file, params.position))


@_on(types.TEXT_DOCUMENT_COMPLETION, types.CompletionOptions(trigger_characters=["@", "/", '"']))
async def _complete(
    ls: AgentdietServer, params: types.CompletionParams
) -> types.CompletionList | None:
    return await ls.ask_about(
        params.text_document.uri,
        lambda view, file: completion.complete(view, file, params.position),
    )


@_on(
    types.TEXT_DOCUMENT_CODE_ACTION,
    types.CodeActionOptions(
        code_action_kinds=[actions.QUICK_FIX, actions.MOVE, actions.FIX_ALL], resolve_provider=True
    ),
)
async def _actions(ls: AgentdietServer, params: types.CodeActionParams) -> list[types.CodeAction]:
    uri, seen = params.text_document.uri, ls.edits
    if ls.abilities.delivery is EditTransport.INLINE and actions.is_asked(params):
        ls.submit(lambda: ls.space.refresh(uri))  # the answer holds edits, which must fit the disk
    found = await ls.ask_about(uri, lambda v, file: actions.listed(v, file, params, ls.abilities))
    return found if found and ls.edits == seen else []


@_on(types.CODE_ACTION_RESOLVE)
async def _resolve(ls: AgentdietServer, action: types.CodeAction) -> types.CodeAction:
    if action.data is not None and action.edit is None:
        with contextlib.suppress(UserError):
            action.edit = (await applying.prove(ls, _request(action.data))).whole_edit
        if action.edit is None:
            # An editor may resolve an action only to preview it, so errors wait until it is run.
            action.command = types.Command(action.title, actions.COMMAND, arguments=[action.data])
    return action


async def _apply(ls: AgentdietServer, *arguments: Any) -> bool:
    return await applying.apply(ls, _request(arguments[0] if arguments else None))


def _request(data: Any) -> ActionRequest:
    try:
        fields = (data["uri"], data.get("version"), data.get("fingerprint", ""))
        move = int(data.get("line", 0)), str(data.get("title", ""))
        return ActionRequest(ActionKind(data["job"]), *fields, *move)
    except (KeyError, TypeError, ValueError):
        message = f"{actions.COMMAND} takes an object with a job and a uri"
        raise JsonRpcInvalidParams(message) from None


@_on("agentdiet/status")
async def _status(ls: AgentdietServer, params: Any) -> dict[str, Any] | None:
    try:
        return await ls.ask(lambda: summary.status(ls.view_of(getattr(params, "uri", None))))
    except UserError:
        return None


@_on("agentdiet/context")
async def _context(ls: AgentdietServer, params: Any) -> dict[str, Any] | None:
    uri, agent, start = (str(getattr(params, key, "") or "") for key in ("uri", "agent", "folder"))
    return await _answer(ls, lambda: summary.first_turn(ls.view_of(uri), agent, start))


@_on("agentdiet/explain")
async def _explain(ls: AgentdietServer, params: Any) -> dict[str, Any] | None:
    uri, rule = (str(getattr(params, key, "") or "") for key in ("uri", "rule"))
    if rule:
        return await _answer(ls, lambda: summary.rule_page(rule))
    return await _answer(ls, lambda: summary.file_page(ls.view_of(uri), uri))


@_on("agentdiet/report")
async def _report(ls: AgentdietServer, params: Any) -> dict[str, Any] | None:
    return await _answer(ls, lambda: summary.report(ls.view_of(getattr(params, "uri", None))))


async def _answer(
    ls: AgentdietServer, question: Callable[[], dict[str, Any]]
) -> dict[str, Any] | None:
    try:
        return await ls.ask(question)
    except UserError as error:
        raise JsonRpcException(str(error), types.LSPErrorCodes.RequestFailed.value) from None
