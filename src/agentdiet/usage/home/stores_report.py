"""The agents' stores in the home folder, as tables and as JSON."""

from collections.abc import Iterator, Sequence
from typing import Any

from agentdiet.agents.registry import AGENTS
from agentdiet.common.wording import counted
from agentdiet.output.table import TextTable, size
from agentdiet.usage.home.stores import IDLE_DAYS, Store, StoreEntry, StoreKind

VERSION = 1


def document(stores: Sequence[Store]) -> dict[str, Any]:
    def totals(parts: Sequence[Store] | Sequence[StoreEntry]) -> dict[str, int]:
        keys = ("files", "bytes", "tokens")
        return {key: sum(getattr(part, key) for part in parts) for key in keys}

    def entry(entry: StoreEntry) -> dict[str, Any]:
        return {
            "name": entry.name,
            "type": "link" if entry.is_link else "folder" if entry.is_folder else "file",
            "class": entry.kind.value,
            **totals([entry]),
            "idle_days": entry.idle_days,
            "advice": entry.advice or None,
            "unreadable": entry.unreadable,
        }

    return {
        "version": VERSION,
        **totals(stores),
        "stores": [
            {"agent": store.agent or None, "path": store.path}
            | totals([store])
            | {"entries": list(map(entry, store.entries))}
            for store in stores
        ],
    }


def tables(stores: Sequence[Store], top: int) -> Iterator[TextTable]:
    if not stores:
        yield TextTable("No agent keeps anything in this home folder.", "", (), ())
        return
    entries = [entry for store in stores for entry in store.entries]
    context = sum(entry.bytes for entry in entries if entry.kind is StoreKind.CONTEXT)
    notes = [
        "Only context costs tokens. They are estimated from sizes, since no file was opened;",
        "`agentdiet --include-user` counts what each agent really loads.",
    ]
    if any(entry.advice == "park?" for entry in entries):
        notes.append(f"park?: unchanged for {IDLE_DAYS} days. Move out what you no longer use.")
    title = (
        f"{size(sum(entry.bytes for entry in entries))} on disk, of which {size(context)} is "
        f"context: about {counted(sum(entry.tokens for entry in entries), 'token')}"
    )
    yield TextTable(title, "", (), (), notes)
    for store in stores:
        yield _table(store, top)


def _table(store: Store, top: int) -> TextTable:
    context = [entry for entry in store.entries if entry.kind is StoreKind.CONTEXT]
    others = [entry for entry in store.entries if entry.kind is not StoreKind.CONTEXT]
    rows = [_row(entry) for entry in (*context, *others[:top])]
    if rest := others[top:]:
        files, total = sum(entry.files for entry in rest), sum(entry.bytes for entry in rest)
        rows.append((f"and {len(rest):,} more", "", f"{files:,}", size(total), "", ""))
    notes = []
    if unreadable := sum(entry.unreadable for entry in store.entries):
        notes.append(f"{counted(unreadable, 'folder')} could not be read.")
    owner = AGENTS[store.agent].title if store.agent else "shared"
    subtitle = f"{owner}: {size(store.bytes)}, about {counted(store.tokens, 'token')}"
    columns = ("", "class", ">files", ">size", ">tokens", "")
    return TextTable(store.path, subtitle, columns, rows, notes)


def _row(entry: StoreEntry) -> tuple[str, ...]:
    if entry.is_link:
        return (f"{entry.name} (a link, not followed)", entry.kind.value, "", "", "", entry.advice)
    name, tokens = entry.name + "/" * entry.is_folder, f"~{entry.tokens:,}" * bool(entry.tokens)
    return (name, entry.kind.value, f"{entry.files:,}", size(entry.bytes), tokens, entry.advice)
