"""Compares each stated version with those that the manifests in its scope declare."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from agentdiet import manifests
from agentdiet.common import paths
from agentdiet.documents.document import Document
from agentdiet.manifests import names, ranges
from agentdiet.manifests.model import Dependency, Manifest
from agentdiet.mentions import versions
from agentdiet.mentions.versions import Sense, StatedVersion
from agentdiet.project import Project
from agentdiet.rules.contradiction import applicability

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
