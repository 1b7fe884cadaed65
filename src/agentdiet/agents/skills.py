"""Skills: folders with a SKILL.md, whose name and description go into a listing."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from agentdiet.agents import headers
from agentdiet.agents.loader import Loader, is_note
from agentdiet.agents.model import Cause, LoadProblem, ProblemKind, Role, Scope, Tier
from agentdiet.common import paths
from agentdiet.common.wording import shortened
from agentdiet.documents.document import Document
from agentdiet.documents.front_matter import Opening, YamlError
from agentdiet.documents.store import DocumentStore
from agentdiet.findings import Edit, Fix, Severity

FILE = "SKILL.md"
NO_DESCRIPTION = Cause(
    "it has no `description`",
    "Add one that says what the skill does and when to use it.",
    group_across_files=True,
)


class ListingEntry(NamedTuple):
    """A skill, command or subagent that an agent has accepted."""

    title: str
    description: str
    name: str  # the file, as the agent found it
    document: Document
    folder: str  # the folder of the repository that it is for
    role: Role = Role.SKILL

    @property
    def is_manual(self) -> bool:
        return self.document.front.values.get("disable-model-invocation") in (True, "true")


class SkillPolicy(NamedTuple):
    """What an agent requires of a skill. The defaults are the Agent Skills standard's advice."""

    folders: tuple[str, ...]  # where names clash, the first wins
    deep: bool = False  # finds skills/group/name/SKILL.md
    tolerates: YamlError = YamlError.QUOTING
    needs_header: bool = True
    needs_name: bool = False
    needs_description: bool = True
    reads_bom: bool = True
    reads_after_blank: bool = False
    names_by_folder: bool = False
    lists_same_names: bool = False  # two skills with one name are both listed
    reads_linked_file: bool = True  # a SKILL.md that is itself a symlink
    any_name_in: tuple[str, ...] = ()  # folders in which skill.md does as well as SKILL.md
    flat_in: tuple[str, ...] = ()  # folders in which a lone Markdown file is a skill too
    max_description: int = 0  # a longer one drops the skill
    name_error: Callable[[Document, str], str] | None = None  # given the name of its folder


def read(loader: Loader, policy: SkillPolicy, levels: Iterable[str]) -> list[ListingEntry]:
    """The skills that the agent accepts. Their bodies are recorded as on-demand."""
    entries: dict[tuple[object, ...], ListingEntry] = {}
    for level in levels:
        for folder in policy.folders:
            for name in _skill_files(loader, policy, paths.join(level, folder)):
                entry = _accept(loader, policy, name, level)
                if entry is None:
                    continue
                identity = entry.document.path if policy.lists_same_names else entry.title
                key = (identity, level in loader.chain or level)
                winner = entries.setdefault(key, entry)
                if winner.document is entry.document:
                    continue
                is_variant = _own_folder(entry) == _own_folder(winner)
                note_same_name(
                    loader, entry.document, winner.document, entry.title, "skill", is_variant
                )
    for entry in entries.values():
        open_on_demand(loader, entry)
    return list(entries.values())


def _own_folder(entry: ListingEntry) -> str:
    return paths.name(paths.parent(entry.name))


def note_same_name(
    loader: Loader, lost: Document, kept: Document, title: str, what: str, is_variant: bool = False
) -> None:
    """One of two definitions with one name is lost. A variant is the same one in another place."""
    loader.pass_over(lost.path, f"{kept.path} has the same name")
    if lost.content[lost.body.start :].split() == kept.content[kept.body.start :].split() and (
        lost.front.text("description") == kept.front.text("description")
    ):
        return
    problem = LoadProblem(
        ProblemKind.HIDDEN,
        lost.path,
        f"Only one of two {what}s named `{shortened(title)}` is loaded",
        f"{kept.path} has the same name",
        "Give each its own `name`, or remove one.",
        Severity.INFO if is_variant else Severity.WARNING,
        lost.front.span_of("name"),
        ((kept.path, f"the other {what}"),),
        subject=f"{what}s with one name",
    )
    loader.report(problem._replace(may_be_for_others=is_variant, group_across_files=True))


def open_on_demand(loader: Loader, entry: ListingEntry) -> None:
    why, spans = f"when the {entry.role.value} is used", [entry.document.body]
    loader.send(
        entry.name,
        why,
        scope=Scope(entry.folder),
        spans=spans,
        tier=Tier.ON_DEMAND,
        role=entry.role,
    )


def _skill_files(loader: Loader, policy: SkillPolicy, folder: str) -> Iterator[str]:
    loader.files(folder)  # notes a broken link to the folder
    for name, depth in loader.store.cached(_candidates, folder):
        last = paths.name(name)
        is_named_right = last == FILE or (depth > 1 and folder.endswith(policy.any_name_in))
        if depth > 2 and _is_inside_a_skill(loader, name, folder):
            # An example or a template. It is listed if it is well formed, and not reported if not.
            if is_named_right and policy.deep and _is_well_formed(loader, policy, name):
                yield name
        elif is_named_right and depth > 1 and (depth == 2 or policy.deep):
            yield name
        elif depth == 1 and not name.endswith(".md"):
            loader.open(name)  # notes a link to a skill that is broken or checked out as text
        elif not (document := loader.store.get(name)) or document.is_empty:
            continue
        elif depth > 1:
            _note_misplaced(loader, name, folder, depth, is_named_right)
        elif folder.endswith(policy.flat_in) and document.front.text("description"):
            yield name
        else:
            _note_flat_file(loader, name, document)


def _is_well_formed(loader: Loader, policy: SkillPolicy, name: str) -> bool:
    document = loader.store.get(name)
    return bool(document and not _why_dropped(policy, document, paths.name(paths.parent(name))))


def _note_misplaced(loader: Loader, name: str, folder: str, depth: int, has_name: bool) -> None:
    if has_name:
        advice = f"Move the skill's folder directly into {folder}."
        loader.ignore(name, f"skills are sought only one level below {folder}", advice)
    elif depth == 2 and not loader.snapshot.exists(right := f"{paths.parent(name)}/{FILE}"):
        fix = Fix(f"Rename it to {FILE}", renames=((name, right),))
        loader.ignore(name, f"the name must be exactly {FILE}", f"Rename it to {FILE}.", fix)


def _candidates(store: DocumentStore, folder: str) -> list[tuple[str, int]]:
    """What in a folder of skills is one, or may be meant as one, with its depth."""
    found = []
    for name in store.snapshot.walk(folder):
        depth, last = name.count("/") - folder.count("/"), paths.name(name)
        is_flat = depth == 1 and not is_note(name) and last not in ("AGENTS.md", "CLAUDE.md")
        if last.lower() in ("skill.md", "skills.md") or (
            is_flat and (name in store.snapshot.tree.links or paths.suffix(last) in ("", ".md"))
        ):
            found.append((name, depth))
    return found


def _is_inside_a_skill(loader: Loader, name: str, folder: str) -> bool:
    above = paths.lineage(paths.parent(paths.parent(name)))[folder.count("/") + 2 :]
    return any(loader.snapshot.is_file(f"{step}/{FILE}") for step in above)


def _note_flat_file(loader: Loader, name: str, document: Document) -> None:
    is_named = paths.name(name).lower() not in ("skill.md", "skills.md")
    title = paths.stem(name) if is_named else document.front.text("name")
    right = f"{paths.parent(name)}/{title or 'NAME'}/{FILE}"
    sure = bool(document.front.text("description"))
    if (sure or is_named) and not loader.snapshot.exists(right):
        movable = sure and re.fullmatch(r"[\w-]+", title) and not document.markdown.links
        fix = Fix(f"Move it to {right}", renames=((name, right),)) if movable else None
        reason = f"a skill is a folder that holds {FILE}"
        loader.ignore(name, reason, f"Move it to {right}.", fix, sure)


def _accept(loader: Loader, policy: SkillPolicy, name: str, level: str) -> ListingEntry | None:
    document = loader.open(name)
    if document is None:
        return None
    # The files of a home folder are all mounted as links.
    if not policy.reads_linked_file and not loader.home and name in loader.snapshot.tree.links:
        effect, reason = "This skill is dropped", f"its {FILE} is a symlink, which is skipped"
        advice = f"Link the skill's whole folder, not its {FILE}."
        problem = LoadProblem(ProblemKind.LINK, name, effect, reason, advice, Severity.ERROR)
        loader.report(problem._replace(group_across_files=True))
        return None
    own_folder = paths.name(paths.parent(name))
    if cause := _why_dropped(policy, document, own_folder):
        loader.pass_over(document.path, cause.reason)
        loader.note(ProblemKind.SKILL, document, "This skill is dropped", cause, Severity.ERROR)
        return None
    front = document.front
    readable = headers.is_readable(document, policy.tolerates, policy.reads_after_blank)
    if not readable and front.opening is not Opening.ABSENT:
        cause = headers.why_unreadable(document, policy.tolerates, policy.reads_after_blank)
        if cause:
            loader.note(ProblemKind.SKILL, document, "This skill's description is lost", cause)
    title = front.text("name") if readable and not policy.names_by_folder else ""
    description = front.text("description") if readable else ""
    return ListingEntry(title or own_folder, description, name, document, level)


def _why_dropped(policy: SkillPolicy, document: Document, own_folder: str) -> Cause | None:
    front = document.front
    if document.text.mark and not policy.reads_bom:
        advice = "Save it as UTF-8 without a byte order mark."
        return Cause("it starts with a byte order mark", advice, group_across_files=True)
    is_bare = front.opening is not Opening.FIRST_LINE and not policy.needs_header
    forgiven = is_bare or (policy.tolerates >= YamlError.QUOTING and not policy.needs_header)
    if not forgiven and (
        cause := headers.why_unreadable(document, policy.tolerates, policy.reads_after_blank)
    ):
        return cause
    if policy.needs_name and not front.text("name"):
        at = document.text.line_at(front.start).end + 1
        line = f"name: {own_folder}"
        can_add = "name" not in front.fields and re.fullmatch(r"[a-z][\w-]*", own_folder)
        fix = Fix("Add the name", (Edit(document.path, at, at, f"{line}\n"),)) if can_add else None
        return Cause(
            "it has no `name`",
            f"Add `{line}` to the front matter.",
            fix=fix,
            group_across_files=True,
        )
    description = front.text("description")
    if policy.needs_description and not description:
        return NO_DESCRIPTION
    if 0 < policy.max_description < len(description):
        reason = f"its description is longer than {policy.max_description:,} characters"
        return Cause(
            reason,
            "Shorten the description.",
            front.span_of("description"),
            kind=ProblemKind.DESCRIPTION_CUT,
        )
    if policy.name_error and (reason := policy.name_error(document, own_folder)):
        advice = "Give the skill and its folder one short, lower-case name."
        return Cause(reason, advice, front.span_of("name"), group_across_files=True)
    return None


def subagents(loader: Loader, *folders: str) -> Iterator[ListingEntry]:
    """Markdown subagents of an agent that is lenient about them. A linked one counts once."""
    seen = set()
    for folder in folders:
        for name, document in loader.documents(folder, ".md", deep=False):
            if document.front.fields and document.path not in seen:
                seen.add(document.path)
                yield subagent(loader, name, "")


def command(loader: Loader, name: str, title: str, description: str, level: str) -> ListingEntry:
    entry = ListingEntry(title, description, name, loader.store[name], level, Role.COMMAND)
    open_on_demand(loader, entry)
    return entry


def subagent(loader: Loader, name: str, level: str) -> ListingEntry:
    document = loader.store[name]
    title = document.front.text("name") or paths.name(name).partition(".")[0]
    entry = ListingEntry(
        title, document.front.text("description"), name, document, level, Role.SUBAGENT
    )
    open_on_demand(loader, entry)
    return entry


def breaks_name_rule(document: Document, folder: str) -> str:
    """A `name_error` for agents that hold skills to the standard's rule for names."""
    is_valid = re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", document.front.text("name") or folder)
    return "" if is_valid else "its name is not lower-case letters, digits and single hyphens"
