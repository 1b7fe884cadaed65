"""Aider."""

from agentdiet.agents import imports
from agentdiet.agents.agent import Agent
from agentdiet.agents.loader import Loader
from agentdiet.common import paths
from agentdiet.documents.data import strings

CONFIG = ".aider.conf.yml"


def load(loader: Loader) -> None:
    for config in dict.fromkeys([paths.join(loader.start, CONFIG), CONFIG]):
        if entries := strings(loader.settings(config).get("read")):
            for entry in dict.fromkeys(entries):
                _read(loader, config, entry)
            return


def _read(loader: Loader, config: str, entry: str) -> None:
    if entry.startswith(("~", "/")):
        return
    target = paths.join(loader.start, entry)  # relative to the start, wherever the config is
    for name in loader.files(target) if loader.snapshot.is_folder(target) else [target]:
        # A folder may hold pictures and the like.
        document = loader.open(name) if name == target else loader.store.get(name)
        if document and not loader.has_sent(document):
            loader.send(name, f"named by `read` in {config}")
    if not loader.snapshot.exists(target):
        source, effect = loader.store[config], f"{entry} is not read"
        imports.note_missing(loader, source, target, effect, source.span_of("read", entry))


AGENT = Agent(
    id="aider",
    title="Aider",
    load=load,
    summary="Only what `read:` in `.aider.conf.yml` names. No file is loaded by its name.",
    sources=(
        "https://github.com/Aider-AI/aider/blob/009c4dc8db71b20ca9f3d94b5ba71724ee923209/aider/website/docs/config/aider_conf.md",
    ),
    checked="0.86.2",
    observed=True,
    markers=(CONFIG,),
)
