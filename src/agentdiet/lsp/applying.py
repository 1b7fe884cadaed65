"""Carries out an action that the user has chosen."""

from collections.abc import Callable

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from agentdiet.common.errors import UserError
from agentdiet.lsp import saving
from agentdiet.lsp.remedies import ActionRequest
from agentdiet.lsp.saving import ActionResult
from agentdiet.lsp.server import AgentdietServer


async def prove(ls: AgentdietServer, request: ActionRequest) -> ActionResult:
    def prepare() -> ActionResult:
        ls.space.refresh(request.uri)
        return saving.prepare(ls.view_of(request.uri), request, ls.abilities)

    seen = ls.edits
    result = await ls.ask(prepare)
    if result is None:
        raise UserError("it could not be proven")
    if ls.edits != seen:
        raise UserError("the text changed while this was being proven")
    return result


async def apply(ls: AgentdietServer, request: ActionRequest) -> bool:
    try:
        result = await prove(ls, request)
        # First, so that text is in its new file before it leaves the old one.
        await _write(ls, result.writes.make)
    except saving.Unsaved as error:
        ls.bring_forward(error.uri)
        ls.show(f"{error}. Nothing was changed.")  # the advice first: editors cut messages short
        return False
    except UserError as error:
        cause = str(error).removesuffix("; nothing was changed")
        ls.show(f"nothing was changed: {cause}.")
        return False
    if result.edit and not await _is_applied(ls, result.edit):
        ls.show("the editor did not take the edit; the text may have changed meanwhile.")
        try:
            await _write(ls, result.writes.undo)
        except UserError as error:
            ls.show(f"{', '.join(result.writes.changes)} could not be put back: {error}.")
        return False
    _report(ls, result)
    return True


async def _write(ls: AgentdietServer, step: Callable[[], None]) -> None:
    def write() -> bool:
        step()
        return True

    if not await ls.ask(write):
        raise UserError("a file could not be written")


async def _is_applied(ls: AgentdietServer, edit: types.WorkspaceEdit) -> bool:
    params = types.ApplyWorkspaceEditParams(edit=edit, label="agentdiet")
    try:
        return bool((await ls.workspace_apply_edit_async(params)).applied)
    except JsonRpcException:
        return False


def _report(ls: AgentdietServer, result: ActionResult) -> None:
    for path, uri in result.unsaved.items():
        # With the focus on moved text, the next save is the one that cannot lose it.
        ls.bring_forward(uri, takes_focus=path in result.destinations)
    written, unsaved = ", ".join(result.writes.changes), ", ".join(result.unsaved)
    said = [result.summary, written and f"Wrote {written}.", unsaved and f"Save {unsaved} too."]
    if any(said):
        kind = types.MessageType.Warning if unsaved else types.MessageType.Info
        ls.show(" ".join(filter(None, said)), kind)
