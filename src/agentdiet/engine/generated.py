"""Findings about generated text: each is reported once, and says how to generate it again."""

from collections.abc import Iterable, Iterator

from agentdiet.findings import Finding, Related, Severity
from agentdiet.generators import generation
from agentdiet.generators.generation import Generation
from agentdiet.project import Project

# These are about an output as a whole, or about its difference from the source.
_ABOUT_OUTPUTS = (
    "budget",
    "size-limit",
    "duplicate/across-files",
    "misconfigured/leftover-output",
    "misconfigured/outdated-output",
)
MAX_COPIES_SHOWN = 4


def reported_once(project: Project, rule: str, findings: Iterable[Finding]) -> Iterator[Finding]:
    made = generation.of(project.store)
    first_outputs: dict[tuple[str, str], str] = {}
    copies: dict[str, list[Related]] = {}
    kept = []
    for finding in findings:
        path = finding.place.path
        if rule == "duplicate/across-files" and _is_harmless_copy(made, finding):
            continue
        if path in made.files and not rule.startswith(_ABOUT_OUTPUTS):
            text = project.store[path].text
            line = text.line_span(finding.place.line)
            output = made.files[path].output
            is_unsafe_addition = (
                rule.startswith("unsafe") and text.line(finding.place.line) not in output.text
            )
            if path in made.outputs and not (output.keeps(line.start) or is_unsafe_addition):
                copy = Related(finding.place, "the generated file has it here")
                copies.setdefault(finding.subject, []).append(copy)
                continue  # it is reported in the source, or goes at the generator's next run
            key = finding.subject, text.content[line.start : line.end]
            if first_outputs.setdefault(key, path) != path:
                continue
        kept.append(finding)
    return (_at_source(made, finding, copies) for finding in kept)


def _is_harmless_copy(made: Generation, finding: Finding) -> bool:
    """No agent pays twice, and the generator keeps the copies alike."""
    files = {finding.place.path, *(other.place.path for other in finding.related)}
    return finding.severity is Severity.INFO and files <= made.outputs.keys()


def _at_source(made: Generation, finding: Finding, copies: dict[str, list[Related]]) -> Finding:
    generator = made.sources.get(finding.place.path)
    if generator is None or generator.command in finding.advice:
        return finding
    return finding._replace(
        advice=f"{finding.advice} Then run `{generator.command}`.",
        related=(*finding.related, *copies.get(finding.subject, ())[:MAX_COPIES_SHOWN]),
    )
