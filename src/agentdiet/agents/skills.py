"""Skills: folders with a SKILL.md, whose name and description go into a listing."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import product
from typing import NamedTuple

from agentdiet.agents import headers
from agentdiet.agents.loader import Loader, is_note
from agentdiet.agents.model import Cause, LoadProblem, ProblemKind, Role, Scope, Tier
from agentdiet.common import paths
from agentdiet.common.wording import shortened
from agentdiet.documents.document import Document
from agentdiet.documents.front_matter import Opening, YamlError
from agentdiet.findings import Edit, Fix, Severity
from agentdiet.snapshot.view import Snapshot

FILE = "SKILL.md"
NO_DESCRIPTION = Cause(
    "it has no `description`",
    "Add one that says what the skill does and when to use it.",
    recurs=True,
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
    for level, folder in product(levels, policy.folders):
        names = _skill_files(loader, policy, paths.join(level, folder))
        for entry in filter(None, (_accept(loader, policy, name, level) for name in names)):
            identity = entry.document.path if policy.lists_same_names else entry.title
            first = entries.setdefault((identity, level in loader.chain or level), entry)
            if first.document is not entry.document:
                is_variant = _own_folder(entry.name) == _own_folder(first.name)
                note_same_name(
                    loader, entry.document, first.document, entry.title, "skill", is_variant
                )
    return [on_demand(loader, entry) for entry in entries.values()]


def _own_folder(name: str) -> str:
    return paths.name(paths.parent(name))


def note_same_name(
    loader: Loader, lost: Document, kept: Document, title: str, what: str, is_variant: bool = False
) -> None:
    """One of two definitions with one name is lost. A variant is the same one in another place."""
    loader.pass_over(lost.path, f"{kept.path} has the same name")
    if lost.content[lost.body.start :].split() == kept.content[kept.body.start :].split() and (
        lost.front.text("description") == kept.front.text("description")
    ):
        return
    cause = Cause(
        f"{kept.path} has the same name",
        "Give each its own `name`, or remove one.",
        lost.front.span_of("name"),
        others=((kept.path, f"the other {what}"),),
    )._replace(subject=f"{what}s with one name", may_be_for_others=is_variant, recurs=True)
    effect = f"Only one of two {what}s named `{shortened(title)}` is loaded"
    severity = Severity.INFO if is_variant else Severity.WARNING
    loader.note(ProblemKind.HIDDEN, lost, effect, cause, severity)


def on_demand(loader: Loader, entry: ListingEntry) -> ListingEntry:
    """Record that an entry's text is sent when it is used."""
    why, scope = f"when the {entry.role.value} is used", Scope(entry.folder)
    spans = [entry.document.body]
    loader.send(entry.name, why, scope=scope, spans=spans, tier=Tier.ON_DEMAND, role=entry.role)
    return entry


def _skill_files(loader: Loader, policy: SkillPolicy, folder: str) -> Iterator[str]:
    if not loader.files(folder):  # this also notes a broken link to the folder
        return
    for name, depth in loader.snapshot.cached(_candidates, folder):
        is_skill = _is_flat_skill if depth == 1 else _is_skill
        if is_skill(loader, policy, name, folder):
            yield name


def _is_skill(loader: Loader, policy: SkillPolicy, name: str, folder: str) -> bool:
    depth = name.count("/") - folder.count("/")
    has_name = paths.name(name) == FILE or folder.endswith(policy.any_name_in)
    if depth > 2 and _is_inside_a_skill(loader, name, folder):
        # An example or a template. It is listed if it is well formed, and not reported if not.
        example = loader.store.get(name) if has_name and policy.deep else None
        return bool(example and not _why_dropped(example, policy, _own_folder(name)))
    if has_name and (depth == 2 or policy.deep):
        return True
    if (document := loader.store.get(name)) and not document.is_empty:
        _note_misplaced(loader, name, folder, depth, has_name)
    return False


def _is_flat_skill(loader: Loader, policy: SkillPolicy, name: str, folder: str) -> bool:
    if not name.endswith(".md"):
        loader.open(name)  # notes a link to a skill that is broken or checked out as text
    elif (document := loader.store.get(name)) and not document.is_empty:
        if folder.endswith(policy.flat_in) and document.front.text("description"):
            return True
        _note_flat_file(loader, name, document)
    return False


def _note_misplaced(loader: Loader, name: str, folder: str, depth: int, has_name: bool) -> None:
    if has_name:
        advice = f"Move the skill's folder directly into {folder}."
        loader.ignore(name, f"skills are sought only one level below {folder}", advice)
    elif depth == 2 and not loader.snapshot.exists(right := f"{paths.parent(name)}/{FILE}"):
        fix = Fix(f"Rename it to {FILE}", renames=((name, right),))
        loader.ignore(name, f"the name must be exactly {FILE}", f"Rename it to {FILE}.", fix)


def _candidates(snapshot: Snapshot, folder: str) -> list[tuple[str, int]]:
    """What in a folder of skills is one, or may be meant as one, with its depth."""
    found = []
    for name in snapshot.walk(folder):
        depth, last = name.count("/") - folder.count("/"), paths.name(name)
        is_flat = depth == 1 and not is_note(name) and last not in ("AGENTS.md", "CLAUDE.md")
        if last.lower() in ("skill.md", "skills.md") or (
            is_flat and (name in snapshot.tree.links or paths.suffix(last) in ("", ".md"))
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
        loader.report(problem._replace(recurs=True))
        return None
    front, folder = document.front, _own_folder(name)
    if cause := document.cached(_why_dropped, policy, folder):
        loader.drop(ProblemKind.SKILL, document, "This skill is dropped", cause, Severity.ERROR)
        return None
    if cause := headers.why_unreadable(document, policy.tolerates, policy.reads_after_blank):
        if front.opening is not Opening.ABSENT:
            loader.note(ProblemKind.SKILL, document, "This skill's description is lost", cause)
        return ListingEntry(folder, "", name, document, level)
    title = folder if policy.names_by_folder else front.text("name") or folder
    return ListingEntry(title, front.text("description"), name, document, level)


def _why_dropped(document: Document, policy: SkillPolicy, folder: str) -> Cause | None:
    if document.text.mark and not policy.reads_bom:
        advice = "Save it as UTF-8 without a byte order mark."
        return Cause("it starts with a byte order mark", advice, recurs=True)
    cause = headers.why_unreadable(document, policy.tolerates, policy.reads_after_blank)
    is_strict = (
        document.front.opening is Opening.FIRST_LINE and policy.tolerates < YamlError.QUOTING
    )
    if cause and (policy.needs_header or is_strict):
        return cause
    if policy.needs_name and not document.front.text("name"):
        return _no_name(document, folder)
    return _why_invalid(document, policy, folder)


def _no_name(document: Document, folder: str) -> Cause:
    at, line = document.text.line_at(document.front.start).end + 1, f"name: {folder}"
    can_add = "name" not in document.front.fields and re.fullmatch(r"[a-z][\w-]*", folder)
    fix = Fix("Add the name", (Edit(document.path, at, at, f"{line}\n"),)) if can_add else None
    return Cause("it has no `name`", f"Add `{line}` to the front matter.", fix=fix, recurs=True)


def _why_invalid(document: Document, policy: SkillPolicy, folder: str) -> Cause | None:
    front, description = document.front, document.front.text("description")
    if policy.needs_description and not description:
        return NO_DESCRIPTION
    if 0 < policy.max_description < len(description):
        reason = f"its description is longer than {policy.max_description:,} characters"
        span = front.span_of("description")
        return Cause(reason, "Shorten the description.", span, kind=ProblemKind.DESCRIPTION_CUT)
    if policy.name_error and (reason := policy.name_error(document, folder)):
        advice = "Give the skill and its folder one short, lower-case name."
        return Cause(reason, advice, front.span_of("name"), recurs=True)
    return None


def breaks_name_rule(document: Document, folder: str) -> str:
    """A `name_error` for agents that hold skills to the standard's rule for names."""
    is_valid = re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", document.front.text("name") or folder)
    return "" if is_valid else "its name is not lower-case letters, digits and single hyphens"
