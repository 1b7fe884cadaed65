"""The import aliases of a TypeScript or JavaScript project, such as `@/*` for `src/*`."""

from collections.abc import Iterable

from agentdiet.common import paths
from agentdiet.documents.data import dig, strings, table
from agentdiet.documents.store import DocumentStore

_CONFIGS = ("tsconfig.json", "tsconfig.app.json", "tsconfig.base.json", "jsconfig.json")
MAX_CONFIGS = 30


def expanded(store: DocumentStore, folders: Iterable[str], written: str) -> list[str]:
    """What an aliased path stands for: by the configs in these folders, or else by any."""
    for places in (folders, store.holders(_CONFIGS[0])[:MAX_CONFIGS]):
        found = [
            paths.join(folder, base, target.replace("*", written[len(alias) - 1 :]))
            for folder in places
            for base, alias, target in store.cached(_aliases, folder)
            if written == alias or (alias.endswith("/*") and written.startswith(alias[:-1]))
        ]
        if found:
            return found
    return []


def _aliases(store: DocumentStore, folder: str) -> list[tuple[str, str, str]]:
    configs = filter(None, (store.get(paths.join(folder, name)) for name in _CONFIGS))
    return [
        ("".join(strings(dig(config.settings, "compilerOptions", "baseUrl"))), alias, target)
        for config in configs
        for alias, targets in table(config.settings, "compilerOptions", "paths").items()
        for target in strings(targets)
    ]
