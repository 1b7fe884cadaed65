"""All that a rule may see: a snapshot, its config, and what every agent loads from it."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache, cached_property
from itertools import filterfalse
from operator import attrgetter

from agentdiet import tokens
from agentdiet.agents import registry, unread_names
from agentdiet.agents.loader import Loader
from agentdiet.agents.model import Load, McpServer, Role, Tier
from agentdiet.agents.registry import AGENTS
from agentdiet.common import paths
from agentdiet.common.caching import Memo
from agentdiet.common.groups import group_by
from agentdiet.common.text import Span
from agentdiet.config import Config
from agentdiet.documents.document import Document
from agentdiet.documents.store import DocumentStore
from agentdiet.generators import generation


class Project(Memo):
    def __init__(self, store: DocumentStore, config: Config) -> None:
        self.store = store
        self.snapshot = store.snapshot
        self.config = config
        self.loaders: Mapping[str, Loader] = registry.Loaders(store)  # ignored files included
        # Whether .agentdietignore covers a file.
        self.is_ignored = cache(lambda path: bool(config.ignored.verdict(path, maybe_folder=False)))

    @cached_property
    def in_use(self) -> tuple[str, ...]:
        if self.config.agents:
            return tuple(agent for agent in AGENTS if agent in self.config.agents)
        return tuple(a.id for a in AGENTS.values() if registry.is_marked(a, self.store))

    @cached_property
    def checked_agents(self) -> tuple[str, ...]:
        """The agents whose files are checked, and that a fix must not harm."""
        return tuple(
            agent.id
            for agent in AGENTS.values()
            if not agent.needs_marker
            or agent.id in self.config.agents
            or registry.is_marked(agent, self.store)
        )

    @cached_property
    def checked_loaders(self) -> list[Loader]:
        return [self.loaders[agent] for agent in self.checked_agents]

    @property
    def counted_agents(self) -> tuple[str, ...]:
        """The agents that the headline and budgets are about."""
        return self.in_use or self.checked_agents

    def loads(self, agent: str) -> list[Load]:
        """What an agent loads, without ignored files."""
        return list(self.cached(_loads, agent))

    @cached_property
    def readers(self) -> dict[str, list[Load]]:
        """The checked agents' loads by real file, in path order, without ignored files."""
        loads = (load for agent in self.checked_agents for load in self.loads(agent))
        return dict(sorted(group_by(loads, attrgetter("path")).items()))

    def first_line(self, path: str) -> int:
        """Where a file's instructions start. Above them, a doc may have text for people."""
        loads = self.readers.get(path, ())
        if loads and loads[0].role is Role.DOC:
            return self.store[path].text.position(loads[0].spans[0].start)[0]
        return 1

    def agents_of(self, path: str) -> tuple[str, ...]:
        return tuple(dict.fromkeys(load.agent for load in self.readers.get(path, ())))

    @cached_property
    def documents(self) -> list[Document]:
        """The instruction files: text that reaches some agent. An imported source file is not."""
        return self._with_any(_is_prose)

    @cached_property
    def settings_documents(self) -> list[Document]:
        return self._with_any(lambda load: load.role is Role.SETTINGS)

    def _with_any(self, test: Callable[[Load], bool]) -> list[Document]:
        return [self.store[path] for path, loads in self.readers.items() if any(map(test, loads))]

    @cached_property
    def unread(self) -> list[str]:
        """Files that look like instructions and reach no agent."""
        passed = {path for loader in self.checked_loaders for path in loader.passed_over}
        passed.update(path for path, _ in unread_names.find(self.store))
        return sorted(p for p in passed if p not in self.readers and not self.is_ignored(p))

    @cached_property
    def exposed(self) -> list[Document]:
        """All that an agent loads, and what only looks as if it did: a rename would load that."""
        outputs = filterfalse(self.is_ignored, generation.of(self.store).outputs)
        found = map(self.store.get, [*self.readers, *self.unread, *outputs])
        return list(dict.fromkeys(filter(None, found)))

    @cached_property
    def left_out(self) -> list[str]:
        """The files that some agent loads and .agentdietignore covers."""
        loaded = {load.path for loader in self.checked_loaders for load in loader.loads}
        return sorted(filter(self.is_ignored, loaded))

    @cached_property
    def servers(self) -> list[McpServer]:
        declared = (server for loader in self.checked_loaders for server in loader.servers)
        return [server for server in declared if not self.is_ignored(server.path)]

    def tokens(self, load: Load) -> int:
        if load.entry:
            return tokens.count(load.entry)
        added = tokens.count(load.added) if load.added else 0
        return added + self.tokens_in(self.store[load.path], load.spans)

    def tokens_in(self, document: Document, spans: Iterable[Span]) -> int:
        return document.cached(_tokens, tuple(spans))

    def always(self, agent: str) -> Iterator[Load]:
        return (load for load in self.loads(agent) if load.tier is Tier.ALWAYS)

    def always_by_file(self, agent: str) -> dict[str, int]:
        """The tokens that each file adds to every request."""
        by_path = group_by(self.always(agent), attrgetter("path"))
        return {path: sum(map(self.tokens, loads)) for path, loads in by_path.items()}

    def total(self, agent: str) -> int:
        return sum(map(self.tokens, self.always(agent)))


def _loads(project: Project, agent: str) -> list[Load]:
    outputs, is_ignored = generation.of(project.store).outputs, project.is_ignored
    loads = (load for load in project.loaders[agent].loads if not is_ignored(load.path))
    return [load for load in loads if not (load.name in outputs and is_ignored(load.name))]


def _tokens(document: Document, spans: tuple[Span, ...]) -> int:
    return tokens.count("".join(document.text.unmasked[start:end] for start, end in spans))


def _is_prose(load: Load) -> bool:
    if load.role is Role.IMPORT:
        return paths.suffix(load.path).lower() in ("", ".md", ".mdc", ".mdx", ".markdown", ".txt")
    return load.role is not Role.SETTINGS
