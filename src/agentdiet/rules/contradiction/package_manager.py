import re
from collections import Counter
from collections.abc import Iterator

from agentdiet import manifests
from agentdiet.findings import Related
from agentdiet.project import Project
from agentdiet.rules.contradiction import applicability, conflicts, declared_managers, managers
from agentdiet.rules.contradiction.conflicts import Conflict
from agentdiet.rules.contradiction.managers import ManagerMention, Use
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


def _all(project: Project) -> Iterator[Conflict]:
    yield from _wrong_managers(project)
    yield from _bun_test(project)


def _wrong_managers(project: Project) -> Iterator[Conflict]:
    compared = project.cached(declared_managers.comparisons)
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


def _bun_test(project: Project) -> Iterator[Conflict]:
    for document in project.documents:
        for mention in document.cached(managers.find) if "bun test" in document.content else ():
            phrase = mention.phrase
            if not re.match(r"bun test(?![\w:-])", phrase.text + phrase.after):
                continue
            scope = applicability.folders(project, phrase, manifests.by_folder(project))
            near = [
                m for f in (*scope.around, *scope.below) for m in manifests.in_folder(project, f)
            ]
            tested = [manifest for manifest in near if "test" in manifest.scripts]
            runner = re.search("vitest|jest", tested[0].scripts["test"]) if tested else None
            if runner and not any("bun test" in s for m in near for s in m.scripts.values()):
                file = tested[0].document
                is_qualified = bool(phrase.qualifiers) or "bun run test" in phrase.sentence
                yield Conflict(
                    phrase,
                    Signals(refuted=True, qualified=is_qualified),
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
