"""Aider."""

from agentdiet import paths
from agentdiet.agents.loader import Loader
from agentdiet.agents.model import Agent, Snag, Trouble
from agentdiet.documents.data import strings

CONFIG = ".aider.conf.yml"


def load(loader: Loader) -> None:
    for config in dict.fromkeys([paths.join(loader.start, CONFIG), CONFIG]):
        entries = strings(loader.settings(config).get("read"))
        for entry in entries:
            target = paths.join(
                loader.start, entry
            )  # relative to the start, wherever the config is
            for name in loader.files(target) or [target]:
                if loader.open(name):
                    loader.send(name, f"named by `read` in {config}")
                elif not entry.startswith(("~", "/")) and not loader.snapshot.exists(name):
                    document = loader.library[config]
                    span = document.span_of("read", entry)
                    loader.snag(
                        Snag(
                            Trouble.MISSING,
                            document.path,
                            f"{entry} is not read",
                            "no such file",
                            "",
                            span=span,
                            subject=name,
                        )
                    )
        if entries:
            return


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
