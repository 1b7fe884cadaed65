"""Compares each stated version with those that the manifests in its scope declare."""

import re
from collections.abc import Container, Iterable, Iterator
from typing import NamedTuple

from agentdiet import manifests
from agentdiet.common import paths
from agentdiet.documents.document import Document
from agentdiet.findings import Related
from agentdiet.manifests import names, ranges
from agentdiet.manifests.model import Dependency, Manifest
from agentdiet.mentions import versions
from agentdiet.mentions.versions import Sense, StatedVersion
from agentdiet.project import Project
from agentdiet.rules.contradiction import applicability, conflicts
from agentdiet.rules.contradiction.conflicts import Conflict
from agentdiet.rules.rule import Example
from agentdiet.rules.verdicts import Signals
from agentdiet.snapshot.history import Claim, Loss, when

WHAT = """
Compares each version that the instructions state with the nearest manifest or version file. Any
dependency, runtime or tool that the repository declares is checked.

- A version must be the pinned one or, where nothing is pinned, lie in the declared range.
- A stated minimum ("Python 3.10+") must not be below the declared one.
- A mention of features ("C# 13 features") is wrong only if the project is on an older release.
- Text for a whole monorepo is right if it is right for one package, unless it names the folder.

A version that the text declares is a warning. One that is mentioned in passing is a warning only if
the project has not reached it, or if git history shows that it was right when it was written. The
release in which a feature arrived, as in "generics (Go 1.18+)", stays true. These are leads only: a
version that is a few minor releases behind, one that a Dockerfile or a workflow runs, those of
services in Compose files, and those in skills, commands and release notes.
"""
WHY = "An agent that is told an old version writes code for that version."
_NEXT = '{"dependencies": {"next": "^16.0.1"}}\n'
EXAMPLE = Example(
    {"AGENTS.md": "This is a Next.js 14 app.\n", "package.json": _NEXT},
    corrected={"AGENTS.md": "This is a Next.js 16 app.\n"},
)
MAX_WORKFLOWS = 100
_DOTNET = ("c#", "dotnet")
_COMES_WITH = {"java": ["jdk"], "dotnet": ["c#"]}
_CSHARP_AHEAD = 4  # .NET 8 came with C# 12, and each release since with the next
_MINORS_THAT_MATTER = 3  # or a fifth of those so far: fewer would stop each routine upgrade
_FARTHEST = 12  # a number this many releases off is not a version


class Declared(NamedTuple):
    source: Dependency
    range: ranges.Range
    is_tool: bool


class VersionComparison(NamedTuple):
    against: Declared | None = None
    matters: bool = False  # more than a routine upgrade
    is_confirmed: bool = False  # the repository names this very version
    is_allowed: bool = False  # it is one of many that a declared range admits


def _conflicts(project: Project) -> Iterator[Conflict]:
    compared = project.cached(comparisons)
    informed = {
        (stated.key, part) for stated, found in compared for part in _informs(stated, found)
    }
    wrong = []
    for stated, (against, matters, *_) in compared:
        if against is None:
            yield Conflict(stated.phrase, Signals(holds=True))
        else:
            wrong.append((stated, against, *_weighed(project, stated, against, matters, informed)))
    losses = project.snapshot.history.losses([claim for *_, claim in wrong if claim])
    for stated, against, signals, claim in wrong:
        yield _conflict(project, stated, against.source, signals, claim and losses.get(claim))


def _conflict(
    project: Project, stated: StatedVersion, source: Dependency, signals: Signals, loss: Loss | None
) -> Conflict:
    path, verb = source.document.path, "requires" if source.is_minimum else "has"
    since = f" It changed {when(loss.commit)}." if loss else ""
    declaration = Related(source.place, f"{stated.title} is declared here")
    return Conflict(
        stated.phrase,
        signals._replace(was_true=bool(loss)),
        stated.words,
        f"This says {stated.words}, but {path} {verb} {source.version}.{since}",
        f"State the {'minimum' if stated.sense is Sense.MINIMUM else 'version'} that {path} "
        "has, or name that file in place of the number.",
        (declaration, *project.cached(_said_rightly, stated.key)),
    )


def _said_rightly(project: Project, key: str) -> list[Related]:
    """The first statement that has the right version, if any does."""
    for stated, found in project.cached(comparisons):
        is_right = found.is_confirmed and stated.key == key
        if is_right and applicability.is_standing(project, stated.phrase.document):
            return [Related(stated.phrase.place, f"this says {stated.words}")]
    return []


def _informs(stated: StatedVersion, found: VersionComparison) -> tuple[object, ...]:
    """The text that has the right version by this mention, and may mean more by another."""
    if found.is_confirmed:
        return _parts(stated)
    is_near = found.against and found.against.range.starts_at(stated.release)
    return (stated.phrase.block,) if is_near else ()


def _parts(stated: StatedVersion) -> tuple[object, object, object]:
    phrase = stated.phrase
    return phrase.document, phrase.block.heading or phrase.document, phrase.block


def _misleads(stated: StatedVersion, against: Declared, in_file: bool, in_section: bool) -> bool:
    """`in_file` and `in_section` say where the text also gives the right version."""
    phrase = stated.phrase
    # Even in passing, a release that the project has not reached misleads. A runtime's may be what
    # some tool needs for itself.
    is_a_need = against.is_tool and (stated.sense is Sense.MINIMUM or stated.key not in _DOTNET)
    if stated.release > against.range.low and not is_a_need:
        has_owner = re.search(r"\w [A-Z]\w* $", phrase.before)
        return not (in_section or phrase.block.is_code or has_owner)
    is_entry = len(phrase.opening) < 2
    return stated.is_plain and stated.sense is not Sense.FEATURES and (is_entry or not in_file)


def _weighed(
    project: Project,
    stated: StatedVersion,
    against: Declared,
    matters: bool,
    informed: Container[object],
) -> tuple[Signals, Claim | None]:
    """The signals of today and, for a version in passing, what to ask of history."""
    phrase, source = stated.phrase, against.source
    in_file, in_section, in_block = ((stated.key, part) in informed for part in _parts(stated))
    is_ahead = stated.release > against.range.low
    is_run = not source.is_minimum and _is_run(project, stated)
    is_uncertain = not matters or source.is_indirect or is_run or (is_ahead and in_block)
    is_refuted = _misleads(stated, against, in_file, in_section)
    signals = Signals(qualified=bool(phrase.qualifiers), refuted=is_refuted, uncertain=is_uncertain)
    is_settled = any(signals) or in_section or not conflicts.speaks_for_project(project, phrase)
    return signals, None if is_settled else _claim(stated, source.document.path)


def _claim(stated: StatedVersion, path: str) -> Claim | None:
    """A minimum in passing stays true, unless it is quoted from the manifest."""
    phrase = stated.phrase
    is_quoted = re.search("[>≥]", phrase.text) or paths.name(path) in phrase.sentence
    key = f"{stated.key} {ranges.written(stated.version[:2])}"
    claim = Claim(phrase.document.path, phrase.text, path, is_declared, key)
    return claim if stated.sense is Sense.EXACT or is_quoted else None


def _is_run(project: Project, stated: StatedVersion) -> bool:
    """Whether an image or a CI job runs the stated version, whatever the manifests say."""
    if stated.key not in names.RUNTIMES.keys() - {"dotnet"} or stated.sense is not Sense.EXACT:
        return False
    release = re.escape(ranges.written(stated.release))
    pattern = (
        rf"""{stated.key}(?:lang)?(?::|-version: *(?:\[[^\]\n]{{0,80}}?)?["']?){release}(?!\d)"""
    )
    workflows = project.snapshot.tree.below(".github/workflows")[:MAX_WORKFLOWS]
    files = map(project.store.get, [*project.snapshot.named("Dockerfile")[:20], *workflows])
    return any(re.search(pattern, file.content) for file in files if file)


def comparisons(project: Project) -> list[tuple[StatedVersion, VersionComparison]]:
    own = manifests.own(project)
    index = project.snapshot.latest(_holders, own, lambda: _holders(own))

    def compare(document: Document) -> list[tuple[StatedVersion, VersionComparison]]:
        found = versions.find(document, index)
        return [(stated, _judge(project, stated, index.get(stated.key, {}))) for stated in found]

    return [each for d in project.documents for each in applicability.kept(project, d, compare)]


def _holders(own: list[Manifest]) -> dict[str, dict[str, list[Manifest]]]:
    """The manifests that declare a version, by the key of its name and then by folder."""
    index: dict[str, dict[str, list[Manifest]]] = {}
    for manifest in own:
        for key in manifest.document.cached(_declarations):
            index.setdefault(key, {}).setdefault(manifest.folder, []).append(manifest)
    return index


def is_declared(document: Document, claim: str) -> bool:
    """Whether a manifest bears out a claim such as "react 18"."""
    key, _, version = claim.partition(" ")
    return any(one.range.starts_at(ranges.parse(version)) for one in _declared(document, key))


def _declarations(document: Document) -> dict[str, list[tuple[Dependency, bool]]]:
    """A manifest's versions by the keys of their names, and whether each is a tool's."""
    found: dict[str, list[tuple[Dependency, bool]]] = {}
    if not (manifest := manifests.parse(document)):
        return found
    for tool in manifest.tools:
        for key in (*names.keys(tool.name), *_COMES_WITH.get(tool.name, ())):
            if key in names.NAMESAKES or not tool.is_indirect:  # of images, only services count
                found.setdefault(key, []).append((tool, True))
    for package in (*manifest.dependencies.values(), *manifest.peers):
        for key in manifest.keys.get(package.name, ()):
            if not (package.is_indirect or names.is_no_package(key)):
                found.setdefault(key, []).append((package, False))
    return found


def _declared(document: Document, key: str) -> Iterator[Declared]:
    for source, is_tool in document.cached(_declarations).get(key, ()):
        # A newer JDK compiles for an older Java.
        operator = ">=" if key == "jdk" and source.is_minimum else source.operator
        for one in ranges.read(source.version, operator):
            if key != "c#" or source.name == "c#":
                yield Declared(source, one, is_tool)
            elif one.low[0] >= 5:
                level = one.low[0] + _CSHARP_AHEAD
                implied = f".NET {source.version}, which comes with C# {level}"
                yield Declared(
                    source._replace(version=implied), ranges.read(str(level))[0], is_tool
                )


def _in_folder(key: str, folder: str, holders: dict[str, list[Manifest]]) -> list[Declared]:
    found = [one for manifest in holders[folder] for one in _declared(manifest.document, key)]
    if key != "c#":
        return found
    above = (m for step in paths.lineage(folder) for m in holders.get(step, ()))
    return _for_csharp(found, [t.version for m in above for t in m.tools if t.name == "c#"])


def _for_csharp(declared: list[Declared], levels: list[str]) -> list[Declared]:
    if any(level[0].isdigit() for level in levels):
        return [one for one in declared if one.source.name == "c#"]
    # "latest" and "preview" follow the SDK, and the default follows the target framework.
    return [one for one in declared if (one.source.key == "version") == bool(levels)]


def _judge(
    project: Project, stated: StatedVersion, holders: dict[str, list[Manifest]]
) -> VersionComparison:
    def weighed(folders: Iterable[str]) -> Iterator[VersionComparison]:
        found = (_in_folder(stated.key, folder, holders) for folder in folders)
        return (_weigh(stated, declared) for declared in found if declared)

    scope = applicability.folders(project, stated.phrase.document, stated.phrase.block, holders)
    if named := list(weighed(scope.named)):
        return next((result for result in named if not result.against), named[0])
    result = nearest = next(weighed(scope.around), None)
    if nearest and not nearest.against:
        return nearest
    # Text for a whole tree is right if it is right for one package in it.
    for other in weighed(scope.below):
        if other.is_confirmed or not (other.against or nearest):
            return other
        result = result or other
    return result or VersionComparison()


def _weigh(stated: StatedVersion, declared: list[Declared]) -> VersionComparison:
    if all(_is_unrelated(stated, one.range) for one in declared):
        return VersionComparison()
    starting = [one for one in declared if one.range.starts_at(stated.release)]
    short = _falling_short(stated.release, declared)
    if stated.sense is Sense.FEATURES or (short and not starting):
        # What an older release brought is still there; only a newer one can be missing.
        return VersionComparison(short, True, bool(starting))
    if stated.sense is Sense.MINIMUM:
        return _as_minimum(stated, declared, bool(starting))
    if starting:
        return _within_release(stated, declared, starting[0])
    return _as_other_release(stated.release, declared)


def _is_unrelated(stated: StatedVersion, declared: ranges.Range) -> bool:
    """A package that is still at 0.x may be one part of a product that has numbers of its own."""
    farthest = _FARTHEST if declared.low[0] else 1
    return stated.key not in names.RUNTIMES and abs(declared.low[0] - stated.release[0]) > farthest


def _falling_short(release: ranges.Version, declared: list[Declared]) -> Declared | None:
    """The newest that is declared, if even that does not reach the release."""
    newest = max(declared, key=lambda one: (one.range.is_exact, one.range.high))
    is_behind = newest.range.low[: len(release)] < release and not newest.range.admits(release)
    return newest if is_behind else None


def _as_other_release(release: ranges.Version, declared: list[Declared]) -> VersionComparison:
    pin = next((one for one in declared if one.range.is_exact), None)
    if any(one.range.admits(release) for one in declared) and not (pin and declared[0].is_tool):
        return VersionComparison(is_allowed=True)
    return VersionComparison(pin or declared[0], True)


def _as_minimum(stated: StatedVersion, declared: list[Declared], is_met: bool) -> VersionComparison:
    release, is_tool = stated.release, declared[0].is_tool
    minimums = [one for one in declared if one.source.is_minimum or not is_tool]
    lowest = min(minimums, key=lambda one: one.range.low, default=None)
    stated_low = stated.version[:2] if is_tool else release
    if lowest and stated_low < lowest.range.low[: len(stated_low)]:
        # "React 18+" is true of a project on 19, unless the manifest declares a minimum too.
        is_a_minimum = lowest.source.version.startswith(">")
        is_lower = is_a_minimum and release[0] < lowest.range.low[0]
        return VersionComparison(lowest, is_tool or is_lower)
    # Developers may need more than users do, so a higher minimum is seldom certain.
    is_higher = is_tool and not is_met
    is_sure = names.depth(stated.key) > 1 and len(stated.phrase.sentence.split()) < 8
    return VersionComparison(lowest if is_higher else None, is_sure, is_met)


def _within_release(
    stated: StatedVersion, declared: list[Declared], starting: Declared
) -> VersionComparison:
    is_tool = declared[0].is_tool
    if any(one.range.admits(stated.version) for one in declared):
        return VersionComparison(is_confirmed=True)
    # A text that stops at the minor number means it; a full one is a note of that day's.
    is_minor = len(stated.version) == 2 and stated.version[1] > 0 and not is_tool
    behind = (*starting.range.low, 0)[1] - stated.version[-1]
    is_routine = 0 <= behind < max(_MINORS_THAT_MATTER, stated.version[-1] // 5)
    return VersionComparison(starting, is_minor and not is_routine)


RULE = conflicts.rule(
    "contradiction/version",
    "A stated version is not the one that the repository declares.",
    WHAT,
    WHY,
    EXAMPLE,
    _conflicts,
)
