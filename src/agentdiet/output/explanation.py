"""What `explain` says of a rule and of a file. The rule pages in docs/ are the same text."""

from collections.abc import Iterator, Mapping
from textwrap import dedent

from agentdiet.agents.model import Load, ProblemKind, Role, Tier
from agentdiet.agents.registry import AGENTS
from agentdiet.common import paths, wording
from agentdiet.output.terminal import printable
from agentdiet.project import Project
from agentdiet.rules.rule import LINK, Rule

MAX_FILES, MAX_LINES = 7, 16


def rule_page(rule: Rule, level: int = 1) -> str:
    """Markdown in four parts: what it does, why it matters, an example, and its correction."""
    example, heading = rule.example, "#" * (level + 1)
    parts = [f"{'#' * level} {rule.id}", f"{rule.summary} Up to `{rule.severity.label}`."]
    parts += [f"{heading} What it does", rule.what, f"{heading} Why it matters", rule.why]
    parts += [f"{heading} Example", _block(example.files)]
    if example.earlier:
        parts += ["In the commit before:", _block(example.earlier, absent="did not exist")]
    if example.flags:
        parts.append(f"Checked with `agentdiet check {' '.join(example.flags)}`.")
    parts += [f"{heading} Corrected", _block(example.corrected)]
    if rule.fix:
        parts.append(f"**Fix.** {rule.fix.strip()}")
    return "\n\n".join(dedent(part).strip() for part in parts) + "\n"


def _block(files: Mapping[str, str | None], absent: str = "deleted") -> str:
    lines = []
    for path, text in list(files.items())[:MAX_FILES]:
        if text is None:
            lines.append(f"==> {path} ({absent}) <==")
        elif text.startswith(LINK):
            lines.append(f"==> {path} (a symlink to {text.removeprefix(LINK)}) <==")
        else:
            lines += [f"==> {path} <==", *_excerpt(text)]
    if len(files) > MAX_FILES:
        lines.append(f"… {wording.counted(len(files) - MAX_FILES, 'more file')}")
    return "\n".join(["````text", *lines, "````"])


def _excerpt(text: str) -> Iterator[str]:
    lines = text.rstrip("\n").split("\n") if text else []
    shown = lines if len(lines) <= MAX_LINES else lines[:2]
    for line in shown:
        yield printable(line if len(line) <= 100 else f"{line[:99]}…")
    if len(shown) < len(lines):
        yield f"… {wording.counted(len(lines) - len(shown), 'more line')}"


def file_page(project: Project, path: str) -> str:
    """Who loads a file, when and through what, and who does not and why."""
    real = project.snapshot.resolve(path) or path
    lines = [path if real == path else f"{path} is a symlink to {real}"]
    if project.is_ignored(real):
        lines.append("Left out of findings and totals by .agentdietignore.")
    sections: dict[str, dict[tuple[str, ...], list[str]]] = {"Loaded by": {}, "Not loaded by": {}}
    for agent in project.loaders:
        ways = tuple(_ways(project, agent, real))
        groups = sections["Loaded by" if ways else "Not loaded by"]
        name = agent if agent in project.in_use else f"({agent})"
        groups.setdefault(ways or (_why_not(project, agent, real),), []).append(name)
    for title in filter(sections.get, sections):
        lines += ["", title, *_indented(sections[title])]
    if len(project.in_use) < len(AGENTS):
        lines += ["", "Agents in brackets are not in use here. Tokens are o200k_base counts."]
    return "\n".join(map(printable, lines)) + "\n"


def _indented(groups: dict[tuple[str, ...], list[str]]) -> Iterator[str]:
    for reasons, names in groups.items():
        yield f"  {', '.join(names)}"
        yield from (f"      {reason}" for reason in reasons)


def _ways(project: Project, agent: str, path: str) -> Iterator[str]:
    loader = project.loaders[agent]
    # What a generator writes is credited to its sources, under the output's name.
    loads = [load for load in loader.loads if path in (load.path, load.name)]
    yield from (_way(project, load, path) for load in loads)
    for problem in loader.problems if loads else ():
        if problem.path == path and problem.kind is not ProblemKind.MISSING:
            yield f"{problem.effect}: {problem.reason}"


def when(load: Load) -> str:
    scope = load.scope
    if load.tier is not Tier.SCOPED:
        return load.tier.label
    if scope.globs:
        return f"scoped, for {wording.listed(scope.globs)}"
    if scope.mode:
        return f"scoped, in {scope.mode} mode"
    return f"scoped, {'when started' if scope.needs_start else 'for work'} in {scope.folder}/"


def _way(project: Project, load: Load, path: str) -> str:
    tokens = wording.counted(project.tokens(load), "token")
    size = "" if load.role is Role.SETTINGS else f", {tokens}"
    is_linked = load.name != load.path and project.snapshot.resolve(load.name) == load.path
    link = f", through the symlink {load.name}" if is_linked else ""
    source = f" from {load.path}" if load.path != path else ""
    return f"{when(load)}{size}: {load.why}{link}{source}"


def _why_not(project: Project, agent: str, path: str) -> str:
    loader = project.loaders[agent]
    if path in loader.passed_over:
        return loader.passed_over[path]
    if problem := next((problem for problem in loader.problems if problem.path == path), None):
        return problem.reason
    folder = paths.parent(path)
    if not folder.startswith(".") and not project.store.is_searched(folder):
        return "dependencies, build output, test data and a skill's own files are not searched"
    return "it looks for no file of this name here, and nothing that it loads imports it"
