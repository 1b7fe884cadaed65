"""Code actions. Listing them is cheap; an action is proven when someone asks for it."""

import enum
from collections.abc import Iterator
from typing import NamedTuple

from lsprotocol import types

from agentdiet.agents.registry import agent_titles
from agentdiet.common import paths, wording
from agentdiet.common.errors import Unreadable, UserError
from agentdiet.common.text import Span
from agentdiet.documents.document import Document
from agentdiet.findings import Finding, Fix
from agentdiet.lsp import diagnostics, edits, moves, remedies, saving, suppressions
from agentdiet.lsp.root import Analysis
from agentdiet.lsp.view import View
from agentdiet.output.edits import plan_summary
from agentdiet.output.findings import suppression
from agentdiet.output.terminal import printable
from agentdiet.rewrite.fix import planner
from agentdiet.rewrite.proof.result import Plan

COMMAND = "agentdiet.apply"
QUICK_FIX = types.CodeActionKind.QuickFix.value
MOVE = "refactor.move"
FIX_ALL = f"{types.CodeActionKind.SourceFixAll.value}.agentdiet"
MAX_REASON = 70  # characters in a menu


class ActionKind(enum.StrEnum):
    FIX = "fix"
    FIX_FILE = "fix-file"
    FIX_REPOSITORY = "fix-repository"
    MOVE = "move"
    SUGGESTION = "suggestion"
    UNLOCK = "name-agents-and-fix"
    COMMENT = "suppress-by-comment"
    CONFIG = "suppress-in-config"


class ActionRequest(NamedTuple):
    """What an action carries to the editor and back."""

    job: ActionKind
    uri: str
    version: int | None = None  # of the buffer in which it was offered
    fingerprint: str = ""
    line: int = 0  # of the heading that a move starts from
    title: str = ""  # of that move


class EditTransport(enum.Enum):
    """How an action's edit reaches the editor."""

    INLINE = enum.auto()
    RESOLVE = enum.auto()
    COMMAND = enum.auto()  # for editors that compare versions only in edits that the server pushes


class Abilities(NamedTuple):
    """What the editor can do with an action."""

    delivery: EditTransport = EditTransport.INLINE
    takes_versions: bool = False
    operations: frozenset[str] = frozenset()  # of "create", "rename" and "delete"
    saves_files: bool = False  # it saves, or shows, the other files that an edit changes


class ActionResult(NamedTuple):
    """A proven action, ready to be carried out."""

    edit: types.WorkspaceEdit | None
    writes: saving.Writes
    unsaved: dict[str, str]  # the URI of each other buffer that the user will have to save
    destinations: frozenset[str]  # the files that text moves to
    summary: str

    @property
    def whole_edit(self) -> types.WorkspaceEdit | None:
        """The edit, unless the server has more to do than hand it over."""
        return None if self.writes.changes or self.unsaved else self.edit


def is_asked(params: types.CodeActionParams) -> bool:
    """An editor also asks by itself at every move of the cursor, to show a light bulb."""
    return params.context.trigger_kind != types.CodeActionTriggerKind.Automatic


def listed(
    view: View, document: Document, params: types.CodeActionParams, abilities: Abilities
) -> list[types.CodeAction]:
    wanted = [getattr(kind, "value", kind) for kind in params.context.only or ()]
    actions: list[types.CodeAction] = []
    for action, request, is_local in _offers(view, document, params):
        if wanted and not any(f"{action.kind}.".startswith(f"{kind}.") for kind in wanted):
            continue
        # Only a command lets the server see to the other files once the action is chosen.
        delivery = abilities.delivery if is_local else EditTransport.COMMAND
        is_inline = delivery is EditTransport.INLINE
        is_for_saving = request.job is ActionKind.FIX_FILE and bool(
            wanted
        )  # and must fail in silence
        if is_for_saving or (is_asked(params) and (is_inline or request.job is ActionKind.FIX)):
            try:
                edit = prepare(view, request, abilities).whole_edit
            except saving.Unsaved:
                if is_for_saving:
                    continue
                edit = None  # still offered, so that choosing it brings that file forward
            except UserError as error:
                if request.job is ActionKind.FIX:
                    actions += _in_place_of(view, action, request, str(error))
                continue
            action.edit = edit if is_inline else None
        if delivery is EditTransport.RESOLVE:
            action.data = request._asdict()
        elif action.edit is None:
            action.command = _command(action.title, request)
        actions.append(action)
    return actions


def _command(title: str, request: ActionRequest) -> types.Command:
    return types.Command(title=title, command=COMMAND, arguments=[request._asdict()])


def _in_place_of(
    view: View, fix: types.CodeAction, request: ActionRequest, reason: str
) -> Iterator[types.CodeAction]:
    """Editors hide a disabled action, so a refusal is one that shows the whole reason when run.

    It comes first, where it is preselected, because it changes nothing.
    """
    finding = _finding(view, request)
    gist = reason.partition(". ")[0]
    if ' lose "' in gist:  # a menu has no room for the quotation
        gist = gist.partition(' "')[0] + " text"
    titles = {request: f"Cannot fix: {wording.shortened(gist, MAX_REASON)} (show why)"}
    if found := remedies.unlocked(view.project, finding):
        config = paths.name(suppression.config_path(view.project))
        title = f"Fix it for {agent_titles(found.agents)} only, and set `agents` in {config}"
        titles[request._replace(job=ActionKind.UNLOCK)] = title
    for each, title in titles.items():
        command = _command(printable(title), each)
        yield types.CodeAction(command.title, QUICK_FIX, fix.diagnostics, command=command)


class _Offer(NamedTuple):
    action: types.CodeAction
    request: ActionRequest
    is_local: bool  # it changes no other file


def _offers(view: View, document: Document, params: types.CodeActionParams) -> Iterator[_Offer]:
    project, uri = view.project, params.text_document.uri
    version = view.root.buffers[uri].version
    span = Span(*(view.offset(document, end) for end in (params.range.start, params.range.end)))
    here = view.findings_at(document, span, anywhere=True)
    if not here and params.context.diagnostics:  # some editors send all those on the cursor's line
        here = view.findings_at(document, document.text.line_at(span.start))

    def offer(finding: Finding, job: ActionKind, title: str, is_local: bool) -> _Offer:
        action = types.CodeAction(
            title=printable(title),
            kind=QUICK_FIX,
            diagnostics=[diagnostics.diagnostic(view, finding)],
            is_preferred=bool(job is ActionKind.FIX and finding.fix and not finding.fix.command),
        )
        return _Offer(action, ActionRequest(job, uri, version, finding.fingerprint), is_local)

    for finding in here:
        if finding.fix:
            yield offer(
                finding, ActionKind.FIX, finding.fix.title, _is_local(finding.fix, document.path)
            )
        if (edit := finding.suggestion) and not (finding.fix and finding.fix.edits == edit.edits):
            yield offer(finding, ActionKind.SUGGESTION, edit.title, _is_local(edit, document.path))
    for finding in filter(suppressions.is_possible, here):
        config = paths.name(suppression.config_path(project))
        yield offer(finding, ActionKind.CONFIG, f"Suppress this {finding.rule} in {config}", False)
        if suppressions.by_comment(project, finding):
            yield offer(
                finding, ActionKind.COMMENT, f"Suppress this {finding.rule} with a comment", True
            )
    line = document.text.position(span.start)[0]
    fixes = [] if params.context.only else [finding.fix for finding in here if finding.fix]
    for title, move in moves.at_line(project, document, line).items():
        if any(fix.move == move for fix in fixes):
            continue
        request = ActionRequest(ActionKind.MOVE, uri, version, line=line, title=title)
        yield _Offer(types.CodeAction(title=printable(title), kind=MOVE), request, False)
    if _within_file(view, document.path):
        action = types.CodeAction(title="Fix all agentdiet findings in this file", kind=FIX_ALL)
        yield _Offer(action, ActionRequest(ActionKind.FIX_FILE, uri), True)


def prepare(view: View, request: ActionRequest, abilities: Abilities) -> ActionResult:
    """Raises `UserError`, with a clause that says why, if the action cannot be proven."""
    buffer = view.root.buffers.get(request.uri)
    if request.version is not None and (buffer is None or buffer.version != request.version):
        raise UserError("the text has changed since this was offered")
    current = buffer.path if buffer else ""
    proven = view.analysis.cached(_proven)
    if request not in proven:
        try:
            proven[request] = _prove(view, request, current)
        except Unreadable as error:
            raise UserError(f"a file {error}") from None
    changes, renames, summary, destinations = proven[request]
    for path in changes:
        if cause := view.root.obstacle(path):
            raise UserError(f"{path} {cause}")
    saving.check(view, current, changes, destinations)
    writes = saving.of_closed_files(view, {} if abilities.saves_files else changes, renames)
    rest = {
        path: data
        for path, data in changes.items()
        if path not in writes.changes and path not in map(renames.get, writes.changes)
    }
    steps = edits.of_changes(view, rest, renames)
    edited = {s.text_document.uri for s in steps if isinstance(s, types.TextDocumentEdit)}
    unsaved = {
        renames.get(b.path, b.path): view.root.uri(renames.get(b.path, b.path))
        for b in view.root.buffers.values()
        if b.uri in edited and b.path != current and not abilities.saves_files
    }
    edit = workspace_edit(steps, abilities) if steps else None
    return ActionResult(edit, writes, unsaved, destinations, summary)


def workspace_edit(changes: list[edits.Change], abilities: Abilities) -> types.WorkspaceEdit:
    for change in changes:
        if not (isinstance(change, types.TextDocumentEdit) or change.kind in abilities.operations):
            raise UserError(f"this editor cannot {change.kind} files; run `agentdiet fix`")
    if abilities.takes_versions or abilities.operations:
        return types.WorkspaceEdit(document_changes=changes)
    return types.WorkspaceEdit(
        changes={
            change.text_document.uri: [e for e in change.edits if isinstance(e, types.TextEdit)]
            for change in changes
            if isinstance(change, types.TextDocumentEdit)
        }
    )


class _Proven(NamedTuple):
    changes: dict[str, bytes | None]
    renames: dict[str, str]
    summary: str = ""  # what to tell the user once it is applied
    destinations: frozenset[str] = frozenset()


def _proven(analysis: Analysis) -> dict[ActionRequest, _Proven]:
    return {}


def _prove(view: View, request: ActionRequest, path: str) -> _Proven:
    project = view.project
    obstacle = view.root.obstacle
    if request.job is ActionKind.FIX_REPOSITORY:
        return _planned(planner.plan_all(project, obstacle=obstacle), is_counted=True)
    if request.job is ActionKind.FIX_FILE:
        return _planned(planner.plan(project, _within_file(view, path), obstacle=obstacle))
    if request.job is ActionKind.MOVE:
        move = moves.at_line(project, project.store[path], request.line).get(request.title)
        if move is None:
            raise UserError("the heading is gone")
        return _planned(planner.move(project, move, obstacle))
    finding = _finding(view, request)
    if request.job is ActionKind.SUGGESTION:
        return _Proven(*remedies.suggested(view, finding))
    if request.job is ActionKind.UNLOCK:
        return _Proven(*remedies.with_agents_named(project, finding))
    if request.job is ActionKind.FIX:
        agents = project.counted_agents if finding.fix and finding.fix.command else ()
        plan = planner.alone(project, finding, agents=agents)
        if plan.skipped:
            raise UserError(remedies.refusal(project, finding, plan.skipped[0].reason))
        return _planned(plan)
    write = suppressions.by_comment if request.job is ActionKind.COMMENT else suppressions.in_config
    changes = write(project, finding)
    suppressions.verify(project, view.root.settings, finding, changes)
    return _Proven({**changes}, {})


def _finding(view: View, request: ActionRequest) -> Finding:
    for finding in view.analysis.findings:
        if finding.fingerprint == request.fingerprint:
            return finding
    raise UserError("the finding is gone")


def _planned(plan: Plan, is_counted: bool = False) -> _Proven:
    if not plan.applied:
        raise UserError(plan.skipped[0].reason if plan.skipped else "there is nothing to fix")
    left = f" and left {len(plan.skipped):,} that could not be proven" if plan.skipped else ""
    count = f"Fixed {wording.counted(len(plan.applied), 'finding')}{left}." if is_counted else ""
    caveats = dict.fromkeys(finding.fix.caveat for finding in plan.applied if finding.fix)
    summary = " ".join(filter(None, [count, *caveats, *plan_summary.losers(plan.losers())]))
    destinations = frozenset(
        p for finding in plan.applied if finding.fix for p in finding.fix.moves_to
    )
    return _Proven(plan.changes, plan.renames, summary, destinations)


def _within_file(view: View, path: str) -> list[Finding]:
    """Those whose fix touches no other file, since "fix all" may run at every save."""
    here = (found for found in view.analysis.findings if found.place.path == path)
    return [found for found in here if found.fix and _is_local(found.fix, path)]


def _is_local(proposal: Fix, path: str) -> bool:
    if proposal.renames or proposal.new_files or proposal.command:
        return False
    return all(edit.path == path for edit in proposal.edits)
