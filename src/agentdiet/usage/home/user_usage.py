"""What the user's home folder adds to each agent. It is kept apart from the repository's result."""

import copy
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from agentdiet.agents import servers
from agentdiet.agents.loader import Loader
from agentdiet.agents.model import Load, McpServer, Role, Tier
from agentdiet.agents.registry import AGENTS
from agentdiet.common import paths
from agentdiet.common.text import Span
from agentdiet.documents.data import dig
from agentdiet.documents.document import Document
from agentdiet.documents.store import DocumentStore
from agentdiet.engine.check import check
from agentdiet.findings import Finding
from agentdiet.project import Project
from agentdiet.rules import RULES
from agentdiet.snapshot.view import Snapshot, Tree
from agentdiet.usage.home import scan
from agentdiet.usage.home.layouts import HOMES, HomeLayout, Verbatim
from agentdiet.usage.home.user_files import UserFiles
from agentdiet.usage.mcp_tools.tool_usage import DeclaredServer, of_repository

_FAMILIES = ("duplicate", "contradiction")


class UserUsage(NamedTuple):
    project: Project  # the repository with the user's files, for showing their lines
    files: dict[str, dict[str, int]]  # by agent, what each file adds to every request
    entries: frozenset[str]  # the files of which only an entry in a listing is sent
    findings: list[Finding]
    servers: list[DeclaredServer]  # these override the repository's
    fallback_servers: list[DeclaredServer]  # the repository's override these
    problems: list[str]

    def with_repository_servers(self, project: Project) -> list[DeclaredServer]:
        """In order of precedence."""
        return [*self.servers, *of_repository(project, self.files), *self.fallback_servers]

    @property
    def every_server(self) -> list[McpServer]:
        return [one.server for one in (*self.servers, *self.fallback_servers)]


class _Mounted(Snapshot):
    """The user's files under the names they would have in a repository, and what they import."""

    def __init__(self, home: UserFiles, names: dict[str, str]) -> None:
        links = {name: paths.relative(path, paths.parent(name)) for name, path in names.items()}
        super().__init__(Tree([*names, *names.values()], links), home.read)
        self._home = home

    def resolve(self, path: str) -> str | None:
        real = super().resolve(path)
        if real and real not in self.tree.files and self._home.is_file(real):
            self.tree.files |= {real}
        return real


class _RootOnly(DocumentStore):
    def is_searched(self, folder: str) -> bool:
        return not folder


def agents_of_user(project: Project) -> list[str]:
    """Unless agents are named, those that the user has count too, though the team may not."""
    wanted = {*project.counted_agents, *(() if project.config.agents else scan.agents_here())}
    return [agent for agent in AGENTS if agent in wanted]


def usage_of_user(project: Project, home: UserFiles, root: str, agents: Sequence[str]) -> UserUsage:
    """`root` is where the repository lies, since some agents keep notes for each project."""
    documents: dict[str, Document] = {}
    loads: dict[str, list[Load]] = {}
    first: list[DeclaredServer] = []
    last: list[DeclaredServer] = []
    problems: dict[str, str] = {}
    for agent in agents:
        layout = HOMES.get(agent, HomeLayout())
        own = Loader(agent, _RootOnly(_Mounted(home, {}), documents))
        _load_own(own, layout, home, root)
        loaders = [own, *_load_mapped(agent, layout, home, documents)]
        loads[agent] = _without_repeats(project, agent, layout, loaders)
        for loader in loaders:
            declared = (DeclaredServer(s, loader.store[s.path], True) for s in loader.servers)
            (first if loader is own else last).extend(declared)
            documents |= loader.store.documents
            problems |= _problems(loader)
    both = _together(project, documents, loads)
    findings, crashes = _findings(both, set(documents))
    messages = [*(f"{path} {cause}" for path, cause in sorted(problems.items())), *crashes]
    return UserUsage(both, *_sent(both, loads), findings, first, last, messages)


def _sent(
    both: Project, loads: dict[str, list[Load]]
) -> tuple[dict[str, dict[str, int]], frozenset[str]]:
    always = [load for sent in loads.values() for load in sent if load.tier is Tier.ALWAYS]
    files: dict[str, dict[str, int]] = {agent: {} for agent in loads}
    for load in always:
        files[load.agent][load.path] = files[load.agent].get(load.path, 0) + both.tokens(load)
    entries = {load.path for load in always} - {load.path for load in always if not load.entry}
    return files, frozenset(entries)


def _load_mapped(
    agent: str, layout: HomeLayout, home: UserFiles, documents: dict[str, Document]
) -> Iterator[Loader]:
    """Where two files map to the same repository name, the agent's module runs once for each."""
    layers: list[dict[str, str]] = []
    for place, target in layout.reads.items():
        for rest, path in home.find(place).items():
            name = paths.join(target, rest)
            if all(name in layer for layer in layers):
                layers.append({})
            next(layer for layer in layers if name not in layer)[name] = path
    for layer in layers:
        loader = Loader(agent, _RootOnly(_Mounted(home, layer), documents))
        loader.home = home.location
        AGENTS[agent].load(loader)
        yield loader


def _load_own(loader: Loader, layout: HomeLayout, home: UserFiles, root: str) -> None:
    def opened(place: str) -> Document | None:
        path = home.find(place.format(project=re.sub("[^A-Za-z0-9]", "-", root))).get("")
        return loader.store.get(path) if path else None

    for verbatim in layout.verbatim:
        found = (d for d in map(opened, verbatim.paths) if d and not d.is_empty)
        if document := next(found, None):
            loader.send(document.path, spans=[_kept(document, verbatim)])
    for table in layout.server_tables:
        if document := opened(table.path):
            keys = (key.format(root=root.replace("\\", "/")) for key in table.keys)
            declared = dig(loader.settings(document.path), *keys)
            loader.servers += servers.listed(loader.agent, document.path, declared)


def _kept(document: Document, verbatim: Verbatim) -> Span:
    text, end = document.text, len(document.content)
    if verbatim.most_lines:
        end = text.line_span(verbatim.most_lines + 1).start
    if verbatim.most_bytes:
        end = min(end, text.offset_after_bytes(verbatim.most_bytes))
    return Span(0, end)


def _without_repeats(
    project: Project, agent: str, layout: HomeLayout, loaders: list[Loader]
) -> list[Load]:
    """A skill's name is listed once, wherever else the agent finds it."""

    def skill_names(loads: Iterable[Load]) -> set[str]:
        skills = (load for load in loads if load.role is Role.SKILL and load.entry)
        return {paths.name(paths.parent(s.name)) for s in skills if not layout.lists_duplicates}

    taken = skill_names(project.always(agent))
    kept: list[Load] = []
    for loader in loaders:
        sent = (load for load in loader.loads if load.role is not Role.SETTINGS)
        kept += [load for load in sent if not skill_names([load]) & taken]
        taken |= skill_names(loader.loads)
    return kept


def _problems(loader: Loader) -> dict[str, str]:
    settings = (loader.store[load.path] for load in loader.loads if load.role is Role.SETTINGS)
    return loader.store.unreadable | {
        document.path: f"cannot be parsed: {document.malformed.cause}"
        for document in settings
        if document.malformed
    }


def _together(
    project: Project, documents: dict[str, Document], loads: dict[str, list[Load]]
) -> Project:
    sent = {load.path for some in loads.values() for load in some}
    snapshot = project.snapshot.overlay({path: documents[path].text.raw for path in sent})
    config = project.config
    rules = tuple(r.id for r in RULES.values() if r.family in _FAMILIES and config.runs(r.id))
    both = Project(
        DocumentStore(snapshot, project.store.documents | documents),
        config._replace(agents=tuple(loads), select=rules),
    )
    both.loaders = {agent: copy.copy(loader) for agent, loader in project.loaders.items()}
    for agent, added in loads.items():
        both.loaders[agent].loads = [*project.loaders[agent].loads, *added]
    return both


def _findings(both: Project, own: set[str]) -> tuple[list[Finding], tuple[str, ...]]:
    if not both.config.select or own.isdisjoint(both.readers):
        return [], ()
    result = check(both)
    findings = []
    for found in result.findings:
        ends = {found.place.path, *(related.place.path for related in found.related)}
        if ends & own and found.family in _FAMILIES:
            if found.family == "duplicate" and ends - own:
                advice = "Remove your own copy, unless your other repositories need it."
                found = found._replace(advice=advice)
            findings.append(found._replace(fix=None))
    return findings, result.crashes
