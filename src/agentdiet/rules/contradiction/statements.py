import itertools
import re
from collections.abc import Iterator
from typing import NamedTuple

from agentdiet import manifests
from agentdiet.documents.sentences import words
from agentdiet.findings import Finding, Related
from agentdiet.manifests import ranges
from agentdiet.mentions import styles
from agentdiet.mentions.managers import Use
from agentdiet.mentions.phrases import Phrase
from agentdiet.mentions.scope import scope_of
from agentdiet.mentions.versions import Sense
from agentdiet.project import Project
from agentdiet.rules.contradiction import (
    applicability,
    conflicts,
    copies,
    formatter,
    package_manager,
    version,
)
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
_SIDES = {"frontend", "backend", "client", "server", "mobile"}
_WORD = r"[^\W\d_]\w*[+#]*|(?<=\s)\d[\d.]*"


class Statement(NamedTuple):
    setting: str
    value: str
    words: str
    phrase: Phrase
    is_firm: bool = True  # one of two statements must be, for a warning
    is_borne_out: bool = False  # by some package; if both are, each is about its own
    languages: frozenset[str] = frozenset()


def observe(project: Project) -> Iterator[Observation]:
    compared, clashes = project.cached(version.comparisons), list(_clashes(project))
    settled = {stated.phrase.place[:2] for stated, found in compared if found.against}
    yield from clashes
    yield from copies.observe(project, settled | {c.document.place(c.span)[:2] for c in clashes})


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
                pairs = ((a, b) for b in odd for a in usual if _compete(project, a, b))
                found = (_clash(project, *pair) for pair in pairs)
                yield from sorted(found, key=lambda one: not is_warning(one.signals))[:1]


def _versions(project: Project) -> Iterator[Statement]:
    for stated, found in project.cached(version.comparisons):
        is_open = stated.sense is not Sense.FEATURES and not (found.against and found.matters)
        if stated.is_plain and is_open and not (phrase := stated.phrase).qualifiers:
            setting, value = f"{stated.key} {stated.sense.name}", ranges.written(stated.release)
            is_firm = len(phrase.opening) < 3 and not (found.is_allowed or found.is_confirmed)
            yield Statement(setting, value, stated.words, phrase, is_firm, found.is_confirmed)


def _managers(project: Project) -> Iterator[Statement]:
    for mention, found in project.cached(package_manager.comparisons):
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


def _compete(project: Project, one: Statement, other: Statement) -> bool:
    """Whether one agent may have to follow both statements for the same thing."""
    a, b = one.phrase, other.phrase
    is_one_sentence = a.block is b.block and a.sentence == b.sentence
    if is_one_sentence or (one.is_borne_out and other.is_borne_out):
        return False
    return (
        (_are_for_one_language(project, one, other) or not _are_limited(one, other))
        and bool(applicability.shared_agents(project, a.document, b.document))
        and any(conflicts.speaks_for_project(project, phrase) for phrase in (a, b))
        and _part(project, a) == _part(project, b)
    )


def _are_limited(one: Statement, other: Statement) -> bool:
    """A language in a statement's own words makes it an exception; one in a glob may be chance."""
    is_exception = styles.named_languages(one.phrase) or styles.named_languages(other.phrase)
    return bool(is_exception or (one.languages and other.languages))


def _is_sure(project: Project, one: Statement, other: Statement) -> bool:
    a, b = one.phrase, other.phrase
    return (
        (one.is_firm or other.is_firm)
        and _are_for_one_language(project, one, other)
        and (a.block is not b.block or a.block.is_code)  # in one paragraph, one explains the other
        and all(conflicts.speaks_for_project(project, phrase) for phrase in (a, b))
        and applicability.home(project, a.document) == applicability.home(project, b.document)
        and not _are_set_apart(project, a, b)
    )


def _clash(project: Project, one: Statement, other: Statement) -> Observation:
    a, b = one.phrase, other.phrase
    where = "line " if a.document is b.document else f"{a.place.path}:"
    finding = Finding(
        b.place,
        f"This says {other.words}, but {where}{a.place.line} says {one.words}.",
        "Keep one of the two, or say which files each is for.",
        " against ".join(sorted((one.words, other.words))),
        applicability.shared_agents(project, a.document, b.document),
        related=(Related(a.place, f"this says {one.words}"),),
    )
    signals = Signals(refuted=True, differs=True, uncertain=not _is_sure(project, one, other))
    return Observation(b.document, b.span, signals, lambda: finding)


def _are_set_apart(project: Project, one: Phrase, other: Phrase) -> bool:
    """Whether an author put two statements of one file under different subjects."""
    document, first, second = one.document, _topics(one), _topics(other)
    if other.document is not document or first <= second or second <= first:
        return False
    return not copies.were_in_two_files(project, document, one.line, other.line)


def _topics(phrase: Phrase) -> set[str]:
    """A label as general as "Conventions" does not set a statement apart."""
    return {
        each for each in phrase.labels if not _GENERAL.issuperset(re.findall(_WORD, each.lower()))
    }


def _are_for_one_language(project: Project, one: Statement, other: Statement) -> bool:
    if not one.languages and not other.languages:
        return True
    present = manifests.ecosystems(project)
    sole = present if len(present) == 1 else set()
    return bool((one.languages or sole) & (other.languages or sole))


def _part(project: Project, phrase: Phrase) -> set[str]:
    """The packages, or the side of the project, that a statement is about."""
    folders = scope_of(project, phrase.document).named_folders(phrase.block)
    said = words(" ".join([phrase.sentence, *phrase.labels]))
    return {*_SIDES.intersection(said), *folders[:1]}


RULE = by_table(
    "contradiction/statements",
    "Two statements that reach the same agent disagree.",
    WHAT,
    WHY,
    EXAMPLE,
    observe,
)
