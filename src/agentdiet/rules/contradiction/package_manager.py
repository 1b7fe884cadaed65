import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from agentdiet import manifests
from agentdiet.common import paths
from agentdiet.findings import Place, Related
from agentdiet.manifests.names import MANAGERS
from agentdiet.mentions import managers
from agentdiet.mentions.managers import ManagerMention, Use
from agentdiet.mentions.phrases import Phrase
from agentdiet.mentions.scope import scope_of
from agentdiet.project import Project
from agentdiet.rules.contradiction import applicability, conflicts
from agentdiet.rules.contradiction.conflicts import Conflict
from agentdiet.rules.rule import Example
from agentdiet.rules.verdicts import Signals

WHAT = """
Compares the package manager that instructions order, or show in a command, with `packageManager`
and the lockfiles of the nearest package. It knows npm, pnpm, Yarn and Bun; uv, Poetry, Pipenv and
PDM; and Maven and Gradle. It follows `cd`, and a folder that the sentence or a heading names. It
also reports `bun test`, which starts Bun's own runner, where the `test` script runs another.

Bans, global installs, publishing, `pip`, and lists of one command for each manager are left alone.
These are leads only: a manager in a skill or a command, or in a file that also names the right one,
and a stray command that works all the same (`npm run`, `uv run`), unless the file has three.
"""
WHY = """
An agent that installs with the wrong package manager ignores the lockfile and leaves a second one.
"""
_PNPM = {"package.json": '{"packageManager": "pnpm@10.0.0"}\n', "pnpm-lock.yaml": ""}
EXAMPLE = Example(
    {"AGENTS.md": "Run `npm install` first.\n", **_PNPM},
    corrected={"AGENTS.md": "Run `pnpm install` first.\n"},
)
_A_HABIT = 3
_WORDS_BEFORE_AN_ORDER = 6
_RUN_ANYWHERE = ("npm", "bun", "uv")
_IN_A_FOLDER = r"(?i)\b(?:in|from) `\w[\w.-]*/[\w/-]*`"


class Sign(NamedTuple):
    """A manifest that declares a manager, or a file of the manager's own."""

    manager: str
    place: Place
    is_declaration: bool = False


class ManagerComparison(NamedTuple):
    against: Sign | None = None
    is_sure: bool = False
    is_elsewhere: bool = False  # the command is for a folder that is not in the repository
    is_mixed: bool = False  # packages within the statement's reach use different managers


_RIGHT, _ELSEWHERE = ManagerComparison(), ManagerComparison(is_elsewhere=True)


def comparisons(project: Project) -> list[tuple[ManagerMention, ManagerComparison]]:
    signs = _signs(project)
    # Usually no other manager has left a trace, and then any mention of this one is right.
    traces = [{s.manager for found in each.values() for s in found} for each in signs.values()]
    only = {manager for found in traces if len(found) == 1 for manager in found}
    documents = (each for each in project.documents if not managers.named_in(each) <= only)
    return [
        (one, _RIGHT if one.manager in only else _judge(project, one, signs[one.ecosystem]))
        for document in documents
        for one in document.cached(managers.find)
    ]


def _signs(project: Project) -> dict[str, dict[str, list[Sign]]]:
    """By ecosystem and folder."""
    found = [
        Sign(declared.name, declared.place, is_declaration=True)
        for manifest in manifests.own(project)
        for declared in manifest.managers
        if declared.name in MANAGERS
    ]
    for manager, (_, *files) in MANAGERS.items():
        own = applicability.by_folder(project, files).values()
        found += [Sign(manager, Place(path)) for each in own for path in each]
    signs: dict[str, dict[str, list[Sign]]] = {kind: {} for kind, *_ in MANAGERS.values()}
    for sign in found:
        signs[MANAGERS[sign.manager][0]].setdefault(paths.parent(sign.place.path), []).append(sign)
    return signs


def _judge(
    project: Project, mention: ManagerMention, signs: dict[str, list[Sign]]
) -> ManagerComparison:
    document, block = mention.phrase.document, mention.phrase.block
    named = scope_of(project, document).named_folders(block)
    if (base := _working_folder(project, mention)) is None or (
        not named and re.search(_IN_A_FOLDER, mention.phrase.sentence)
    ):
        return _ELSEWHERE
    scope = applicability.folders(project, document, block, signs, base)
    if scope.named:
        return _weigh(mention.manager, [sign for folder in scope.named for sign in signs[folder]])
    nearest = signs[scope.around[0]] if scope.around else []
    below = [sign for folder in scope.below for sign in signs[folder]]
    is_for_a_package = any(manifests.in_folder(project, folder) for folder in named)
    return _against_nearest(mention, nearest, below, is_for_a_package)


def _working_folder(project: Project, mention: ManagerMention) -> str | None:
    """None if the command goes to a folder that is not here."""
    if not (written := mention.working_folder):
        return ""
    home = applicability.home(project, mention.phrase.document)
    readings = (paths.join(start, written.removeprefix("../")) for start in (home, ""))
    return next(filter(project.snapshot.is_folder, readings), "") or None


def _against_nearest(
    mention: ManagerMention, nearest: list[Sign], below: list[Sign], is_for_a_package: bool
) -> ManagerComparison:
    manager = mention.manager
    result = _weigh(manager, nearest or below)
    # An order for one package is a choice, which the lockfile of a folder above does not refute.
    if mention.use is Use.ORDERS and is_for_a_package:
        result = result._replace(is_sure=False)
    if (result.against or not nearest) and any(sign.manager == manager for sign in below):
        # An order for the whole repository is not made right by one corner of it.
        is_order = nearest and mention.use is Use.ORDERS
        return result._replace(is_sure=False) if is_order else ManagerComparison(is_mixed=True)
    return result


def _weigh(manager: str, signs: list[Sign]) -> ManagerComparison:
    own = [sign for sign in signs if sign.manager == manager]
    if not own:
        return ManagerComparison(next(iter(signs), None), is_sure=bool(signs))
    # A lockfile that was left behind does not outweigh `packageManager`.
    pinned = [sign for sign in signs if sign.is_declaration and sign.place.path.endswith(".json")]
    if pinned and not any(sign.is_declaration for sign in own):
        is_locked = any(s.manager == pinned[0].manager and not s.is_declaration for s in signs)
        return ManagerComparison(pinned[0], is_sure=is_locked)
    return _RIGHT


def _all(project: Project) -> Iterator[Conflict]:
    yield from _wrong_managers(project)
    for document in (each for each in project.documents if "bun" in each.vocabulary):
        for _, _, phrase in document.cached(managers.find):
            is_test = re.match(r"bun test(?![\w:-])", phrase.text + phrase.after)
            if is_test and (conflict := _bun_test(project, phrase)):
                yield conflict


def _wrong_managers(project: Project) -> Iterator[Conflict]:
    compared = project.cached(comparisons)
    # A file that uses a manager in some other repository may mean that one throughout.
    elsewhere = {(m.phrase.document, m.manager) for m, found in compared if found.is_elsewhere}
    counts = Counter((m.phrase.document, m.manager) for m, found in compared if found.against)
    for mention, (sign, is_sure, is_elsewhere, _) in compared:
        if sign is None:
            yield Conflict(mention.phrase, Signals(holds=not is_elsewhere, unseen=is_elsewhere))
            continue
        # A file that shows only the wrong manager teaches it, even with commands that work.
        document = mention.phrase.document
        is_alone = sign.manager not in managers.named_in(document)
        teaches = is_alone and counts[document, mention.manager] >= _A_HABIT
        signals = Signals(
            unseen=mention.use < Use.ORDERS and (document, mention.manager) in elsewhere,
            qualified=not mention.is_meant,
            refuted=is_sure,
            uncertain=not (teaches or _does_harm(mention, is_alone)),
        )
        proof = "declares" if sign.is_declaration else "belongs to"
        yield Conflict(
            mention.phrase,
            signals,
            mention.manager,
            f"This says to use {mention.manager}, but {sign.place.path} {proof} {sign.manager}.",
            f"Give the commands for {sign.manager}, or switch the repository to {mention.manager}.",
            (Related(sign.place, f"the repository uses {sign.manager}"),),
        )


def _does_harm(mention: ManagerMention, is_alone: bool) -> bool:
    # "`npm install` breaks the lockfile" tells of a command, and does not give it.
    is_subject = re.match(r"[^`]*` (?:will |\w+s )(?!dep|pack|all)", mention.phrase.after)
    if mention.use is Use.ADDS or (is_subject and len(mention.phrase.opening) < 2):
        return False
    # Deep in a sentence, a command is described rather than given.
    if mention.use < Use.ORDERS and len(mention.phrase.opening) > _WORDS_BEFORE_AN_ORDER:
        return False
    if mention.use is Use.RUNS:
        return is_alone and mention.manager not in _RUN_ANYWHERE
    return is_alone or mention.use is Use.ORDERS or mention.phrase.block.is_code


def _bun_test(project: Project, phrase: Phrase) -> Conflict | None:
    holders = manifests.by_folder(project)
    scope = applicability.folders(project, phrase.document, phrase.block, holders)
    near = [m for f in (*scope.around, *scope.below) for m in manifests.in_folder(project, f)]
    tested = next((manifest for manifest in near if "test" in manifest.scripts), None)
    runner = tested and re.search("vitest|jest", tested.scripts["test"])
    if not (tested and runner) or any("bun test" in s for m in near for s in m.scripts.values()):
        return None
    file = tested.document
    return Conflict(
        phrase,
        Signals(
            refuted=True, qualified=bool(phrase.qualifiers) or "bun run test" in phrase.sentence
        ),
        "bun test",
        f"`bun test` starts Bun's own test runner, but the test script in {file.path} "
        f"runs {runner[0]}.",
        "Write `bun run test`.",
        (Related(file.place(file.span_of('"scripts"', '"test"')), "the test script"),),
    )


RULE = conflicts.rule(
    "contradiction/package-manager",
    "The instructions name another package manager than the repository uses.",
    WHAT,
    WHY,
    EXAMPLE,
    _all,
)
