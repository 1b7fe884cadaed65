from collections.abc import Iterator

from agentdiet.common import wording
from agentdiet.common.text import Span
from agentdiet.findings import Finding, Place, Related, Severity
from agentdiet.generators import generation
from agentdiet.generators.generation import Generated
from agentdiet.generators.output import TargetStatus
from agentdiet.project import Project
from agentdiet.rules.rule import Example, Rule

_SOURCE = ".ruler/AGENTS.md"
_MARK = f"\n\n<!-- Source: {_SOURCE} -->\n\n"
_RULES = "Store every time in UTC.\n"
_ONLY_CLAUDE = {".ruler/ruler.toml": 'default_agents = ["claude"]\n', _SOURCE: _RULES}
MAX_RELATED = 20


def outdated(project: Project) -> Iterator[Finding]:
    groups: dict[tuple[str, str], list[Generated]] = {}
    for file in _visible(project):
        output = file.output
        if output.target is TargetStatus.REMOVED:
            continue
        if output.drift.missing:
            groups.setdefault((output.drift.missing[0].path, "behind"), []).append(file)
        elif output.drift.extra:
            first = output.existing and output.existing.content[slice(*output.drift.extra[0])]
            groups.setdefault((first or "", "extra"), []).append(file)
        elif _is_absent(project, file):
            groups.setdefault((output.sources[0], "absent"), []).append(file)
    for (_, kind), files in groups.items():
        yield _absent(project, files) if kind == "absent" else _differing(project, files)


def _visible(project: Project) -> list[Generated]:
    files = generation.of(project.store).files
    return [files[path] for path in sorted(files) if not project.is_ignored(path)]


def _is_absent(project: Project, file: Generated) -> bool:
    """Whether the outputs beside it are committed, and it is not."""
    output, snapshot = file.output, project.snapshot
    is_expected = not output.existing and output.group and not snapshot.is_ignored(output.path)
    return bool(is_expected and snapshot.is_folder(output.group))


def _absent(project: Project, files: list[Generated]) -> Finding:
    generator, source = files[0].generator, files[0].output.sources[0]
    names = wording.listed((file.output.path for file in files), 3)
    return Finding(
        project.store[source].place(),
        f"{generator.title} has not written this file to {names}, so agents do not get it.",
        f"Run `{generator.command}`, and commit the result.",
        "absent",
        size=len(files),
    )


def _differing(project: Project, files: list[Generated]) -> Finding:
    (generator, output), drift = files[0], files[0].output.drift
    names = wording.listed((file.output.path for file in files), 3)
    has, lacks = ("have", "lack") if files[1:] else ("has", "lacks")
    advice = f"Run `{generator.command}`."
    extra = wording.counted(len(drift.extra), "line")
    if drift.missing:
        line = drift.missing[0]
        place = project.store[line.path].place(Span(line.start, line.start + len(line.text)))
        message = f"{names} {lacks} {wording.counted(len(drift.missing), 'line')} of the source"
        message += f", and {has} {extra} that the source does not." if drift.extra else "."
    else:
        place = _first_extra(files[0])
        sources = wording.listed(output.sources, 2) or "the sources"
        message = f"{names} {has} {extra} not found in {sources}."
    if len(drift.extra) > len(drift.missing):
        advice = f"Copy any edit made by hand to the source, then run `{generator.command}`."
    related = (Related(_first_extra(file), f"written by {generator.title}") for file in files)
    return Finding(
        place,
        f"What {generator.title} wrote is out of date: {message}",
        advice,
        "differs",
        related=tuple(each for each in related if each.place != place)[:MAX_RELATED],
        size=drift.size,
    )


def _first_extra(file: Generated) -> Place:
    assert file.output.existing
    return file.output.existing.place(next(iter(file.output.drift.extra), None))


def left_over(project: Project) -> Iterator[Finding]:
    groups: dict[str, list[Generated]] = {}
    for file in _visible(project):
        if file.output.target is TargetStatus.REMOVED:
            groups.setdefault(file.output.group or file.output.path, []).append(file)
    for name, files in groups.items():
        behind = [file for file in files if file.output.drift.size]
        generator, output = (behind or files)[0]
        what = f"{wording.counted(len(files), 'file')} in {name}" if files[1:] else "this file"
        yield Finding(
            Place(output.path),
            f"{generator.title} wrote {what}, but {generator.config} no longer asks for that"
            + (", and the source has changed since." if behind else ", so updates will stop."),
            f"Delete what is left, or add its agent to {generator.config}.",
            name,
            severity=Severity.WARNING if behind else Severity.INFO,
        )


OUTDATED = Rule(
    "misconfigured/outdated-output",
    Severity.WARNING,
    "A generated instruction file differs from its source.",
    """
Compares the committed files that ruler, rulesync or Laravel Boost wrote with their sources. It
reports lines that only one side has, and a source with no output where the others have one. Words,
numbers and signs are compared, but nothing that a formatter changes.
""",
    "Agents follow the old text, and the next run of the generator drops any edit made by hand.",
    Example(
        {**_ONLY_CLAUDE, "CLAUDE.md": f"{_MARK}Store every time in local time.\n"},
        corrected={"CLAUDE.md": _MARK + _RULES},
    ),
    outdated,
)
LEFT_OVER = Rule(
    "misconfigured/leftover-output",
    Severity.WARNING,
    "A generated file is left from an agent that is no longer configured.",
    """
Finds a file that ruler, rulesync or Laravel Boost wrote for an agent that its config no longer
names. It is a warning once the file differs from its source, and `info` until then.
""",
    "The generator never updates the file again, and agents go on reading it.",
    Example(
        {**_ONLY_CLAUDE, "CLAUDE.md": _MARK + _RULES, ".goosehints": f"{_MARK}{_RULES}Use tabs.\n"},
        corrected={".goosehints": None},
    ),
    left_over,
)
