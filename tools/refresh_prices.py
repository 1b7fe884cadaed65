"""Refresh the price table from LiteLLM's: python -m tools.refresh_prices [FILE] [--add ID]

FILE is model_prices_and_context_window.json. Without it, LiteLLM's own address is used.
Every change is printed, to be checked against the vendor's page before it is committed.
"""

import argparse
import json
import sys
import urllib.request
from datetime import date
from pathlib import Path
from typing import Any

from agentdiet.common.errors import UserError
from agentdiet.common.text import Text
from agentdiet.documents.document import Document
from agentdiet.usage.prices import price_table

ADDRESS = (
    "https://raw.githubusercontent.com/BerriAI/litellm/main/model_prices_and_context_window.json"
)
VENDORS = {"openai": "openai", "anthropic": "anthropic", "gemini": "google"}
RATES = {
    "input": "input_cost_per_token",
    "cached": "cache_read_input_token_cost",
    "cache_write": "cache_creation_input_token_cost",
}
Entry = dict[str, Any]


def look_up(upstream: Entry, name: str) -> Entry | None:
    """The vendor's own entry, if it is complete. Resellers' entries have other prices."""
    for key in (f"gemini/{name}", name):
        entry = upstream.get(key, {})
        entry = upstream.get(entry["alias_of"], {}) if "alias_of" in entry else entry
        is_complete = entry.get("max_input_tokens") and entry.get(RATES["input"])
        if is_complete and entry.get("litellm_provider") in VENDORS:
            return dict(entry)
    return None


def refreshed(model: Entry, found: Entry, today: date) -> Entry:
    rates = {key: round(found[field] * 1e6, 6) for key, field in RATES.items() if field in found}
    known = model.get("prices", [])
    past = [price for price in known if price.get("from", "") <= str(today)]
    coming = known[len(past) :]
    if any(rates["input"] == price["input"] != past[-1]["input"] for price in past[:-1]):
        return model  # LiteLLM has not caught up with a change that the vendor announced
    new = model | {
        "vendor": VENDORS[found["litellm_provider"]],
        "window": int(found["max_input_tokens"]),
        "prices": [rates, *coming],
        "checked": str(today),
    }
    if not past or any(past[-1].get(key) != rate for key, rate in rates.items()):
        new["source"] = ADDRESS
    if "deprecation_date" in found:
        new["deprecated"] = found["deprecation_date"]
    return new


def refresh(models: list[Entry], upstream: Entry, today: date) -> list[Entry]:
    result = []
    for model in models:
        found = look_up(upstream, model["id"])
        new = refreshed(model, found, today) if found else model
        if new is model:
            print(f"{model['id']}: no current entry upstream; check it with the vendor")
        for key in new:
            if key != "checked" and new[key] != model.get(key):
                print(f"{model['id']}: {key} {model.get(key)} -> {new[key]}")
        result.append(new)
    return result


def main(arguments: list[str]) -> str | None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", nargs="?", type=Path)
    parser.add_argument("--add", action="append", default=[], metavar="ID")
    parser.add_argument("--table", type=Path, default=Path(price_table.BUNDLED))
    args = parser.parse_args(arguments)
    try:
        if args.file:
            upstream = json.loads(args.file.read_bytes())
        else:
            with urllib.request.urlopen(ADDRESS, timeout=60) as reply:
                upstream = json.load(reply)
    except (OSError, ValueError) as error:
        return f"{args.file or ADDRESS}: {error}"
    if absent := [name for name in args.add if not look_up(upstream, name)]:
        return f"LiteLLM has no complete entry for {', '.join(absent)}"
    table = json.loads(args.table.read_bytes())
    wanted = [*table["models"], *({"id": name} for name in args.add)]
    text = json.dumps(table | {"models": refresh(wanted, upstream, date.today())}, indent=2) + "\n"
    try:
        price_table.parse(Document(str(args.table), Text(text.encode())))
    except UserError as refusal:
        return f"nothing was written: {refusal}"
    args.table.write_text(text, encoding="utf-8", newline="\n")
    return None


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
