"""Credits what an agent loads from a generated file to the sources that people edit."""

from collections.abc import Iterator

from agentdiet.agents.loader import Loader
from agentdiet.agents.model import Load, LoadProblem, ProblemKind, Role
from agentdiet.common.text import Span
from agentdiet.documents.store import DocumentStore
from agentdiet.findings import Edit, Fix, Severity
from agentdiet.generators.generation import Generation
from agentdiet.generators.output import Output, TextPiece


def credit(loader: Loader, generation: Generation, store: DocumentStore) -> None:
    """Turn the records of a loader that read `generation.store` into records about `store`."""
    outputs = generation.outputs
    loader.loads = [each for load in loader.loads for each in _loads(load, generation)]
    problems = (_problem(problem, generation, store) for problem in loader.problems)
    loader.problems = list(filter(None, problems))
    loader.passed_over = {p: why for p, why in loader.passed_over.items() if p not in outputs}
    loader.store, loader.snapshot = store, store.snapshot


def _loads(load: Load, generation: Generation) -> Iterator[Load]:
    if importer := generation.outputs.get(load.via):
        via, via_span = _origin(importer, load.via_span)
        load = load._replace(via=via, via_span=via_span)
    output = generation.outputs.get(load.path)
    if output is None:
        yield load
        return
    if load.role is Role.SETTINGS:
        return
    title = generation.files[load.path].generator.title
    is_translated = load.scope.key and not output.pieces[0].path
    scope = load.scope._replace(key="globs") if is_translated else load.scope
    credited = load._replace(why=f"{title} writes it to {load.name}", scope=scope)
    spans: dict[str, list[Span]] = {}
    added: dict[str, str] = {}
    waiting = ""
    for part in (part for span in load.spans for part in _parts(output, span)):
        if part.path:
            spans.setdefault(part.path, []).append(Span(part.start, part.start + len(part.text)))
            added[part.path], waiting = added.get(part.path, "") + waiting, ""
        else:
            waiting += part.text
    if not spans:
        yield credited._replace(path=output.sources[0], spans=(), added=waiting)
    for path, sent in spans.items():
        each = load if path == load.path else credited
        yield each._replace(path=path, spans=tuple(sorted(sent)), added=added[path])


def _parts(output: Output, span: Span) -> Iterator[TextPiece]:
    """The pieces of an output, cut to a span of it."""
    at = 0
    for piece in output.pieces:
        start, end = max(span.start - at, 0), min(span.end - at, len(piece.text))
        if start < end:
            yield TextPiece(piece.text[start:end], piece.path, piece.start + start)
        at += len(piece.text)


def _origin(output: Output, span: Span | None) -> tuple[str, Span | None]:
    copied = (part for part in _parts(output, span) if part.path) if span else iter(())
    if part := next(copied, None):
        return part.path, Span(part.start, part.start + len(part.text))
    keeps_most = any(piece.path == output.path for piece in output.pieces)
    return output.path if keeps_most else output.sources[0], None


def _problem(
    problem: LoadProblem, generation: Generation, store: DocumentStore
) -> LoadProblem | None:
    outputs = generation.outputs
    others = tuple(
        (_origin(outputs[path], None)[0] if path in outputs else path, note)
        for path, note in problem.others
    )
    problem = problem._replace(
        others=others, fix=_fix(problem.fix, outputs), suggestion=_fix(problem.suggestion, outputs)
    )
    output = outputs.get(problem.path)
    if output is None:
        return problem
    path, span = _origin(output, problem.span)
    if path == output.path:
        return problem._replace(span=span)
    if problem.kind is ProblemKind.HIDDEN:
        return None  # the generator writes the same text to the file that is read
    if problem.kind is ProblemKind.SETTINGS:  # only predicted: each clone may have put it right
        advice = f"The setting is in {output.path}. {problem.advice}"
        return problem._replace(path=path, span=None, advice=advice, severity=Severity.INFO)
    if problem.span and not span:  # in a header that the generator wrote from the source's own
        span = store[path].span_of(output.text[slice(*problem.span)].strip())
    advice = problem.advice
    if problem.kind in (ProblemKind.HEADER, ProblemKind.SCOPE) and not output.pieces[0].path:
        advice = f"The header of {output.path} is made from this file's. Set `globs` here."
    return problem._replace(path=path, span=span, advice=advice, generated=output.path)


def _fix(fix: Fix | None, outputs: dict[str, Output]) -> Fix | None:
    """The same fix in the sources, if each edit lies within text that is copied from one."""
    if fix is None or fix.paths.isdisjoint(outputs):
        return fix
    edits = []
    for edit in fix.edits:
        if edit.path in outputs:
            parts = list(_parts(outputs[edit.path], Span(edit.start, edit.end)))
            if len(parts) != 1 or not parts[0].path:
                return None
            start = parts[0].start
            edit = Edit(parts[0].path, start, start + edit.end - edit.start, edit.text)
        edits.append(edit)
    moved = fix._replace(edits=tuple(edits))
    return None if fix.renames or fix.new_files else moved
