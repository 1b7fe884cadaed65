"""Code actions. Listing them is cheap; an action is proven when someone asks for it."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from lsprotocol import types

from agentdiet.agents.registry import agent_titles
from agentdiet.common import paths, wording
from agentdiet.common.errors import UserError
from agentdiet.common.text import Span
from agentdiet.documents.document import Document
from agentdiet.findings import Finding
from agentdiet.lsp import diagnostics, moves, remedies, saving, suppressions
from agentdiet.lsp.edits import Abilities, EditTransport
from agentdiet.lsp.remedies import ActionKind, ActionRequest
from agentdiet.lsp.view import View
from agentdiet.output.findings import suppression
from agentdiet.output.terminal import printable
from agentdiet.project import Project

COMMAND = "agentdiet.apply"
QUICK_FIX = types.CodeActionKind.QuickFix.value
MOVE = "refactor.move"
FIX_ALL = f"{types.CodeActionKind.SourceFixAll.value}.agentdiet"
MAX_REASON = 70  # characters in a menu


class _Offer(NamedTuple):
    action: types.CodeAction
    request: ActionRequest
    is_local: bool  # it changes no other file


def is_asked(params: types.CodeActionParams) -> bool:
    """An editor also asks by itself at every move of the cursor, to show a light bulb."""
    return params.context.trigger_kind != types.CodeActionTriggerKind.Automatic


def listed(
    view: View, document: Document, params: types.CodeActionParams, abilities: Abilities
) -> list[types.CodeAction]:
    wanted = tuple(f"{getattr(kind, 'value', kind)}." for kind in params.context.only or ())
    return [
        action
        for offer in _offers(view, document, params)
        if not wanted or f"{offer.action.kind}.".startswith(wanted)
        for action in _delivered(view, offer, params, abilities)
    ]


def _delivered(
    view: View, offer: _Offer, params: types.CodeActionParams, abilities: Abilities
) -> Iterable[types.CodeAction]:
    """The action in the form that the editor takes, or what stands in its place."""
    action, request, is_local = offer
    # Only a command lets the server see to the other files once the action is chosen.
    delivery = abilities.delivery if is_local else EditTransport.COMMAND
    is_inline, is_fix = delivery is EditTransport.INLINE, request.job is ActionKind.FIX
    is_for_saving = request.job is ActionKind.FIX_FILE and params.context.only
    if is_for_saving or (is_asked(params) and (is_inline or is_fix)):
        try:
            edit = saving.prepare(view, request, abilities).whole_edit
            action.edit = edit if is_inline else None
        except UserError as error:
            # One that waits for a save is still offered: choosing it brings that file forward.
            if is_for_saving or not isinstance(error, saving.Unsaved):
                return _in_place_of(view, action, request, str(error)) if is_fix else ()
    if delivery is EditTransport.RESOLVE:
        action.data = request._asdict()
    elif action.edit is None:
        action.command = command(action.title, request)
    return [action]


def command(title: str, request: ActionRequest) -> types.Command:
    return types.Command(title=title, command=COMMAND, arguments=[request._asdict()])


def _in_place_of(
    view: View, fix: types.CodeAction, request: ActionRequest, reason: str
) -> Iterator[types.CodeAction]:
    """Editors hide a disabled action, so a refusal is one that shows the whole reason when run.

    It comes first, where it is preselected, because it changes nothing.
    """
    finding = remedies.finding_of(view, request)
    gist = reason.partition(". ")[0]
    if ' lose "' in gist:  # a menu has no room for the quotation
        gist = gist.partition(' "')[0] + " text"
    titles = {request: f"Cannot fix: {wording.shortened(gist, MAX_REASON)} (show why)"}
    if found := remedies.unlocked(view.project, finding):
        config = paths.name(suppression.config_path(view.project))
        title = f"Fix it for {agent_titles(found.agents)} only, and set `agents` in {config}"
        titles[request._replace(job=ActionKind.UNLOCK)] = title
    for each, title in titles.items():
        run = command(printable(title), each)
        yield types.CodeAction(run.title, QUICK_FIX, fix.diagnostics, command=run)


def _offers(view: View, document: Document, params: types.CodeActionParams) -> Iterator[_Offer]:
    uri = params.text_document.uri
    version = view.root.buffers[uri].version
    span = Span(view.offset(document, params.range.start), view.offset(document, params.range.end))
    here = view.findings_at(document, span, anywhere=True)
    if not here and params.context.diagnostics:  # some editors send all those on the cursor's line
        here = view.findings_at(document, document.text.line_at(span.start))
    for finding, job, title, is_local in _quick_fixes(view.project, document.path, here):
        is_preferred = job is ActionKind.FIX and finding.fix and not finding.fix.command
        shown = [diagnostics.diagnostic(view, finding)]
        action = types.CodeAction(printable(title), QUICK_FIX, shown, bool(is_preferred))
        yield _Offer(action, ActionRequest(job, uri, version, finding.fingerprint), is_local)
    line = document.text.position(span.start)[0]
    offered = [finding.fix.move for finding in here if finding.fix]
    for title, move in moves.at_line(view.project, document, line).items():
        if params.context.only or move not in offered:
            request = ActionRequest(ActionKind.MOVE, uri, version, line=line, title=title)
            yield _Offer(types.CodeAction(printable(title), MOVE), request, False)
    if remedies.fixable_in(view, document.path):
        action = types.CodeAction("Fix all agentdiet findings in this file", FIX_ALL)
        yield _Offer(action, ActionRequest(ActionKind.FIX_FILE, uri), True)


def _quick_fixes(
    project: Project, path: str, findings: list[Finding]
) -> Iterator[tuple[Finding, ActionKind, str, bool]]:
    """Each with its title, and whether it changes no other file."""
    for finding in findings:
        if fix := finding.fix:
            yield finding, ActionKind.FIX, fix.title, remedies.is_local(fix, path)
        if (edit := finding.suggestion) and not (fix and fix.edits == edit.edits):
            yield finding, ActionKind.SUGGESTION, edit.title, remedies.is_local(edit, path)
    config = paths.name(suppression.config_path(project))
    for finding in filter(suppressions.is_possible, findings):
        yield finding, ActionKind.CONFIG, f"Suppress this {finding.rule} in {config}", False
        if suppressions.by_comment(project, finding):
            yield finding, ActionKind.COMMENT, f"Suppress this {finding.rule} with a comment", True
