"""The signals on a path that leads nowhere. Most such mentions are no paths at all."""

import re

from agentdiet.common import paths
from agentdiet.documents import generated
from agentdiet.documents.markdown import BlockKind
from agentdiet.mentions.path_mentions import Form, is_a_choice
from agentdiet.mentions.qualifiers import Qualifier, is_quoted, qualifiers_around
from agentdiet.mentions.resolver import is_pattern
from agentdiet.rules.stale_reference.missing_path import IN_ANY_PROJECT, MissingPath
from agentdiet.rules.stale_reference.neighbours import Neighbours, is_beside_absent_folder
from agentdiet.rules.verdicts import Signals

_A_KIND_OF_FILE = r"[*/]+\.|\{|[^/]*\*\*"  # such as `*.test.js`, in any project
_DEEP = 3  # so many real folders show a path that has no suffix and no closing slash


def measure(path: MissingPath, was_written_first: bool, neighbours: Neighbours) -> Signals:
    """`was_written_first` says whether the text had the mention before the path was deleted."""
    mention, found = path.mention, _by_present(path, neighbours)
    if _means_deleted(path, neighbours):
        is_named = mention.form is not Form.WORD
        is_whole = path.has_slash or (path.was_here and mention.has_suffix)
        once_here = is_named and is_whole and not (was_written_first or path.scope.is_on_request)
        found = found._replace(was_true=was_written_first, once_here=once_here, absent=is_named)
    if not any(found):
        return found
    # A tool that writes general advice names a framework's folders, which may be empty here.
    is_stock = mention.is_folder and generated.is_managed(path.document, *mention.span)
    is_hedged = bool(qualifiers_around(path.document, mention.span, mention.block))
    return found._replace(
        unseen=path.is_unseen,
        borrowed=path.scope.is_borrowed or is_stock,
        transient=bool(path.deleted and path.deleted.comes_and_goes),
        qualified=bool(path.qualifiers) or path.is_made_up,
        uncertain=found.uncertain or is_hedged,
    )


def _means_deleted(path: MissingPath, neighbours: Neighbours) -> bool:
    """A whole path can mean only one thing. A name alone may be any project's file."""
    if path.deleted is None or re.match(_A_KIND_OF_FILE, path.tail):
        return False
    if path.was_here and (path.has_slash or path.is_link):
        return True
    is_placed = (path.was_here or is_pattern(path.tail)) and not path.scope.is_on_request
    return not path.follows_ignored_folder and (is_placed or _is_likely_meant(path, neighbours))


def _is_likely_meant(path: MissingPath, neighbours: Neighbours) -> bool:
    """Here, which file is meant is itself a guess, and words may lower that."""
    is_ours = neighbours.real >= max(1 + path.scope.is_on_request, neighbours.missing)
    is_ours = is_ours or neighbours.in_list(path.mention.block)[0] > 0
    return is_ours and not _is_vague(path) and (path.was_here or not path.is_common_name)


def _is_vague(path: MissingPath) -> bool:
    if not path.scope.is_on_request:
        is_any_name = path.qualifiers & (Qualifier.EXAMPLE | Qualifier.TO_BE_CREATED)
        return bool(is_any_name) and not path.has_slash
    is_placed = path.has_slash or (path.was_here and not path.qualifiers)
    return path.mention.form is Form.WORD or not is_placed


def _by_present(path: MissingPath, neighbours: Neighbours) -> Signals:
    """What the files of today show."""
    if path.mention.form is Form.WORD or is_pattern(path.tail):
        return Signals()
    if path.is_link:
        return Signals(broken=path.was_here or path.is_recased or _is_link_to_a_file(path))
    if path.mention.form is Form.ALIAS:
        return _of_import(path, neighbours)
    if path.respelt:
        return _of_respelt(path)
    if not path.has_slash:
        return Signals(among_real=bool(path.listed_folder), absent=bool(path.listed_folder))
    return _by_neighbours(path, neighbours) if _looks_like_ours(path, neighbours) else Signals()


def _is_link_to_a_file(path: MissingPath) -> bool:
    """Not to a route of a site, nor made up along with its folder, as `path/to/page.md` is."""
    first = path.mention.written[0]
    is_route = not (path.is_path_like or first == ".") or (first == "/" and not path.depth)
    is_anchored = path.has_slash and path.depth == path.tail.count("/")
    is_made_up = (path.is_made_up or Qualifier.EXAMPLE in path.qualifiers) and not is_anchored
    has_slot = re.search(r"[<>{}$]|\.\.\.|…", path.tail)
    return not (is_route or is_made_up or has_slot or is_quoted(path.document, path.mention.block))


def _of_import(path: MissingPath, neighbours: Neighbours) -> Signals:
    """A sample may make a module up, but then no real one has its name."""
    is_ours = path.mention.block.is_code and bool(path.candidates) and neighbours.outnumber(2)
    if not is_ours:
        return Signals()
    return Signals(near_miss=bool(path.guess), absent=True, uncertain=path.scope.is_on_request)


def _of_respelt(path: MissingPath) -> Signals:
    """A name alone may be another file: in a skill, or beside `tasks/<id>/notes.md`."""
    is_placed = bool(re.search(rf"[\w>}}]/{re.escape(path.tail)}\b", path.document.content))
    may_be_other = not path.has_slash and (path.scope.is_on_request or is_placed)
    return Signals(
        broken=path.has_slash and path.is_recased, near_miss=True, uncertain=may_be_other
    )


def _looks_like_ours(path: MissingPath, neighbours: Neighbours) -> bool:
    """It starts in a real folder, and is no data, no plan and no part of another checkout."""
    mention, block, suffix = path.mention, path.mention.block, paths.suffix(path.tail)
    # Suffixes are in lower case, unlike the member in `domain/port.Error`.
    is_known = suffix.islower() or suffix.lower() in path.snapshot.tree.suffixes
    is_shaped = mention.is_folder or (mention.has_suffix and is_known) or _is_deep(path)
    if mention.form is Form.TREE:
        real, missing = neighbours.in_list(block)
        is_claim = real >= 3 * max(1, missing)
    else:
        is_claim = not block.is_code and block.kind is not BlockKind.HTML
    is_here = is_shaped and is_claim and path.depth > 0
    return is_here and not is_beside_absent_folder(path.resolver, block, wholly=True)


def _is_deep(path: MissingPath) -> bool:
    is_bare = path.mention.form is Form.CODE and path.mention.written[0].isalpha()
    return is_bare and "." not in path.tail and path.depth == path.tail.count("/") >= _DEEP


def _by_neighbours(path: MissingPath, neighbours: Neighbours) -> Signals:
    mention, block, is_for_any = path.mention, path.mention.block, path.scope.is_on_request
    is_ours = neighbours.vouch_for(block) and (not is_for_any or neighbours.outnumber(3))
    is_distinctive = not IN_ANY_PROJECT.issuperset(path.tail.split("/")[: path.depth])
    is_among = is_ours and neighbours.real_siblings(block, path.tail) >= 2
    if is_for_any:
        is_near = is_ours or is_distinctive or paths.stem(path.guess) != paths.stem(path.tail)
    else:
        is_near = neighbours.real > 0 or neighbours.missing == 1
        is_among |= (
            (is_ours or is_distinctive) if mention.has_suffix else is_ours and _is_deep(path)
        )
    return Signals(
        near_miss=bool(path.guess) and is_near,
        among_real=is_among,
        absent=is_ours,
        uncertain=_may_be_no_claim(path, is_distinctive),
    )


def _may_be_no_claim(path: MissingPath, is_distinctive: bool) -> bool:
    """A heading is a label, "/docs/a.md" may be a page's address, and git keeps no empty folder."""
    mention = path.mention
    is_label = mention.block.level > 0 or (mention.written[0] == "/" and not is_distinctive)
    is_empty = mention.form is Form.TREE and mention.is_folder and not path.guess
    return is_label or is_empty or is_a_choice(path.document, mention)
