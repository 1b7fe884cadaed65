"""The price table and the cost of turns, as tables and as JSON."""

from collections.abc import Iterator, Sequence
from datetime import date
from typing import Any

from agentdiet.common.wording import counted, listed
from agentdiet.output.report.report_data import ExtraSection
from agentdiet.output.table import TextTable, dollars, rate
from agentdiet.usage.prices.costs import AgentCost, Costs, Method, ModelCost
from agentdiet.usage.prices.price_table import Model

_API_FLAGS = {"anthropic": "--claude-api", "google": "--gemini-api"}


def models_table(models: Sequence[Model], today: date) -> TextTable:
    sources = {source: n for n, source in enumerate(dict.fromkeys(m.source for m in models), 1)}
    rows, notes = [], []
    for model in models:
        price = model.price(today)
        rates = map(rate, (price.input, price.cached))
        source = f"[{sources[model.source]}]"
        retired = f"deprecated {model.deprecated}" if model.deprecated else ""
        rows.append((model.id, f"{model.window:,}", *rates, str(model.checked), source, retired))
        notes += [
            f"From {p.since}, {model.id} costs {rate(p.input)}, or {rate(p.cached)} cached."
            for p in model.prices
            if p.since > today
        ]
    notes += [f"[{number}] {source}" for source, number in sources.items()]
    columns = ("", ">window", ">input", ">cached", "checked", "source", "")
    return TextTable("Models", "dollars for a million tokens", columns, rows, notes)


def section(costs: Costs) -> ExtraSection:
    return ExtraSection("cost", _document(costs), list(_tables(costs)))


def _tables(costs: Costs) -> Iterator[TextTable]:
    rows = [row for model in costs.models for row in _cost_rows(model)]
    notes = ["Cached: the first turn writes the cache, and every later turn reads it."]
    estimated = [
        m.model for m in costs.models if any(a.method is Method.ESTIMATE for a in m.agents)
    ]
    if estimated:
        flags = list(dict.fromkeys(filter(None, (_API_FLAGS.get(m.vendor) for m in estimated))))
        hint = f" For that, add {' or '.join(flags)}." if flags else ""
        hint *= not costs.counts.problems
        notes.append(f"An o200k estimate is not the model's own count.{hint}")
    notes += [f"Not measured: {problem}." for problem in costs.counts.problems]
    columns = ("model", "agent", ">a turn", "counted as", ">window", ">uncached", ">cached")
    title = f"Cost of {counted(costs.turns, 'turn')}"
    yield TextTable(title, "of the repository's always-on text", columns, rows, notes)
    if translations := costs.counts.translations:
        rows = [
            (f"{path}:{line}", f"{now:,}", f"{english:,}", f"{now / max(english, 1):.2f}")
            for path, line, _, now, english in translations
        ]
        subtitle = f"translated by {translations[0].model}; API counts"
        yield TextTable("In English", subtitle, ("", ">now", ">in English", ">ratio"), rows)


def _cost_rows(cost: ModelCost) -> Iterator[tuple[str, ...]]:
    groups: dict[tuple[int, Method], list[AgentCost]] = {}
    for row in sorted(cost.agents, key=lambda row: -row.tokens):
        groups.setdefault((row.tokens, row.method), []).append(row)
    for index, ((tokens, method), group) in enumerate(groups.items()):
        yield (
            "" if index else cost.model.id,
            listed((row.agent for row in group), 2),
            f"{'~' if method is Method.ESTIMATE else ''}{tokens:,}",
            method.value,
            f"{tokens / cost.model.window:.1%}",
            dollars(group[0].uncached),
            dollars(group[0].cached),
        )


def model_document(model: Model, today: date) -> dict[str, Any]:
    """In the format of the price table, without the prices that no longer apply."""
    current = model.price(today)
    optional = {"tokenizer": model.tokenizer, "deprecated": str(model.deprecated or "")}
    return {
        "id": model.id,
        "vendor": model.vendor,
        "window": model.window,
        "prices": [
            ({"from": str(price.since)} if price.since > today else {})
            | {"input": price.input, "cached": price.cached, "cache_write": price.cache_write}
            for price in model.prices
            if price.since >= current.since
        ],
        "source": model.source,
        "checked": str(model.checked),
    } | {key: value for key, value in optional.items() if value}


def _document(costs: Costs) -> dict[str, Any]:
    return {
        "turns": costs.turns,
        "models": [
            {
                "id": cost.model.id,
                "window": cost.model.window,
                "input_price": cost.price.input,
                "cached_price": cost.price.cached,
                "cache_write_price": cost.price.cache_write,
                "checked": str(cost.model.checked),
                "agents": [
                    {
                        "id": row.agent,
                        "tokens": row.tokens,
                        "method": row.method.value.lower().replace(" ", "-"),
                        "uncached_cost": round(row.uncached, 6),
                        "cached_cost": round(row.cached, 6),
                    }
                    for row in cost.agents
                ],
            }
            for cost in costs.models
        ],
        "translations": [one._asdict() for one in costs.counts.translations],
        "problems": list(costs.counts.problems),
    }
