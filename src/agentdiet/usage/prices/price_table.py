"""The table of models and their prices. docs/formats.md describes its format."""

import os
from collections.abc import Iterator, Sequence
from datetime import date
from typing import Any, NamedTuple

from agentdiet.common import wording
from agentdiet.common.errors import BadFile, UserError
from agentdiet.documents.data import Malformed, parse_json, table
from agentdiet.documents.document import Document
from agentdiet.output.table import TextTable, rate
from agentdiet.repository import disk

BUNDLED = os.path.join(os.path.dirname(__file__), "prices.json")
VERSION = 1
FRESH_DAYS = 90
_MODEL_KEYS = ("id", "vendor", "window", "tokenizer", "prices", "source", "checked", "deprecated")
_PRICE_KEYS = ("from", "input", "cached", "cache_write")


class Price(NamedTuple):
    """Dollars for a million tokens."""

    input: float
    cached: float
    cache_write: float
    since: date = date.min

    def cost(self, tokens: int, turns: int, cached: bool) -> float:
        """With a cache, the first turn writes it and every later turn reads it."""
        rate = self.cache_write + self.cached * (turns - 1) if cached else self.input * turns
        return tokens * rate / 1e6


class Model(NamedTuple):
    id: str
    vendor: str
    window: int
    prices: tuple[Price, ...]  # oldest first
    source: str
    checked: date
    tokenizer: str = ""
    deprecated: date | None = None

    def price(self, today: date) -> Price:
        return next((p for p in reversed(self.prices) if p.since <= today), self.prices[0])

    def warnings(self, today: date) -> Iterator[str]:
        if (age := (today - self.checked).days) > FRESH_DAYS:
            yield (
                f"the price of {self.id} was checked {age:,} days ago, on {self.checked}; "
                "update agentdiet, or give your own table with --prices"
            )
        if self.deprecated and self.deprecated <= today:
            yield f"{self.id} has been deprecated since {self.deprecated}"


def normalised(name: str) -> str:
    """Ids are the same with dots or hyphens, and in either case."""
    return name.lower().replace(".", "-")


def choose(
    models: Sequence[Model], names: Sequence[str], vendors: Sequence[str] = ()
) -> list[Model]:
    """The named models, and the first model of each vendor that has none among them."""
    by_id = {normalised(model.id): model for model in models}
    for name in names:
        if normalised(name) not in by_id:
            message = wording.unknown("model", name, (model.id for model in models))
            raise UserError(f"{message} (`agentdiet models` lists them)")
    chosen = [by_id[normalised(name)] for name in names]
    for vendor in vendors:
        first = next((model for model in (*chosen, *models) if model.vendor == vendor), None)
        if first is None:
            raise UserError(f'the --prices table has no model with "vendor": "{vendor}"')
        chosen.append(first)
    return list(dict.fromkeys(chosen))


def load(path: str | None) -> list[Model]:
    return parse(disk.named_by_user(path or BUNDLED))


def parse(document: Document) -> list[Model]:
    try:
        top = table(parse_json(document.content))
    except Malformed as error:
        raise BadFile(document.path, document.text.position(error.offset)[0], error.cause) from None
    if top.get("version") != VERSION:
        raise BadFile(document.path, 1, f'a price table needs "version": {VERSION}')
    if not isinstance(top.get("models"), list) or not top["models"]:
        raise BadFile(document.path, 1, '"models" must be a list of one or more models')
    models: dict[str, Model] = {}
    for number, entry in enumerate(map(table, top["models"]), 1):
        try:
            model = _model(entry)
            if models.setdefault(normalised(model.id), model) is not model:
                raise ValueError("it is listed twice")
        except ValueError as error:
            line = document.place(document.span_of(f'"{entry.get("id")}"')).line
            cause = f"model {entry.get('id') or number}: {error}"
            raise BadFile(document.path, line, cause) from None
    return list(models.values())


def _model(entry: dict[str, Any]) -> Model:
    _reject_unknown_keys(entry, _MODEL_KEYS)
    name, window, prices = _text(entry, "id"), entry.get("window"), entry.get("prices")
    if type(window) is not int or not 0 < window < 10**12:
        raise ValueError('"window" must be a whole number above zero')
    if not isinstance(prices, list) or not prices:
        raise ValueError('"prices" must be a list of one or more prices')
    return Model(
        name,
        _text(entry, "vendor"),
        window,
        tuple(sorted((_price(table(price)) for price in prices), key=lambda price: price.since)),
        _text(entry, "source"),
        _date(entry, "checked"),
        _text(entry, "tokenizer") if "tokenizer" in entry else "",
        _date(entry, "deprecated") if "deprecated" in entry else None,
    )


def _price(entry: dict[str, Any]) -> Price:
    _reject_unknown_keys(entry, _PRICE_KEYS)
    full = _amount(entry, "input")
    cached, write = (_amount(entry, k) if k in entry else full for k in ("cached", "cache_write"))
    return Price(full, cached, write, _date(entry, "from") if "from" in entry else date.min)


def _reject_unknown_keys(entry: dict[str, Any], keys: tuple[str, ...]) -> None:
    for key in entry:
        if key not in keys:
            raise ValueError(wording.unknown("key", key, keys))


def _text(entry: dict[str, Any], key: str) -> str:
    value = entry.get(key)
    if not isinstance(value, str) or not value:
        raise ValueError(f'"{key}" must be text')
    return value


def _amount(entry: dict[str, Any], key: str) -> float:
    value = entry.get(key)
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value < 1e9:
        raise ValueError(f'"{key}" must be the dollars for a million tokens')
    return float(value)


def _date(entry: dict[str, Any], key: str) -> date:
    try:
        return date.fromisoformat(_text(entry, key))
    except ValueError:
        raise ValueError(f'"{key}" must be a date, written as YYYY-MM-DD') from None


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
