"""Where moved text can go, so that the agents which read it now still find it."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from agentdiet.agents import probes, skills
from agentdiet.agents.agent import ScopedRule
from agentdiet.agents.model import Role
from agentdiet.agents.registry import AGENTS
from agentdiet.common import paths
from agentdiet.project import Project
from agentdiet.rules import sections
from agentdiet.rules.excerpts import Excerpt

_SHARED = "AGENTS.md"
_DOC_FOLDERS = ("docs/agents", ".agents/docs", "agent-docs")
# With one of these, what lies in docs/ is published.
_SITE_FILES = (
    "mkdocs.yml", "docs/.vitepress", "docs/conf.py", "docs/_config.yml", "docs/package.json",
    "docs/docs.json", "docs/book.toml",
)  # fmt: skip


class Home(NamedTuple):
    path: str
    serves: frozenset[str] = frozenset()  # the agents that would load it when it applies
    on_start: frozenset[str] = frozenset()  # those that load it only when started in its folder
    header: str = ""  # its front matter
    bridges: tuple[str, ...] = ()  # files beside it that must import it
    is_doc: bool = False  # a plain file, which agents open from a pointer

    @property
    def readers(self) -> frozenset[str]:
        return self.serves | self.on_start


def default_doc(project: Project, excerpt: Excerpt) -> str:
    """In the first folder that is neither published nor ignored by git."""
    is_published = any(map(project.snapshot.exists, _SITE_FILES))
    choices = [f"{folder}/{excerpt.name}.md" for folder in _DOC_FOLDERS[is_published:]]
    return next((path for path in choices if not project.snapshot.is_ignored(path)), choices[0])


def scoped(
    project: Project, excerpt: Excerpt, folder: str, globs: Sequence[str], name: str
) -> list[Home]:
    """The fewest files that reach its readers in use, and of those the most familiar."""
    nested = list(_nested(project, excerpt, folder)) if folder else []
    rules = list(_rules(project, excerpt, globs, name))
    is_rule = all(load.role is Role.RULE for load in excerpt.loads(project))
    offered = [
        home
        for home in ([*rules, *nested] if is_rule else [*nested, *rules])
        if project.snapshot.resolve(home.path) != excerpt.document.path
    ]
    waiting, chosen = set(excerpt.agents(project)), []
    while useful := [home for home in offered if waiting & home.readers]:
        chosen.append(
            max(useful, key=lambda h: (len(waiting & h.readers), len(waiting & h.serves)))
        )
        waiting -= chosen[-1].readers
    return chosen


def skill_files(
    project: Project, excerpt: Excerpt, agents: Collection[str], name: str
) -> list[str]:
    """The skill in the fewest folders that these agents search, if they have skills at all."""
    waiting = {agent for agent in agents if AGENTS[agent].skill_folders}
    others = project.agents_of(excerpt.document.path)
    chosen: dict[str | None, str] = {}

    def preference(folder: str) -> tuple[int, ...]:
        """A folder for all the agents in use; failing that, one that is its readers' own."""
        users = {a for a in project.checked_agents if folder in AGENTS[a].skill_folders}
        strangers = 0 if users | set(agents) >= set(project.in_use) else len(users)
        is_there = project.snapshot.is_folder(folder)
        is_shared = not project.snapshot.is_ignored(f"{folder}/{name}/{skills.FILE}")
        return (
            is_shared,
            len(waiting & users),
            -strangers,
            is_there,
            len(users.intersection(others)),
        )

    while waiting:
        offered = sorted({folder for agent in waiting for folder in AGENTS[agent].skill_folders})
        folder = max(offered, key=preference)
        chosen.setdefault(project.snapshot.resolve(folder), folder)
        waiting = {agent for agent in waiting if folder not in AGENTS[agent].skill_folders}
    return [f"{folder}/{name}/{skills.FILE}" for folder in chosen.values()]


def scope_header(rule: ScopedRule, globs: Sequence[str]) -> str:
    return rule.header.format(glob=('", "' if '["' in rule.header else ",").join(globs))


def _nested(project: Project, excerpt: Excerpt, folder: str) -> Iterator[Home]:
    used = excerpt.agents(project)

    def names(agent: str) -> tuple[str, ...]:
        own = (load for load in project.always(agent) if load.role is Role.INSTRUCTIONS)
        return tuple(dict.fromkeys(load.name for load in own))

    at_root = {agent: names(agent) for agent in used}

    def home(name: str) -> Home:
        scopes = {agent: probes.nested(agent, name, at_root[agent]) for agent in used}
        late = frozenset(agent for agent, scope in scopes.items() if scope and scope.needs_start)
        return Home(f"{folder}/{name}", frozenset(a for a in used if scopes[a]) - late, late)

    loads = excerpt.loads(project)
    own = (paths.name(load.name) for load in loads if load.role is Role.INSTRUCTIONS)
    others = (paths.name(name) for agent in used for name in at_root[agent])
    plain = (name for name in (*own, _SHARED, *others) if not name.startswith("."))
    by_name = {name: home(name) for name in dict.fromkeys(plain)}
    shared = by_name[_SHARED]
    for name, other in by_name.items():
        gained = {a for a in other.serves - shared.serves if probes.follows_imports(a, name)}
        if shared.readers and gained:
            shared = shared._replace(
                serves=shared.serves | gained, bridges=(*shared.bridges, other.path)
            )
    by_name[_SHARED] = shared
    yield from by_name.values()


def _rules(project: Project, excerpt: Excerpt, globs: Sequence[str], name: str) -> Iterator[Home]:
    used = excerpt.agents(project)
    for rule in dict.fromkeys(filter(None, (AGENTS[a].scoped_rule for a in used if globs))):
        trial = rule.path.format(name="trial"), scope_header(rule, ["folder/**"])
        serves = frozenset(agent for agent in used if probes.scopes_by(agent, *trial))
        header = scope_header(rule, globs)
        for title in (name, sections.slug(f"{name} {globs[0]} files")):
            path = rule.path.format(name=title)
            there = project.store.get(path)
            if not there or there.content.startswith(f"---\n{header}\n---\n"):
                yield Home(path, serves, header=header)
                break
