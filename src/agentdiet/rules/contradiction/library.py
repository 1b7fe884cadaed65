import functools
import itertools
import re
from collections.abc import Iterator

from agentdiet import manifests
from agentdiet.common import caching
from agentdiet.documents.document import Document
from agentdiet.documents.markdown import Block
from agentdiet.documents.sentences import words
from agentdiet.findings import Place, Related
from agentdiet.manifests import names
from agentdiet.manifests.model import Dependency, Manifest
from agentdiet.mentions import phrases
from agentdiet.mentions.names import libraries
from agentdiet.mentions.phrases import Phrase
from agentdiet.mentions.qualifiers import Qualifier, qualifiers_around
from agentdiet.project import Project
from agentdiet.rules.contradiction import applicability, conflicts
from agentdiet.rules.contradiction.conflicts import Conflict
from agentdiet.rules.rule import Example
from agentdiet.rules.verdicts import Signals
from agentdiet.snapshot.history import Claim, Quote, when
from agentdiet.snapshot.view import Snapshot

WHAT = """
Reports a library that the instructions prescribe and no manifest lists, in two cases:

- A manifest had it when the line was written, and has dropped it. This needs git history.
- It is a well-known library, and a manifest lists one that does the same job (Jest where there is
  only Vitest), or lists the other libraries of the same sentence.

A library counts as present if any manifest names it, if it has a config file, if a hook, a Makefile
or a workflow runs it or, in the second case, if the source imports it. Bans, examples and choices
("Jest or Vitest") are left alone. It is a lead only in a release note, if a lockfile still has the
library, or if the line was edited after the library went. Skills and commands are not checked.
"""
WHY = "The agent imports the missing library, or installs it beside the one that does the job."
_VITEST = '{"devDependencies": {"vitest": "^3.0.0"}}\n'
EXAMPLE = Example(
    {"AGENTS.md": "Write tests with Jest.\n", "package.json": _VITEST},
    corrected={"AGENTS.md": "Write tests with Vitest.\n"},
)
MAX_CHARACTERS_AROUND = 2000
MAX_NAMES_ASKED, MAX_MANIFESTS_ASKED = 400, 8  # of history, which is slow to answer
# Libraries that do one job. One with a star can take the place of the others, but is never itself
# missed: it comes with the language or with a rival, or its name is a common word.
_RIVALS = {
    "js": (
        "jest vitest mocha jasmine *ava", "cypress *playwright", "vite *webpack *rspack",
        "prisma drizzle typeorm sequelize *kysely *knex", "eslint biome oxlint",
        "prettier biome *oxfmt *dprint", "redux zustand jotai mobx recoil", "vuex pinia",
        "moment.js day.js date-fns luxon", "zod yup joi valibot", "formik react-hook-form",
        "swr *react-query", "styled-components *tailwindcss *emotion", "*express fastify hono koa",
    ),
    "python": (
        "black *ruff", "flake8 *ruff", "isort *ruff", "pylint *ruff", "mypy *pyright *pyrefly *ty",
        "python-jose pyjwt", "passlib *bcrypt *pwdlib", "flask fastapi django",
    ),
    "csharp": ("xunit nunit mstest tunit", "moq nsubstitute fakeiteasy"),
    "ruby": ("rspec *minitest", "sidekiq *solid_queue"),
    "php": ("pest *phpunit",),
}  # fmt: skip
_BORROWED_NAMES = r"jest-dom|jest-axe|@types/jest|plugin-jest|config-prettier"
_AUTOMATION = "Makefile justfile Taskfile.yml .pre-commit-config.yaml tox.ini flake.nix"
_IMPORTS = """from "{}"|from '{}'|require("{}")|require('{}')|import {}|from {} import"""
_RUNNER = r"\b(?:npx|bunx|exec|run|-m) $"

Holders = dict[str, list[Manifest]]  # by folder


def _conflicts(project: Project) -> Iterator[Conflict]:
    found = manifests.own(project)
    if any(manifest.is_broken for manifest in found):
        return
    holders: Holders = {}
    for manifest in found:
        if manifest.ecosystem:
            holders.setdefault(manifest.folder, []).append(manifest)
    replaced = list(_replaced(project, holders))
    # A library may come with another one, or be copied into the repository.
    imports = {
        form.format(one.subject): one.subject for one in replaced for form in _IMPORTS.split("|")
    }
    imported = {imports[text] for text in project.snapshot.history.in_source(imports)}
    yield from (one for one in replaced if one.subject not in imported)
    explained = {(one.phrase.block, one.phrase.span) for one in replaced}
    dropped = _dropped(project, holders)
    yield from (one for one in dropped if (one.phrase.block, one.phrase.span) not in explained)


def lists(document: Document, key: str) -> bool:
    return key in document.cached(_by_key)


def _by_key(document: Document) -> dict[str, Dependency]:
    if not (manifest := manifests.parse(document)):
        return {}
    direct = (one for one in manifest.dependencies.values() if not one.is_indirect)
    own = (one for one in direct if not one.version.startswith("workspace"))
    return {key: one for one in own for key in manifest.keys[one.name]}


def _in_scope(
    project: Project, document: Document, block: Block, holders: Holders
) -> Iterator[Manifest]:
    scope = applicability.folders(project, document, block, holders)
    folders = dict.fromkeys([*scope.named, *scope.around, *scope.below])
    return (manifest for folder in folders for manifest in holders[folder])


def _replaced(project: Project, holders: Holders) -> Iterator[Conflict]:
    for document in applicability.standing_documents(project):
        for name, ecosystem, rivals in document.cached(_well_known):
            if names.key(name) in project.cached(_all_names):
                continue
            for phrase in document.cached(_prescribing, name):
                in_scope = _in_scope(project, document, phrase.block, holders)
                near = [m for m in in_scope if m.ecosystem == ecosystem]
                listed = {k: d for m in near[::-1] for k, d in m.document.cached(_by_key).items()}
                conflict = _absent(name, phrase, rivals, listed)
                if conflict and not project.cached(_is_present, name):
                    is_brought_in = project.cached(_is_locked, name)
                    yield conflict._replace(signals=Signals()) if is_brought_in else conflict


def _absent(
    name: str, phrase: Phrase, rivals: list[str], listed: dict[str, Dependency]
) -> Conflict | None:
    start = f"This prescribes {phrase.text}, but no manifest lists it"
    markdown, block = phrase.document.markdown, phrase.block
    title = markdown.title(block.heading) if block.heading else ""
    paragraph = "" if block.is_code else markdown.source(block)[:MAX_CHARACTERS_AROUND]
    said = words(f"{phrase.before} {phrase.after}")
    around = words(f"{title} {paragraph}")
    for key in filter(listed.__contains__, map(names.key, rivals)):
        rival = listed[key]
        if key in said and not phrase.opening:  # a list of such libraries in general
            return None
        is_compared = len(phrase.opening) != 1 if key in said else key in around
        return Conflict(
            phrase,
            Signals(refuted=True, uncertain=is_compared or _is_illustration(phrase)),
            name,
            f"{start}, and {rival.document.path} has {rival.name}.",
            f"Describe {rival.name} instead, or add {phrase.text} to the project.",
            (Related(rival.place, f"the project uses {rival.name}"),),
        )
    for other in (listed[word] for word in said if word in listed and word in _known()):
        return Conflict(
            phrase,
            Signals(among_real=True, uncertain=_is_illustration(phrase)),
            name,
            f"{start}.",
            f"Name what the project uses instead, or add {phrase.text} to the project.",
            (Related(other.place, f"{other.name}, which is named with it, is listed here"),),
        )
    return None


def _is_illustration(phrase: Phrase) -> bool:
    """Whether its paragraph gives examples or tells of the past."""
    around = qualifiers_around(phrase.document, phrase.span, phrase.block)
    return bool(around & (Qualifier.EXAMPLE | Qualifier.PAST))


@functools.cache
def _known() -> dict[str, list[tuple[str, str, list[str]]]]:
    """Each library with its ecosystem and rivals, by the last word of its name."""
    known: dict[str, list[tuple[str, str, list[str]]]] = {}
    for ecosystem, groups in _RIVALS.items():
        for group in map(str.split, groups):
            for name in (name for name in group if name[0] != "*"):
                rivals = [other.lstrip("*") for other in group if other != name]
                last = words(name.removesuffix(".js"))[-1]
                known.setdefault(last, []).append((name, ecosystem, rivals))
    return known


def _well_known(document: Document) -> list[tuple[str, str, list[str]]]:
    return [
        entry for word in sorted(_known().keys() & document.vocabulary) for entry in _known()[word]
    ]


def _prescribing(document: Document, name: str) -> list[Phrase]:
    spellings = dict.fromkeys([name, name.replace("-", " ")])
    found = (phrase for one in spellings for phrase in phrases.occurrences(document, one))
    return [p for p in found if _names_library(p) and not (p.qualifiers or p.is_a_choice)]


def _names_library(phrase: Phrase) -> bool:
    if phrase.block.is_code or phrase.document.markdown.code_span_at(phrase.span.start):
        is_whole = phrase.before.endswith("`") and phrase.after.startswith("`")
        return bool(re.search(_RUNNER, phrase.before)) or (is_whole and not phrase.block.is_code)
    is_a_word = phrase.text == "black" or (" " in phrase.text and phrase.text.islower())
    is_part = re.match(r" (?!Toolkit)[A-Z][a-z]", phrase.after) or phrase.before.endswith("=")
    return not (is_a_word or is_part or phrase.sequel)


def _dropped(project: Project, holders: Holders) -> Iterator[Conflict]:
    history, store = project.snapshot.history, project.store
    unlisted = itertools.islice(_unlisted(project, holders), MAX_NAMES_ASKED)
    losses = history.losses(list(filter(None, unlisted)))
    said = [
        (phrase, loss, (Quote(claim.document, phrase.line), loss.commit))
        for claim, loss in losses.items()
        if not project.cached(_is_present, claim.text)
        for phrase in _prescribed(store[claim.document], claim.text)
    ]
    # A line that was written later tells of the library knowingly, say as the origin of a fork.
    older = history.written_before({line for *_, line in said})
    for phrase, loss, line in said:
        is_brought_in = loss.commit and project.cached(_is_locked, phrase.text)
        yield Conflict(
            phrase,
            Signals(was_true=line in older and not (is_brought_in or _is_illustration(phrase))),
            phrase.text.lower(),
            f"This prescribes {phrase.text}, but {loss.path} dropped it {when(loss.commit)}.",
            "Name what took its place, or remove the instruction.",
            (Related(Place(loss.path), f"{phrase.text} is no longer listed here"),),
        )


def _unlisted(project: Project, holders: Holders) -> Iterator[Claim | None]:
    """For each name that no manifest has, the claim that one in its scope does."""

    def claims(document: Document) -> list[Claim | None]:
        found, known = [], project.cached(_all_names)
        for name, (key, at) in document.remembered(_first_prescribed).items():
            if key not in known and (block := document.markdown.block_at(at)):
                in_scope = _in_scope(project, document, block, holders)
                near = tuple(m.path for m in itertools.islice(in_scope, MAX_MANIFESTS_ASKED))
                claim = near and Claim(document.path, name, near[0], lists, key, False, near[1:])
                found.append(claim or None)
        return found

    outermost = sorted(applicability.standing_documents(project), key=lambda d: d.path.count("/"))
    for document in outermost:
        yield from applicability.kept(project, document, claims)


def _first_prescribed(document: Document) -> dict[str, tuple[str, int]]:
    """The key of each name that may be a library's, and where the text first prescribes it."""
    return {
        name: (names.key(name), phrase.span.start)
        for name in document.cached(libraries)
        if not names.is_no_package(names.key(name))
        for phrase in itertools.islice(_prescribed(document, name), 1)
    }


def _prescribed(document: Document, name: str) -> Iterator[Phrase]:
    found = (phrases.at(document, *span) for span in document.cached(libraries)[name][:20])
    return (phrase for phrase in found if phrase and not phrase.qualifiers)


def _all_names(project: Project) -> set[str]:
    """The keys of all that is declared, and of the parts of their names."""
    own = manifests.own(project)
    listed = (name for m in own for name in (m.name, *m.dependencies, *(t.name for t in m.tools)))
    return project.snapshot.latest(_all_names, own, lambda: _with_parts(sorted(set(listed))))


@caching.remembered
def _with_parts(listed: list[str]) -> set[str]:
    parts = {p for name in listed for p in re.split(r"[-_./@]", re.sub(_BORROWED_NAMES, "", name))}
    return {*map(names.key, parts), *(key for name in listed for key in names.keys(name))}


def _is_present(project: Project, name: str) -> bool:
    """Whether a file is named after a library, or a script, a hook or a workflow names it."""
    own, snapshot = name.lower().replace(" ", "-"), project.snapshot
    if snapshot.remembered(_has_file_for, own):
        return True
    automation = [path for file in _AUTOMATION.split() for path in snapshot.named(file)[:20]]
    automation += snapshot.tree.below(".github/workflows")[:100]
    texts = [file.content for file in map(project.store.get, automation) if file]
    texts += [script for m in manifests.own(project) for script in m.scripts.values()]
    pattern = re.compile(rf"(?<!\w){re.escape(own)}(?!\w)")
    return any(pattern.search(text) for text in texts if own in text)


def _has_file_for(snapshot: Snapshot, name: str) -> bool:
    files, starts = (name, name.replace("-", "_")), (f"{name}.", f".{name}", f"{name}config")
    return any(
        n in files or (n.startswith(starts) and ".md" not in n) for n in snapshot.tree.by_name
    )


def _is_locked(project: Project, name: str) -> bool:
    """Whether another dependency still brings the package in."""
    pattern = rf"""(?m)(?:node_modules/|^ {{0,4}}["']?|name = "){re.escape(name.lower())}["@]"""
    locks = (path for lock in names.LOCK_FILES for path in project.snapshot.named(lock)[:5])
    return any(re.search(pattern, file.content) for file in map(project.store.get, locks) if file)


RULE = conflicts.rule(
    "contradiction/library",
    "The instructions prescribe a library that the project has replaced or dropped.",
    WHAT,
    WHY,
    EXAMPLE,
    _conflicts,
)
