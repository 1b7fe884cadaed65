"""Skills: folders with a SKILL.md, whose name and description go into a listing."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from agentdiet import paths
from agentdiet.agents import headers
from agentdiet.agents.loader import Loader
from agentdiet.agents.model import Role, Scope, Snag, Tier, Trouble
from agentdiet.documents.document import Document
from agentdiet.documents.front_matter import Damage, Opening
from agentdiet.findings import Edit, Fix, Severity
from agentdiet.wording import counted

FILE = "SKILL.md"
NO_DESCRIPTION = headers.Fault("it has no `description`", "Say what it does and when to use it.")


class Entry(NamedTuple):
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


class Policy(NamedTuple):
    """What an agent demands of a skill. The defaults are the Agent Skills standard's advice."""

    folders: tuple[str, ...]  # where names clash, the first wins
    deep: bool = False  # finds skills/group/name/SKILL.md
    tolerates: Damage = Damage.QUOTING
    needs_header: bool = True
    needs_name: bool = False
    needs_description: bool = True
    reads_bom: bool = True
    reads_after_blank: bool = False
    names_by_folder: bool = False
    keeps_twins: bool = False
    longest_description: int = 0  # a longer one drops the skill
    objection: Callable[[Document, str], str] | None = None  # more demands, given its folder's name


def read(loader: Loader, policy: Policy, levels: Iterable[str]) -> list[Entry]:
    """The skills that the agent accepts. Their bodies are recorded as on-demand."""
    entries: dict[tuple[object, ...], Entry] = {}
    for level in levels:
        for folder in policy.folders:
            for name in _skill_files(loader, policy, paths.join(level, folder)):
                entry = _accept(loader, policy, name, level)
                if entry is None:
                    continue
                identity = entry.document.path if policy.keeps_twins else entry.title
                winner = entries.setdefault((identity, level in loader.chain or level), entry)
                if winner.document is not entry.document:
                    loader.pass_over(entry.document.path, f"{winner.name} has the same name")
    for entry in entries.values():
        open_on_demand(loader, entry)
    return list(entries.values())


def open_on_demand(loader: Loader, entry: Entry) -> None:
    why, spans = f"when the {entry.role.value} is used", [entry.document.body]
    loader.send(
        entry.name,
        why,
        scope=Scope(entry.folder),
        spans=spans,
        tier=Tier.ON_DEMAND,
        role=entry.role,
    )


def _skill_files(loader: Loader, policy: Policy, folder: str) -> Iterator[str]:
    names = loader.files(folder)
    homes = {paths.parent(name) for name in names if paths.name(name) == FILE}
    for name in names:
        depth = name.count("/") - folder.count("/")
        if paths.name(name) == FILE and (depth == 2 or (depth > 2 and policy.deep)):
            yield name
        elif homes.intersection(paths.lineage(paths.parent(paths.parent(name)))[1:]):
            continue  # a part of another skill
        elif paths.name(name) == FILE and depth > 2 and loader.library.get(name):
            advice = f"Move the skill's folder directly into {folder}."
            loader.ignore(name, f"skills are sought only one level below {folder}", advice)
        elif depth == 1 and (name in loader.snapshot.tree.links or not paths.suffix(name)):
            loader.open(name)  # notes a link to a skill that is broken or checked out as text
        elif depth == 2 and paths.name(name).upper() == FILE.upper() and loader.library.get(name):
            if paths.parent(name) not in homes:
                right = paths.join(paths.parent(name), FILE)
                fix = Fix(f"Rename it to {FILE}", renames=((name, right),))
                loader.ignore(
                    name,
                    f"the name must be {FILE}, in this letter case",
                    f"Rename it to {FILE}.",
                    fix,
                )
    for name, document in loader.strays(folder, ".md"):
        if paths.parent(name) == folder and paths.name(name) not in ("AGENTS.md", "CLAUDE.md"):
            title = document.front.text("name") if paths.name(name) == FILE else paths.stem(name)
            right = f"{folder}/{title or 'NAME'}/{FILE}"
            sure = bool(document.front.text("description"))
            fix = Fix(f"Move it to {right}", renames=((name, right),)) if sure and title else None
            loader.ignore(
                name, f"a skill is a folder that holds {FILE}", f"Move it to {right}.", fix, sure
            )


def _accept(loader: Loader, policy: Policy, name: str, level: str) -> Entry | None:
    document = loader.open(name)
    if document is None:
        return None
    own_folder = paths.name(paths.parent(name))
    if fault := _fault(policy, document, own_folder):
        loader.pass_over(document.path, fault.reason)
        loader.snag(fault.snag(Trouble.SKILL, document, "This skill is dropped", Severity.ERROR))
        return None
    front = document.front
    readable = headers.is_readable(document, policy.tolerates, policy.reads_after_blank)
    if not readable and front.opening is not Opening.ABSENT:
        fault = headers.fault(document, policy.tolerates, policy.reads_after_blank)
        if fault:
            loader.snag(fault.snag(Trouble.SKILL, document, "This skill's description is lost"))
    title = front.text("name") if readable and not policy.names_by_folder else ""
    description = front.text("description") if readable else ""
    return Entry(title or own_folder, description, name, document, level)


def _fault(policy: Policy, document: Document, own_folder: str) -> headers.Fault | None:
    front = document.front
    if document.text.mark and not policy.reads_bom:
        return headers.Fault("it starts with a byte order mark", "Save it as UTF-8 without one.")
    is_bare = front.opening is not Opening.FIRST_LINE and not policy.needs_header
    forgiven = is_bare or (policy.tolerates >= Damage.QUOTING and not policy.needs_header)
    if not forgiven and (
        fault := headers.fault(document, policy.tolerates, policy.reads_after_blank)
    ):
        return fault
    if policy.needs_name and not front.text("name"):
        at = document.text.line_at(front.start).end + 1
        fix = Fix("Add the name", (Edit(document.path, at, at, f"name: {own_folder}\n"),))
        return headers.Fault("it has no `name`", f"Add `name: {own_folder}`.", fix=fix)
    description = front.text("description")
    if policy.needs_description and not description:
        return NO_DESCRIPTION
    if 0 < policy.longest_description < len(description):
        reason = f"its description is longer than {policy.longest_description:,} characters"
        return headers.Fault(
            reason,
            "Shorten the description.",
            front.span_of("description"),
            trouble=Trouble.DESCRIPTION_CUT,
        )
    if policy.objection and (reason := policy.objection(document, own_folder)):
        return headers.Fault(
            reason, "Give the skill and its folder one lower-case name.", front.span_of("name")
        )
    return None


def plain_line(entry: Entry) -> str:
    return f"- {entry.title}: {entry.description}" if entry.description else name_only(entry)


def name_only(entry: Entry) -> str:
    return f"- {entry.title}"


def cut_description(loader: Loader, entry: Entry, longest: int) -> Entry:
    lost = len(entry.description) - longest
    if lost <= 0:
        return entry
    document = entry.document
    loader.snag(
        Snag(
            Trouble.DESCRIPTION_CUT,
            document.path,
            f"The last {counted(lost, 'character')} of this description {'is' if lost == 1 else 'are'} cut",
            f"the limit is {longest:,}",
            "Shorten it, and put first when to use it.",
            Severity.ERROR,
            document.front.span_of("description"),
            subject=f"over {longest}",
            size=lost,
        )
    )
    return entry._replace(description=entry.description[:longest])


class Budget(NamedTuple):
    """The room in a listing. What does not fit is listed by name only, or not at all."""

    characters: int
    limit: str  # in words, for the message
    keeps_names: bool = True
    names_first: bool = False  # every name is paid for before any description
    stops: bool = True  # after one entry does not fit, none does


def announce(
    loader: Loader,
    entries: Iterable[Entry],
    line: Callable[[Entry], str] = plain_line,
    budget: Budget | None = None,
) -> None:
    """Put entries in the agent's listing."""
    entries = list(entries)
    always = [entry for entry in entries if entry.folder in loader.chain]
    left_out = _overflow(always, line, budget) if budget else []
    names_left_out = {entry.name for entry in left_out}
    for entry in entries:
        text = line(entry)
        if entry.name in names_left_out and budget:
            text = name_only(entry) if budget.keeps_names else ""
        elif entry.description and entry.description[:20] in text:
            _note_comment(loader, entry)
        if text:
            loader.announce(entry.name, text, entry.role, entry.folder)
    if left_out and budget:
        first = left_out[0].document
        how = "by name only" if budget.keeps_names else "not at all"
        loader.snag(
            Snag(
                Trouble.LISTING_FULL,
                first.path,
                f"{len(left_out)} of {len(always)} skills and commands, from this one on, are listed {how}",
                f"the listing is limited to {budget.limit}",
                "Shorten descriptions, or remove or disable the skills that are not needed.",
                span=first.front.span_of("description"),
                others=tuple((entry.document.path, "also left out") for entry in left_out[1:10]),
                subject=f"listing of {loader.agent}",
                size=len(left_out),
            )
        )


def _overflow(entries: list[Entry], line: Callable[[Entry], str], budget: Budget) -> list[Entry]:
    prepaid = {e.name: len(name_only(e)) + 1 if budget.names_first else 0 for e in entries}
    room = budget.characters - sum(prepaid.values())
    left_out: list[Entry] = []
    for entry in entries:
        cost = len(line(entry)) + 1 - prepaid[entry.name]
        if cost and (cost > room or (left_out and budget.stops)):
            left_out.append(entry)
        else:
            room -= cost
    return left_out


def _note_comment(loader: Loader, entry: Entry) -> None:
    """YAML ends an unquoted value at " #". With a space after it, that is a real comment."""
    field = entry.document.front.fields.get("description")
    if field and field.written[:1].isalnum() and (found := re.search(r" #\S", field.written)):
        if found[0] in entry.description:
            return
        fault = headers.Fault(
            'YAML reads an unquoted " #" as the start of a comment',
            "Put the description in quotes.",
            field.value_span._replace(start=field.value_start + found.start() + 1),
            headers.quote(entry.document, [field]),
        )
        loader.snag(
            fault.snag(Trouble.SKILL, entry.document, "The description is cut here", Severity.ERROR)
        )


def list_plainly(loader: Loader, policy: Policy, levels: Iterable[str] = ("",)) -> None:
    """For agents that list each skill's name and description, with no known limit."""
    announce(loader, read(loader, policy, levels))


def subagents(loader: Loader, folder: str, needs_description: bool = True) -> Iterator[Entry]:
    """Markdown subagents of an agent that is lenient about them."""
    for name, document in loader.documents(folder, ".md", deep=False):
        front = document.front
        if front.text("description") or (not needs_description and front.fields):
            title = front.text("name") or paths.name(name).partition(".")[0]
            entry = Entry(title, front.text("description"), name, document, "", Role.SUBAGENT)
            open_on_demand(loader, entry)
            yield entry


def breaks_name_rule(document: Document, folder: str) -> str:
    """An `objection` for agents that hold skills to the standard's rule for names."""
    is_valid = re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", document.front.text("name") or folder)
    return "" if is_valid else "its name is not lower-case letters, digits and single hyphens"
