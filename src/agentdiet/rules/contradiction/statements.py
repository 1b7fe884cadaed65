import itertools
import re
from collections.abc import Iterator
from typing import NamedTuple

from agentdiet.documents.sentences import words
from agentdiet.findings import Finding, Related
from agentdiet.manifests import ranges
from agentdiet.mentions.phrases import Phrase
from agentdiet.mentions.scope import scope_of
from agentdiet.mentions.versions import Sense
from agentdiet.project import Project
from agentdiet.rules.contradiction import (
    applicability,
    conflicts,
    copies,
    declared_managers,
    declared_versions,
    formatter,
    styles,
)
from agentdiet.rules.contradiction.managers import Use
from agentdiet.rules.rule import Example, by_table
from agentdiet.rules.verdicts import Observation, Signals, is_warning

WHAT = """
Reports two statements that give one setting two values and reach the same agent for the same files:
the package manager, a version, indentation, quotes, semicolons or line length. It also reports a
sentence that the instruction files at the root have twice, but for one number or code span. One
file may list several things in the same words, so there it is a warning only for two numbers in the
same context, or if git shows that the sentences came from two files.

Statements for different languages or folders do not disagree, and nor do a rule and its stated
exception. It is a lead only if a file for one folder overrides a wider one, or if each
statement has a heading of its own in one file. Where the repository shows which of the two is
wrong, the other contradiction rules report that one instead.
"""
WHY = "Given two instructions that disagree, an agent may follow either one."
EXAMPLE = Example(
    {"AGENTS.md": "# Style\n\n- Indent with tabs.\n- Use 2 spaces for indentation.\n"},
    corrected={"AGENTS.md": "# Style\n\n- Indent with tabs.\n"},
)
MAX_OF_A_VALUE = 12  # keeps the pairs few, however often a thing is said
_NOT = "not "
# A heading made only of these words does not limit what the text below it is about.
_GENERAL = frozenset(
    """
    a about additional agent agents ai all and assistant basic best code codebase coding common
    constraints convention conventions core critical dev developer development essential
    expectations for general global guidance guide guideline guidelines important information
    instructions key main md misc miscellaneous more notes of other our overview policies policy
    practices principles project quality quick reference reminder reminders repo repository
    requirements rule rules s shared standards style summary team the this tips working
    """.split()  # noqa: SIM905 - a word list reads best as text
)
_WORD = re.compile(r"[^\W\d_]\w*[+#]*|(?<=\s)\d[\d.]*")


class Statement(NamedTuple):
    setting: str
    value: str
    words: str
    phrase: Phrase
    is_firm: bool = True  # one of two statements must be, for a warning
    is_borne_out: bool = False  # by some package; if both are, each is about its own
    languages: frozenset[str] = frozenset()


def observe(project: Project) -> Iterator[Observation]:
    wrong = (
        s.phrase for s, found in project.cached(declared_versions.comparisons) if found.against
    )
    clashes = list(_clashes(project))
    places = [(phrase.document, phrase.span) for phrase in wrong] + [one[:2] for one in clashes]
    yield from clashes
    yield from copies.observe(project, {document.place(span)[:2] for document, span in places})


def _clashes(project: Project) -> Iterator[Observation]:
    by_setting: dict[str, dict[str, list[Statement]]] = {}
    for statement in itertools.chain(_versions(project), _managers(project), _styles(project)):
        values = by_setting.setdefault(statement.setting, {})
        values.setdefault(statement.value, []).append(statement)
    for values in by_setting.values():
        groups = [
            sorted(group, key=lambda s: not s.is_firm)[:MAX_OF_A_VALUE]
            for group in list(values.values())[:MAX_OF_A_VALUE]
        ]
        for ones, others in itertools.combinations(groups, 2):
            if _differ(ones[0], others[0]):
                # The finding goes to what is said less often, or else later.
                usual, odd = sorted((ones, others), key=len, reverse=True)
                found = (_clash(project, a, b) for b in odd for a in usual)
                if worst := max(
                    filter(None, found), key=lambda o: is_warning(o.signals), default=None
                ):
                    yield worst


def _versions(project: Project) -> Iterator[Statement]:
    for stated, found in project.cached(declared_versions.comparisons):
        is_open = stated.sense is not Sense.FEATURES and not (found.against and found.matters)
        if stated.is_plain and is_open and not stated.phrase.qualifiers:
            yield Statement(
                f"{stated.key} {stated.sense.name}",
                ranges.written(stated.release),
                stated.words,
                stated.phrase,
                is_firm=len(stated.phrase.opening) < 3
                and not (found.is_allowed or found.is_confirmed),
                is_borne_out=found.is_confirmed,
            )


def _managers(project: Project) -> Iterator[Statement]:
    for mention, found in project.cached(declared_managers.comparisons):
        name, phrase, setting = mention.manager, mention.phrase, f"{mention.ecosystem} manager"
        if mention.use < Use.INSTALLS or found.against or mention.working_folder:
            continue
        if mention.is_banned:
            yield Statement(setting, f"{_NOT}{name}", f"never to use {name}", phrase)
        elif not found.is_mixed and mention.is_meant:
            yield Statement(setting, name, f"to use {name}", phrase, mention.use is Use.ORDERS)


def _styles(project: Project) -> Iterator[Statement]:
    settled = {conflict.phrase for conflict in project.cached(formatter.overruled)}
    for document in applicability.standing_documents(project):
        for style in document.cached(styles.find):
            if style.phrase not in settled:
                about = styles.languages(project, style.phrase)
                yield Statement(*style[:2], style.words, style.phrase, languages=about)


def _differ(one: Statement, other: Statement) -> bool:
    if one.value.startswith(_NOT) or other.value.startswith(_NOT):
        return one.value.removeprefix(_NOT) == other.value.removeprefix(_NOT)
    if one.value[0].isdigit() and one.setting not in (styles.INDENT, styles.WIDTH):
        return not ranges.Range(ranges.parse(one.value)).starts_at(ranges.parse(other.value))
    return not styles.agree(one.value, other.value)


def _clash(project: Project, one: Statement, other: Statement) -> Observation | None:
    a, b = one.phrase, other.phrase
    if (one.is_borne_out and other.is_borne_out) or (
        a.block is b.block and a.sentence == b.sentence
    ):
        return None
    same_files = _are_for_one_language(project, one, other)
    # A language in a statement's own words makes it an exception; one in a glob may be chance.
    is_exception = styles.named_languages(a) or styles.named_languages(b)
    if not same_files and (is_exception or (one.languages and other.languages)):
        return None
    agents = applicability.shared_agents(project, a.document, b.document)
    standing = [conflicts.speaks_for_project(project, phrase) for phrase in (a, b)]
    if not agents or not any(standing) or _part(project, a) != _part(project, b):
        return None
    is_sure = (
        (one.is_firm or other.is_firm)
        and same_files
        and not (a.block is b.block and not a.block.is_code)  # one explains the other
        and all(standing)
        and applicability.home(project, a.document) == applicability.home(project, b.document)
        and not _are_set_apart(project, a, b)
    )
    first = a.document.place(a.span)
    where = f"line {first.line}" if a.document is b.document else f"{first.path}:{first.line}"
    finding = Finding(
        b.document.place(b.span),
        f"This says {other.words}, but {where} says {one.words}.",
        "Keep one of the two, or say which files each is for.",
        " against ".join(sorted((one.words, other.words))),
        agents,
        related=(Related(first, f"this says {one.words}"),),
    )
    signals = Signals(refuted=True, differs=True, uncertain=not is_sure)
    return Observation(b.document, b.span, signals, lambda: finding)


def _are_set_apart(project: Project, one: Phrase, other: Phrase) -> bool:
    """Whether an author put two statements of one file under different subjects."""
    document, first, second = one.document, _topics(one), _topics(other)
    if other.document is not document or first <= second or second <= first:
        return False
    spans = (document.text.line_at(phrase.span.start) for phrase in (one, other))
    lines = (document.content[start:end].strip() for start, end in spans)
    return not copies.were_in_two_files(project, document, *lines)


def _topics(phrase: Phrase) -> set[str]:
    """A label as general as "Conventions" does not set a statement apart."""
    return {each for each in phrase.labels if not _GENERAL.issuperset(_WORD.findall(each.lower()))}


def _are_for_one_language(project: Project, one: Statement, other: Statement) -> bool:
    if not one.languages and not other.languages:
        return True
    present = {manifest.ecosystem for manifest in applicability.own_manifests(project)} - {""}
    sole = present if len(present) == 1 else set()
    return bool((one.languages or sole) & (other.languages or sole))


def _part(project: Project, phrase: Phrase) -> set[str]:
    """The packages, or the side of the project, that a statement is about."""
    folders = scope_of(project, phrase.document).named_folders(phrase.block)
    said = words(" ".join([phrase.sentence, *phrase.labels]))
    return {"frontend", "backend", "client", "server", "mobile"}.intersection(said).union(
        folders[:1]
    )


RULE = by_table(
    "contradiction/statements",
    "Two statements that reach the same agent disagree.",
    WHAT,
    WHY,
    EXAMPLE,
    observe,
)
