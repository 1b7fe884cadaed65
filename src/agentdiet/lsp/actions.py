"""Code actions. Listing them is cheap; an action is proven when someone asks for it."""

import enum
from collections.abc import Iterator
from typing import NamedTuple

from lsprotocol import types

from agentdiet import paths, wording
from agentdiet.documents.document import Document
from agentdiet.engine import fix
from agentdiet.errors import Refusal, Unreadable
from agentdiet.findings import Finding
from agentdiet.lsp import diagnostics, edits, suppressions
from agentdiet.lsp.root import Analysis
from agentdiet.lsp.view import View
from agentdiet.report import suppression
from agentdiet.report.terminal import printable
from agentdiet.text import Span

COMMAND = "agentdiet.apply"
QUICK_FIX = types.CodeActionKind.QuickFix.value
FIX_ALL = f"{types.CodeActionKind.SourceFixAll.value}.agentdiet"


class Job(enum.StrEnum):
    FIX = "fix"
    FIX_FILE = "fix-file"
    FIX_REPOSITORY = "fix-repository"
    COMMENT = "suppress-by-comment"
    CONFIG = "suppress-in-config"


class Order(NamedTuple):
    """What an action carries to the editor and back."""

    job: Job
    uri: str
    version: int | None = None  # of the buffer in which it was offered
    fingerprint: str = ""


class Delivery(enum.Enum):
    """How an action's edit reaches the editor."""

    INLINE = enum.auto()
    RESOLVE = enum.auto()
    COMMAND = enum.auto()  # for editors that compare versions only in edits that the server pushes


class Abilities(NamedTuple):
    """What the editor can do with an action."""

    delivery: Delivery = Delivery.INLINE
    shows_disabled: bool = False
    takes_versions: bool = False
    operations: frozenset[str] = frozenset()  # of "create", "rename" and "delete"


def is_asked(params: types.CodeActionParams) -> bool:
    """An editor also asks by itself at every move of the cursor, to show a light bulb."""
    return params.context.trigger_kind != types.CodeActionTriggerKind.Automatic


def listed(
    view: View, document: Document, params: types.CodeActionParams, abilities: Abilities
) -> list[types.CodeAction]:
    wanted = [getattr(kind, "value", kind) for kind in params.context.only or ()]
    actions = []
    for action, order in _offers(view, document, params):
        if wanted and not any(f"{action.kind}.".startswith(f"{kind}.") for kind in wanted):
            continue
        is_inline = abilities.delivery is Delivery.INLINE
        is_for_saving = order.job is Job.FIX_FILE and bool(wanted)  # and must fail in silence
        if is_for_saving or (is_asked(params) and (is_inline or order.job is Job.FIX)):
            try:
                edit = edit_for(view, order, abilities)
            except Refusal as refusal:
                if abilities.shows_disabled and order.job is Job.FIX:
                    action.disabled = types.CodeActionDisabled(reason=printable(str(refusal)))
                    actions.append(action)
                continue
            action.edit = edit if is_inline else None
        if abilities.delivery is Delivery.RESOLVE:
            action.data = order._asdict()
        elif action.edit is None:
            arguments = [order._asdict()]
            action.command = types.Command(title=action.title, command=COMMAND, arguments=arguments)
        actions.append(action)
    return actions


def _offers(
    view: View, document: Document, params: types.CodeActionParams
) -> Iterator[tuple[types.CodeAction, Order]]:
    project, uri = view.project, params.text_document.uri
    version = view.root.buffers[uri].version
    span = Span(*(view.offset(document, end) for end in (params.range.start, params.range.end)))
    here = view.findings_at(document, span)
    if not here and params.context.diagnostics:  # some editors send all those on the cursor's line
        here = view.findings_at(document, document.text.line_at(span.start))

    def offer(finding: Finding, job: Job, title: str) -> tuple[types.CodeAction, Order]:
        action = types.CodeAction(
            title=printable(title),
            kind=QUICK_FIX,
            diagnostics=[diagnostics.diagnostic(view, finding)],
            is_preferred=bool(job is Job.FIX and finding.fix and not finding.fix.moves_to),
        )
        return action, Order(job, uri, version, finding.fingerprint)

    for finding in here:
        if finding.fix:
            yield offer(finding, Job.FIX, finding.fix.title)
    for finding in filter(suppressions.is_possible, here):
        config = paths.name(suppression.config_path(project))
        yield offer(finding, Job.CONFIG, f"Suppress this {finding.rule} in {config}")
        if suppressions.by_comment(project, finding):
            yield offer(finding, Job.COMMENT, f"Suppress this {finding.rule} with a comment")
    if _within_file(view, document.path):
        action = types.CodeAction(title="Fix all agentdiet findings in this file", kind=FIX_ALL)
        yield action, Order(Job.FIX_FILE, uri)


def edit_for(view: View, order: Order, abilities: Abilities) -> types.WorkspaceEdit:
    """Raises `Refusal`, with a clause that says why, if the action cannot be proven."""
    buffer = view.root.buffers.get(order.uri)
    if order.version is not None and (buffer is None or buffer.version != order.version):
        raise Refusal("the text has changed since this was offered")
    proven = view.analysis.derived(_proven)
    if order not in proven:
        try:
            proven[order] = _prove(view, order, buffer.path if buffer else "")
        except Unreadable as error:
            raise Refusal(f"a file {error}") from None
    changes, renames, _ = proven[order]
    for path in changes:
        if cause := view.root.obstacle(path):
            raise Refusal(f"{path} {cause}")
    return workspace_edit(edits.of_changes(view, changes, renames), abilities)


def summary(view: View, order: Order) -> str:
    """What to tell the user once an order that was just proven is applied, if anything."""
    return view.analysis.derived(_proven)[order].summary


def workspace_edit(changes: list[edits.Change], abilities: Abilities) -> types.WorkspaceEdit:
    for change in changes:
        if (
            not isinstance(change, types.TextDocumentEdit)
            and change.kind not in abilities.operations
        ):
            raise Refusal(f"this editor cannot {change.kind} files; run `agentdiet fix`")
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
    summary: str = ""


def _proven(analysis: Analysis) -> dict[Order, _Proven]:
    return {}


def _prove(view: View, order: Order, path: str) -> _Proven:
    project, findings = view.project, view.analysis.findings
    if order.job is Job.FIX_REPOSITORY:
        return _planned(fix.of_all(project, obstacle=view.root.obstacle), is_counted=True)
    if order.job is Job.FIX_FILE:
        return _planned(fix.plan(project, _within_file(view, path), obstacle=view.root.obstacle))
    finding = next((f for f in findings if f.fingerprint == order.fingerprint), None)
    if finding is None:
        raise Refusal("the finding is gone")
    if order.job is Job.FIX:
        return _planned(fix.alone(project, finding))
    write = suppressions.by_comment if order.job is Job.COMMENT else suppressions.in_config
    changes = write(project, finding)
    suppressions.verify(project, finding, changes)
    return _Proven({**changes}, {})


def _planned(plan: fix.Plan, is_counted: bool = False) -> _Proven:
    if not plan.applied:
        raise Refusal(plan.skipped[0].reason if plan.skipped else "there is nothing to fix")
    left = f" and left {len(plan.skipped):,} that could not be proven" if plan.skipped else ""
    count = f"Fixed {wording.counted(len(plan.applied), 'finding')}{left}." if is_counted else ""
    caveats = dict.fromkeys(finding.fix.caveat for finding in plan.applied if finding.fix)
    return _Proven(plan.changes, plan.renames, " ".join(filter(None, [count, *caveats])))


def _within_file(view: View, path: str) -> list[Finding]:
    """Those whose fix touches no other file, since "fix all" may run at every save."""
    return [
        finding
        for finding in view.analysis.findings
        if finding.place.path == path and (proposal := finding.fix)
        if not (proposal.renames or proposal.new_files or proposal.moves_to)
        and all(edit.path == path for edit in proposal.edits)
    ]
