import functools
import itertools
import re
from collections.abc import Iterator

from agentdiet import manifests
from agentdiet.documents.document import Document
from agentdiet.documents.markdown import Block
from agentdiet.documents.sentences import words
from agentdiet.findings import Place, Related
from agentdiet.manifests import Dependency, Manifest, names
from agentdiet.mentions import packages, phrases
from agentdiet.mentions.phrases import Phrase
from agentdiet.mentions.qualifiers import Qualifier, qualifiers_around
from agentdiet.mentions.scope import scope_of
from agentdiet.project import Project
from agentdiet.rules import text_index
from agentdiet.rules.contradiction import applicability, conflicts
from agentdiet.rules.contradiction.conflicts import Conflict
from agentdiet.rules.rule import Example
from agentdiet.rules.verdicts import Signals
from agentdiet.snapshot.history import Claim, Quote, when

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
_LOCKFILES = "package-lock.json pnpm-lock.yaml yarn.lock uv.lock poetry.lock bun.lock"
_IMPORTS = """from "{}"|from '{}'|require("{}")|require('{}')|import {}|from {} import"""
_RUNNER = r"\b(?:npx|bunx|exec|run|-m) $"

Claims = dict[Claim, Document]


def _conflicts(project: Project) -> Iterator[Conflict]:
    found = applicability.own_manifests(project)
    if any(manifest.is_broken for manifest in found):
        return
    holders: dict[str, list[Manifest]] = {}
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
    manifest = manifests.parse(document)
    listed = manifest.dependencies.values() if manifest else ()
    own = (one for one in listed if not one.is_indirect and not one.version.startswith("workspace"))
    return {key: one for one in own for key in names.keys(one.name)}


def _in_scope(
    project: Project, document: Document, block: Block, holders: dict[str, list[Manifest]]
) -> Iterator[Manifest]:
    scope = applicability.folders_of(project, document, block, holders)
    folders = dict.fromkeys([*scope.named, *scope.around, *scope.below])
    return (manifest for folder in folders for manifest in holders[folder])


def _replaced(project: Project, holders: dict[str, list[Manifest]]) -> Iterator[Conflict]:
    for document in applicability.standing_documents(project):
        said = sorted(document.cached(text_index.vocabulary).intersection(_known()))
        for name, ecosystem, rivals in (entry for word in said for entry in _known()[word]):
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


def _dropped(project: Project, holders: dict[str, list[Manifest]]) -> Iterator[Conflict]:
    claims: Claims = {}
    for own in itertools.islice(_unlisted(project, holders), MAX_NAMES_ASKED):
        claims |= own
    seen = set()
    losses = project.snapshot.history.losses(list(claims))
    # A line that was written later tells of the library knowingly, say as the origin of a fork.
    said = {claim: list(_prescribed(claims[claim], claim.text)) for claim in losses}
    lines = {(_line_of(p), loss.commit) for claim, loss in losses.items() for p in said[claim]}
    older = project.snapshot.history.written_before(lines)
    for claim, loss in losses.items():
        if claim[:2] in seen or project.cached(_is_present, claim.text):
            continue
        seen.add(claim[:2])
        is_brought_in = loss.commit and _is_locked(project, claim.text)
        for phrase in said[claim]:
            is_older = (_line_of(phrase), loss.commit) in older
            yield Conflict(
                phrase,
                Signals(was_true=is_older and not (is_brought_in or _is_illustration(phrase))),
                claim.text.lower(),
                f"This prescribes {claim.text}, but {claim.path} dropped it {when(loss.commit)}.",
                "Name what took its place, or remove the instruction.",
                (Related(Place(claim.path), f"{claim.text} is no longer listed here"),),
            )


def _line_of(phrase: Phrase) -> Quote:
    document, start = phrase.document, phrase.span.start
    return Quote(document.path, document.content[slice(*document.text.line_at(start))].strip())


def _unlisted(project: Project, holders: dict[str, list[Manifest]]) -> Iterator[Claims]:
    """The claims for each name that no manifest has, those of the outermost files first."""
    # An edit of one instruction file changes neither the manifests nor the other files' claims.
    earlier: dict[str, tuple[object, list[Claims]]]
    earlier = project.snapshot.latest(_unlisted, applicability.own_manifests(project), dict)
    for document in sorted(
        applicability.standing_documents(project), key=lambda d: d.path.count("/")
    ):
        given = (
            document,
            scope_of(project, document).bases,
            project.cached(applicability.home, document),
        )
        if document.path not in earlier or earlier[document.path][0] != given:
            earlier[document.path] = given, list(_claims_in(project, document, holders))
        yield from earlier[document.path][1]


def _claims_in(
    project: Project, document: Document, holders: dict[str, list[Manifest]]
) -> Iterator[Claims]:
    known = project.cached(_all_names)
    for name, at in document.remembered(_first_prescribed).items():
        key = names.key(name)
        if key not in known and (block := document.markdown.block_at(at)):
            in_scope = _in_scope(project, document, block, holders)
            near = itertools.islice(in_scope, MAX_MANIFESTS_ASKED)
            yield {Claim(document.path, name, each.path, lists, key): document for each in near}


def _first_prescribed(document: Document) -> dict[str, int]:
    """Where the text first prescribes each name that may be a library's."""
    return {
        name: phrase.span.start
        for name in document.cached(packages.find)
        if names.key(name) not in names.NAMESAKES and names.key(name) not in names.RUNTIMES
        for phrase in itertools.islice(_prescribed(document, name), 1)
    }


def _prescribed(document: Document, name: str) -> Iterator[Phrase]:
    found = (phrases.at(document, *span) for span in document.cached(packages.find)[name][:20])
    return (phrase for phrase in found if phrase and not phrase.qualifiers)


def _all_names(project: Project) -> set[str]:
    """The keys of all that is declared, and of the parts of their names."""
    return set().union(
        *(m.document.cached(_names_in) for m in applicability.own_manifests(project))
    )


def _names_in(document: Document) -> set[str]:
    found: set[str] = set()
    if manifest := manifests.parse(document):
        for name in (manifest.name, *manifest.dependencies, *(t.name for t in manifest.tools)):
            parts = re.split(r"[-_./@]", re.sub(_BORROWED_NAMES, "", name))
            found.update(names.keys(name), map(names.key, parts))
    return found


def _is_present(project: Project, name: str) -> bool:
    """Whether a file is named after a library, or a script, a hook or a workflow names it."""
    own, tree = name.lower().replace(" ", "-"), project.snapshot.tree
    files = (own, own.replace("-", "_"))
    starts = (f"{own}.", f".{own}", f"{own}config")
    if any(n in files or (n.startswith(starts) and ".md" not in n) for n in tree.by_name):
        return True
    automation = [
        path for file in _AUTOMATION.split() for path in project.snapshot.named(file)[:20]
    ]
    automation += tree.below(".github/workflows")[:100]
    texts = [file.content for file in map(project.store.get, automation) if file]
    texts += [script for m in applicability.own_manifests(project) for script in m.scripts.values()]
    pattern = re.compile(rf"(?<!\w){re.escape(own)}(?!\w)")
    return any(pattern.search(text) for text in texts if own in text)


def _is_locked(project: Project, name: str) -> bool:
    """Whether another dependency still brings the package in."""
    pattern = rf"""(?m)(?:node_modules/|^ {{0,4}}["']?|name = "){re.escape(name.lower())}["@]"""
    files = (
        project.store.get(p) for one in _LOCKFILES.split() for p in project.snapshot.named(one)[:5]
    )
    return any(re.search(pattern, file.content) for file in files if file)


RULE = conflicts.rule(
    "contradiction/library",
    "The instructions prescribe a library that the project has replaced or dropped.",
    WHAT,
    WHY,
    EXAMPLE,
    _conflicts,
)
