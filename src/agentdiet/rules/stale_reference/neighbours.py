"""What the text around a mention shows: whether its neighbours are real, and its age."""

from collections import Counter
from collections.abc import Callable, Iterable

from agentdiet.common import paths
from agentdiet.common.text import Span
from agentdiet.documents.document import Document
from agentdiet.documents.markdown import Block, BlockKind
from agentdiet.mentions.path_mentions import Form
from agentdiet.mentions.qualifiers import Qualifier, qualifiers_around
from agentdiet.mentions.resolver import Resolver
from agentdiet.snapshot.history import Quote


def is_acknowledged(resolver: Resolver, span: Span, block: Block, commit: str) -> bool:
    """Whether a line was written once the thing was gone, and denies it or speaks of the past."""
    document = resolver.document
    if not qualifiers_around(document, span, block) & (Qualifier.NEGATED | Qualifier.PAST):
        return False
    line = document.content[slice(*document.text.line_at(span.start))].strip()
    return not resolver.snapshot.history.written_before([(Quote(document.path, line), commit)])


class Neighbours:
    """How many of the things that a file names are real: in all, and in each list or diagram."""

    def __init__(
        self,
        document: Document,
        named: Iterable[tuple[Block, str, bool]],
        is_counted: Callable[[str], bool] = bool,
    ) -> None:
        """Takes each mention's block, what it names, and whether that is real.

        A name that is not counted says something of its own list only.
        """
        self._lists = document.cached(lists)
        distinct = {(self._lists.get(block), name, is_real) for block, name, is_real in named}
        self._by_folder = Counter((f, paths.parent(name)) for f, name, real in distinct if real)
        self._by_list = Counter((first, is_real) for first, _, is_real in distinct if first)
        counted = {(name, is_real) for _, name, is_real in distinct if is_counted(name)}
        in_file = Counter(is_real for _, is_real in counted)
        self.real, self.missing = in_file[True], in_file[False]

    def in_list(self, block: Block) -> tuple[int, int]:
        """The real and the missing ones in the list that a block belongs to."""
        first = self._lists.get(block)
        return (self._by_list[first, True], self._by_list[first, False]) if first else (0, 0)

    def real_siblings(self, block: Block, path: str) -> int:
        """The real paths of the same folder in the same list."""
        first = self._lists.get(block)
        return self._by_folder[first, paths.parent(path)] if first else 0

    def outnumber(self, times: int) -> bool:
        """Whether there are so many real ones for each that is missing."""
        return self.real >= times * max(1, self.missing)

    def vouch_for(self, block: Block) -> bool:
        """Whether the text around a missing thing is evidently about this repository."""
        real, missing = self.in_list(block)
        return self.outnumber(1) and (missing <= 1 or real >= missing)


def is_beside_absent_folder(resolver: Resolver, block: Block, wholly: bool = False) -> bool:
    """As in "run `bin/deploy.sh` in `contracts/`", which is about another checkout.

    With `wholly`, not even the first part of the folder's path may be here.
    """
    naming = resolver.cached(_naming_absent_folders, wholly)
    return not naming.isdisjoint((block, block.lead, block.heading))


def _naming_absent_folders(resolver: Resolver, wholly: bool) -> set[Block]:
    snapshot = resolver.snapshot
    return {
        mention.block
        for mention, found in resolver.found.items()
        if not found and mention.form is Form.CODE and mention.written.find("/") > 0
        if not mention.has_suffix and not snapshot.is_ignored(mention.path)
        if not (wholly and snapshot.named(mention.path.partition("/")[0]))
    }


def lists(document: Document) -> dict[Block, Block]:
    """For each block in a list, a table or a fence, the first block of that."""
    found: dict[Block, Block] = {}
    first = None
    for block in document.markdown.blocks:
        is_listed = block.nested or block.kind in (BlockKind.ITEM, BlockKind.ROW)
        first = (first or block) if is_listed else None
        if first or block.is_code:
            found[block] = first or block
    return found


def group_of(document: Document, block: Block, name: str) -> tuple[str, ...]:
    """The keys by which findings for one name, or in one list, are shown as one."""
    first = document.cached(lists).get(block)
    return (f"name {name}", *([f"list {first.start}"] if first else []))
