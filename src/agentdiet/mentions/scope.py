"""The folders that a mention is relative to. Both stale references and contradictions use this."""

import itertools
import re
from functools import cached_property

from agentdiet.agents.model import Role
from agentdiet.common import caching, globs, paths
from agentdiet.documents.data import table
from agentdiet.documents.document import Document
from agentdiet.documents.markdown import Block
from agentdiet.documents.store import is_sample
from agentdiet.project import Project

_FOLDER_NAME = r"`([\w.@-][\w./@ -]{0,200})`|(?<![\w./`-])([\w.-]+/[\w./-]*+)"
_ARCHIVE = r"(?i)(?:docs?/)?_*(?:archive[ds]?|backups?)/"
_SKILLS_LOCK = "skills-lock.json"  # written by `npx skills add`
_ON_REQUEST = (Role.SKILL, Role.COMMAND, Role.SUBAGENT)
MAX_NAMED_FOLDERS = 8


class ReadingScope:
    """Where a reader of one instruction file looks for what it names."""

    def __init__(self, project: Project, document: Document) -> None:
        self.snapshot, self.document = project.snapshot, document
        self._loads = project.readers.get(document.path, ())
        self._store = project.store
        self.home = home_of(document.path)
        # A skill, command or subagent is often written for any project, about files to come.
        self.is_on_request = any(load.role in _ON_REQUEST for load in self._loads)

    @cached_property
    def skills_lock(self) -> Document | None:
        """The only other file whose text a scope rests on."""
        return self._store.get(paths.join(self.home, _SKILLS_LOCK)) if self.is_on_request else None

    @cached_property
    def is_borrowed(self) -> bool:
        """Text for another project or time: a sample, an archive, or a skill from elsewhere."""
        path = self.document.path
        # A team gives no licence to a skill that it writes for itself.
        is_licensed = self.is_on_request and "license" in self.document.front.fields
        if re.match(_ARCHIVE, path) or (is_licensed and "/." in f"/{path}"):
            return True
        lock = self.skills_lock
        installed = table(lock.settings, "skills", paths.name(paths.parent(path))) if lock else {}
        return is_sample(path) or installed.get("sourceType", "local") != "local"

    @cached_property
    def bases(self) -> list[str]:
        """The folders that any mention in the file may start from, likeliest first."""
        patterns = dict.fromkeys(glob for load in self._loads for glob in load.scope.globs[:8])
        names = dict.fromkeys([self.document.path, *(load.name for load in self._loads)])
        own, above = map(paths.parent, names), reversed(paths.lineage(self.home))
        return list(dict.fromkeys([*own, *above, *map(globs.fixed_folder, patterns)]))

    def named_folders(self, block: Block) -> list[str]:
        """The real folders that a block, its lead-ins or its headings name, the nearest first."""
        blocks = (block, *itertools.islice(block.leads(), 4), *block.headings())
        named = [folder for each in blocks if not each.is_code for folder in self._named_in(each)]
        return list(dict.fromkeys(named))[:MAX_NAMED_FOLDERS]

    @cached_property
    def _named(self) -> dict[Block, list[str]]:
        """It rests only on this file and on the paths, so it outlasts an edit of another."""
        key = (ReadingScope, self.document.path)
        return self.snapshot.latest(key, (self.document, self.bases), dict)

    def _named_in(self, block: Block) -> list[str]:
        if block not in self._named:
            text = self.document.content[block.start : min(block.end, block.start + 2000)]
            names = [*_folder_names(text)] if "/" in text or "`" in text else []
            if block.level and (block.level > 1 or block.heading):
                names.append(self.document.markdown.title(block).lower())
            # A heading's folder is in turn a base for what is named below it.
            outer = self.named_folders(block.heading)[:2] if block.heading and names else []
            readings = (
                [paths.join(base, name) for base in (*outer, *self.bases)] for name in names
            )
            found = (next(filter(self.snapshot.is_folder, each), "") for each in readings)
            self._named[block] = list(filter(None, found))
        return self._named[block]


@caching.recent
def _folder_names(text: str) -> list[str]:
    return [code or plain.rstrip(".") for code, plain in re.findall(_FOLDER_NAME, text)]


def home_of(path: str) -> str:
    """The folder that a file is about: its own, or the one that holds its agent's folder."""
    return f"/{paths.parent(path)}".partition("/.")[0][1:]


def scope_of(project: Project, document: Document) -> ReadingScope:
    return project.cached(ReadingScope, document)
