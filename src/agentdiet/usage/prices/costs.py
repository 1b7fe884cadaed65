"""What each agent's always-on text costs with each chosen model, as tables and as JSON."""

from collections.abc import Iterator, Sequence
from datetime import date
from typing import Any, NamedTuple

from agentdiet import tokens
from agentdiet.common.wording import counted, listed
from agentdiet.output.report.report_data import ExtraSection
from agentdiet.output.table import TextTable, dollars
from agentdiet.project import Project
from agentdiet.usage.prices.price_table import Model, Price
from agentdiet.usage.prices.vendor_counts import Counts, Translation

_EXACT, _ESTIMATE, _API = "exact", "o200k estimate", "API count"
_API_FLAGS = {"anthropic": "--claude-api", "google": "--gemini-api"}


class AgentCost(NamedTuple):
    tokens: int  # on each turn
    method: str
    uncached: float  # dollars for all the turns
    cached: float


Costs = dict[Model, dict[str, AgentCost]]  # by agent


def section(
    project: Project, models: Sequence[Model], turns: int, today: date, counts: Counts
) -> ExtraSection:
    def cost(model: Model, agent: str) -> AgentCost:
        count, method = counts.tokens.get((model.id, agent)), _API
        if count is None:
            count = project.total(agent)
            method = _EXACT if model.tokenizer == tokens.ENCODING else _ESTIMATE
        uncached, cached = (model.price(today).cost(count, turns, on) for on in (False, True))
        return AgentCost(count, method, uncached, cached)

    costs = {model: {a: cost(model, a) for a in project.counted_agents} for model in models}
    data = {
        "turns": turns,
        "models": [_document(model, model.price(today), costs[model]) for model in models],
        "translations": [one._asdict() for one in counts.translations],
        "problems": list(counts.problems),
    }
    rows = [row for model in models for row in _rows(model, costs[model])]
    columns = ("model", "agent", ">a turn", "counted as", ">window", ">uncached", ">cached")
    title, notes = f"Cost of {counted(turns, 'turn')}", list(_notes(costs, counts.problems))
    table = TextTable(title, "of the repository's always-on text", columns, rows, notes)
    return ExtraSection("cost", data, [table, *_in_english(counts.translations)])


def _rows(model: Model, costs: dict[str, AgentCost]) -> Iterator[tuple[str, ...]]:
    groups: dict[AgentCost, list[str]] = {}
    for agent in sorted(costs, key=lambda agent: -costs[agent].tokens):
        groups.setdefault(costs[agent], []).append(agent)
    for index, (cost, agents) in enumerate(groups.items()):
        yield (
            "" if index else model.id,
            listed(agents, 2),
            f"{'~' if cost.method == _ESTIMATE else ''}{cost.tokens:,}",
            cost.method,
            f"{cost.tokens / model.window:.1%}",
            dollars(cost.uncached),
            dollars(cost.cached),
        )


def _notes(costs: Costs, problems: Sequence[str]) -> Iterator[str]:
    yield "Cached: the first turn writes the cache, and every later turn reads it."
    if vendors := [m.vendor for m in costs for c in costs[m].values() if c.method == _ESTIMATE]:
        flags = dict.fromkeys(filter(None, map(_API_FLAGS.get, vendors)))
        hint = f" For that, add {' or '.join(flags)}." if flags and not problems else ""
        yield f"An o200k estimate is not the model's own count.{hint}"
    yield from (f"Not measured: {problem}." for problem in problems)


def _in_english(translations: Sequence[Translation]) -> Iterator[TextTable]:
    if translations:
        rows = [
            (f"{path}:{line}", f"{now:,}", f"{english:,}", f"{now / max(english, 1):.2f}")
            for path, line, _, now, english in translations
        ]
        subtitle = f"translated by {translations[0].model}; API counts"
        yield TextTable("In English", subtitle, ("", ">now", ">in English", ">ratio"), rows)


def _document(model: Model, price: Price, costs: dict[str, AgentCost]) -> dict[str, Any]:
    return {
        "id": model.id,
        "window": model.window,
        "input_price": price.input,
        "cached_price": price.cached,
        "cache_write_price": price.cache_write,
        "checked": str(model.checked),
        "agents": [
            {
                "id": agent,
                "tokens": cost.tokens,
                "method": cost.method.lower().replace(" ", "-"),
                "uncached_cost": round(cost.uncached, 6),
                "cached_cost": round(cost.cached, 6),
            }
            for agent, cost in costs.items()
        ],
    }
