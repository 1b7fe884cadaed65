"""What `unify` does to each file and each agent, and where the files disagree."""

import textwrap
from collections.abc import Iterator
from itertools import zip_longest

from agentdiet import config
from agentdiet.agents import probes
from agentdiet.agents.model import Load
from agentdiet.agents.registry import AGENTS
from agentdiet.common.groups import group_by
from agentdiet.common.wording import counted, listed, shortened
from agentdiet.documents import passages
from agentdiet.output.edits import plan_summary
from agentdiet.output.terminal import no_command, printable, width
from agentdiet.rewrite.proof.result import Plan
from agentdiet.rewrite.unify.drafting import Remainder
from agentdiet.rewrite.unify.planning import Unification
from agentdiet.rules.duplicate.root_files import SHARED

MAX_LINES_OF_A_DISAGREEMENT = 6


def render(result: Unification, is_written: bool, columns: int = 100) -> str:
    if not result.plan.changes:
        stays = [line for left in result.remainders for line in _file(result, left) if left.reasons]
        return "".join(f"{line}\n" for line in ["There is nothing to merge.", *stays])
    return plan_summary.render(
        result.plan,
        is_written,
        _files(result, is_written),
        _disagreements(result, columns),
        plan_summary.new_warnings(result.plan),
        _leftovers(result),
        next_steps=_caveats(result.plan),
    )


def _files(result: Unification, is_written: bool) -> Iterator[str]:
    made = "Made" if is_written else "Would make"
    yield f"{made} {SHARED} the file that every agent in use loads:"
    for left in result.remainders:
        yield from _file(result, left)
    mentioned = {
        result.plan.after.store[SHARED].path,
        *(left.root.name for left in result.remainders),
    }
    for path in result.plan.changes:
        if path in (config.FILE, config.PYPROJECT):
            yield f"  {path}: names the agents in use, since a file that showed one is deleted."
        elif path not in mentioned:
            yield f"  {printable(path)}: now leads to {SHARED}."


def _file(result: Unification, left: Remainder) -> Iterator[str]:
    name, plan = left.root.name, result.plan
    done = [f"{counted(left.merged, 'passage')} merged"] * bool(left.merged)
    done += [f"{left.repeated:,} already in {SHARED}"] * bool(left.repeated)
    if name not in plan.changes:
        done.append("unchanged")
    elif plan.changes[name] is None:
        done.append(f"deleted, since {AGENTS[left.root.agent].title} reads {SHARED} itself")
    elif any(load.via == name for load in plan.after.readers[plan.after.store[SHARED].path]):
        done.append(f"imports {SHARED}")
    yield f"  {name}: {'; '.join(done)}."
    for title in left.dropped_titles if name in plan.changes else ():
        yield printable(f'    Its title "{title}" is dropped, since it only says whose file it is.')
    if left.retitled:
        yield (
            f"    {SHARED} had {counted(left.retitled, 'passage')} of these under another title, "
            "which may limit them, so it gets both. To have them once, give both files one title."
        )
    for why, count in left.reasons.items():
        yield f"    {counted(count, 'passage')} {'stays' if count == 1 else 'stay'}: {why}."


def _disagreements(result: Unification, columns: int) -> Iterator[str]:
    if not result.disagreements:
        return
    yield (
        f"The files differ in {counted(len(result.disagreements), 'place')}. "
        f"{SHARED} has both versions; keep the one that is right:"
    )
    shared, half = result.plan.after.store[SHARED], (columns - 7) // 2
    starts = {passage.text: passage.span.start for passage in passages.of(shared)}
    for paths, lines, text in result.disagreements:
        line = shared.text.position(starts.get(text, 0))[0]
        yield f"  {SHARED}:{line}"
        rows = [(f"From {paths[0]}:", f"From {paths[1]}:"), *lines[:MAX_LINES_OF_A_DISAGREEMENT]]
        for row in rows:
            for left, right in zip_longest(*(_wrapped(cell, half) for cell in row), fillvalue=""):
                yield no_command(f"    {left}{' ' * (half - width(left))} | {right}".rstrip())
        if more := lines[MAX_LINES_OF_A_DISAGREEMENT:]:
            yield f"    And {counted(len(more), 'more line')}."


def _wrapped(text: str, columns: int) -> list[str]:
    shown = printable(shortened(text, 600))
    return textwrap.wrap(shown, columns // 2 if width(shown) > len(shown) * 1.1 else columns)


def _caveats(plan: Plan) -> Iterator[str]:
    in_use = plan.before.in_use
    # Copilot CLI has no marker files of its own, so Copilot's speak for it.
    agents = dict.fromkeys([*in_use, "copilot-cli"] if "copilot" in in_use else in_use)
    by_agent = group_by(plan.after.readers[plan.after.store[SHARED].path], lambda load: load.agent)
    return filter(None, (_caveat(plan, by_agent[agent]) for agent in agents if agent in by_agent))


def _caveat(plan: Plan, loads: list[Load]) -> str:
    """On the way in which one agent gets AGENTS.md."""
    first, title = loads[0], AGENTS[loads[0].agent].title
    if loads[1:]:
        importers = printable(listed(load.via for load in loads if load.via))
        return f"{title} is sent {SHARED} twice, because it also follows the import in {importers}."
    if first.via in plan.changes and first.agent in plan.before.in_use:
        return probes.import_caveat(first.agent, first.via)
    if first.agent == "claude-code" and not first.via and first.name == SHARED:
        return (
            f"As before, {title} reads the files named {SHARED} only while there is no "
            "CLAUDE.md or CLAUDE.local.md here or above. To be sure of them, put a CLAUDE.md "
            f"with the line `@{SHARED}` beside each."
        )
    return ""


def _leftovers(result: Unification) -> Iterator[str]:
    """Lines of AGENTS.md that send the reader to a file whose text is now there."""
    shared = result.plan.after.store[SHARED]
    for left in result.remainders:
        at = shared.content.find(left.root.name)
        if left.merged and at >= 0:
            yield (
                f"{SHARED}:{shared.text.position(at)[0]} still names {left.root.name}, "
                f"whose text is now in {SHARED}. Check whether that line is needed."
            )
