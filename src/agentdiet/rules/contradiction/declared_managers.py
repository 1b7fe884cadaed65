"""Compares each package manager that the text names with the repository's own."""

import re
from typing import NamedTuple

from agentdiet import manifests
from agentdiet.common import paths
from agentdiet.findings import Place
from agentdiet.mentions.scope import scope_of
from agentdiet.project import Project
from agentdiet.rules.contradiction import applicability, managers
from agentdiet.rules.contradiction.managers import MANAGERS, ManagerMention, Use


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


def comparisons(project: Project) -> list[tuple[ManagerMention, ManagerComparison]]:
    signs = _signs(project)
    # Usually no other manager has left a trace, and then any mention of this one is right.
    traces = [{s.manager for found in each.values() for s in found} for each in signs.values()]
    only = {manager for found in traces if len(found) == 1 for manager in found}
    return [
        (
            one,
            ManagerComparison()
            if one.manager in only
            else _judge(project, one, signs[one.ecosystem]),
        )
        for document in project.documents
        if not managers.named_in(document) <= only
        for one in document.cached(managers.find)
    ]


def _signs(project: Project) -> dict[str, dict[str, list[Sign]]]:
    """By ecosystem and folder."""
    found = [
        Sign(declared.name, declared.place, is_declaration=True)
        for manifest in applicability.own_manifests(project)
        for declared in manifest.managers
        if declared.name in MANAGERS
    ]
    for manager, (_, *files) in MANAGERS.items():
        named = (path for file in files for path in project.snapshot.named(file))
        found += [
            Sign(manager, Place(p)) for p in named if project.store.is_searched(paths.parent(p))
        ]
    signs: dict[str, dict[str, list[Sign]]] = {kind: {} for kind, *_ in MANAGERS.values()}
    for sign in found:
        signs[MANAGERS[sign.manager][0]].setdefault(paths.parent(sign.place.path), []).append(sign)
    return signs


def _judge(
    project: Project, mention: ManagerMention, signs: dict[str, list[Sign]]
) -> ManagerComparison:
    manager, base = mention.manager, ""
    if written := mention.working_folder:
        home = project.cached(applicability.home, mention.phrase.document)
        readings = (paths.join(start, written.removeprefix("../")) for start in (home, ""))
        if not (base := next(filter(project.snapshot.is_folder, readings), "")):
            return ManagerComparison(is_elsewhere=True)
    scope = applicability.folders(project, mention.phrase, signs, base)
    folders = re.findall(r"(?i)\b(?:in|from) `(\w[\w.-]*/[\w/-]*)`", mention.phrase.sentence)
    named = scope_of(project, mention.phrase.document).named_folders(mention.phrase.block)
    if folders and not named:
        return ManagerComparison(is_elsewhere=True)
    if scope.named:
        return _weigh(manager, [sign for folder in scope.named for sign in signs[folder]])
    nearest = signs[scope.around[0]] if scope.around else []
    below = [sign for folder in scope.below for sign in signs[folder]]
    is_for_a_package = any(folder and manifests.in_folder(project, folder) for folder in named)
    return _against_nearest(mention, nearest, below, is_for_a_package)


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
    return ManagerComparison()
