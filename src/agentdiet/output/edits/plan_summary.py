"""The summary that every editing command prints: what it does, the token totals, what is next."""

from collections.abc import Iterable, Iterator, Sequence

from agentdiet.agents.registry import AGENTS
from agentdiet.common.wording import counted, listed, shortened
from agentdiet.engine.token_usage import grade, headline
from agentdiet.generators import generation
from agentdiet.output.terminal import printable
from agentdiet.rewrite.proof import checks
from agentdiet.rewrite.proof.delivery import cuts
from agentdiet.rewrite.proof.result import Plan

NOT_WRITTEN = "Nothing was changed. Add `--write` to apply this."


def newcomers(agents: list[str]) -> str:
    titles = listed((AGENTS[agent].title for agent in agents), len(AGENTS))
    return f"This text now reaches {titles} too."


def render(
    plan: Plan,
    is_written: bool,
    done: Iterable[str],
    *details: Iterable[str],
    next_steps: Iterable[str] = (),
) -> str:
    """Each argument is the lines of one paragraph, already escaped. Empty ones are left out."""
    closing = list(next_steps)
    sources = generation.of(plan.before.store).sources
    for generator in dict.fromkeys(sources[path] for path in plan.changes if path in sources):
        when = "Now" if is_written else "After applying this,"
        closing.append(f"{when} run `{generator.command}` to update the files that agents read.")
    closing += _loose_budget(plan) if is_written else []
    if plan.changes and not is_written:
        closing.append(NOT_WRITTEN)
    parts = (done, _totals(plan), *details, losers(plan.losers()), closing)
    return "\n".join(filter(None, ("".join(f"{line}\n" for line in part) for part in parts)))


def losers(agents: Sequence[str]) -> Iterator[str]:
    if agents:
        titles = listed((AGENTS[agent].title for agent in agents), len(AGENTS))
        yield (
            f"Not in use here, and would lose text: {titles}. "
            "If someone uses one of them, name it with `--agents`."
        )


def new_warnings(plan: Plan) -> Iterator[str]:
    if found := checks.new_warnings(plan.before, plan.after):
        yield f"Afterwards, `agentdiet check` has {counted(len(found), 'new warning')}:"
    for finding in found:
        where = f"{finding.place.path}:{finding.place.line}"
        yield printable(f"  {where}: {shortened(finding.message, 160)} [{finding.rule}]")


def _loose_budget(plan: Plan) -> list[str]:
    most = plan.after.config.max_tokens
    if most is None or not plan.changes:
        return []
    before, after = headline(plan.before)[0], headline(plan.after)[0]
    if grade(after) == grade(before) or not after < before <= most:
        return []
    return [f"To keep this saving, lower `max-tokens` in the config, which is {most:,}."]


def _totals(plan: Plan) -> Iterator[str]:
    rows = [row for row in plan.totals() if row.before or row.after] if plan.changes else []
    if rows:
        yield "Tokens on every turn, before and after:"
    for row in rows:
        change = f"  {row.growth:+,}" if row.growth else ""
        grades = " to ".join(dict.fromkeys(map(grade, (row.before, row.after))))
        yield f"  {row.name:<12} {row.before:>7,} -> {row.after:>7,}{change}  (grade {grades})"
    for row in rows:
        if cuts(plan.before.loaders[row.name]):
            title = AGENTS[row.name].title
            yield f"{title} was cutting text off at its size limit, so it saves less than is moved."
