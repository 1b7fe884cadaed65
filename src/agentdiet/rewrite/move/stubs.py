"""What stays where a text was: a pointer, and the lines that must remain loaded."""

import re
from collections.abc import Collection, Iterator

from agentdiet.common import wording
from agentdiet.common.errors import UserError
from agentdiet.common.text import Span
from agentdiet.documents import lead_ins, markup, passages, pieces, sentences
from agentdiet.documents.document import Document
from agentdiet.documents.markdown import BlockKind
from agentdiet.documents.passages import Passage
from agentdiet.findings import Action, Move
from agentdiet.rewrite.text import links
from agentdiet.rules.excerpts import Excerpt

# "Never" and "do not" forbid only at the start of a clause: "it never fails" describes.
_FORBIDS = re.compile(
    r"(?i:(?:^|[^\w\s'’]|\b(?:and|but|so|please)\b)\s*(?:never|do not|don['’]t)\b"
    r"|\b(?:must|should|shall) (?:not|never)\b)|\b(?:NEVER|DO NOT|DON['’]T|MUST|ALWAYS)\b"
)


def prohibitions(excerpt: Excerpt) -> list[Passage]:
    """Those that English words show, and what such a line introduces."""
    own = [p for p in passages.within(excerpt.document, *excerpt.span) if not p.is_heading]
    found = {p.span.start for p in own if not p.is_code and _FORBIDS.search(p.text)}
    return [p for p in own if p.span.start in found or not found.isdisjoint(p.needs[-1:])]


def when_to_read(excerpt: Excerpt, move: Move) -> str:
    """When to open the text, as the start of a sentence."""
    if given := " ".join(move.when.split()).rstrip(".,:;"):
        return given[0].upper() + given[1:]
    if move.folder:
        return f"Before you work in `{move.folder}/`"
    if move.globs:
        return f"Before you work on {' or '.join(f'`{glob}`' for glob in move.globs)}"
    return f'When a task involves "{wording.shortened(excerpt.title, 100)}"'


def description(excerpt: Excerpt, move: Move) -> str:
    """For a listing. A file's own description is kept."""
    own = "" if excerpt.section else excerpt.document.front.text("description")
    when = when_to_read(excerpt, move)
    use = f" Use it {when[0].lower()}{when[1:]}." * bool(move.when or not own)
    title = (own or excerpt.title).rstrip(".")
    made = re.sub("[<>]", "", f"{title[:1].upper()}{title[1:]}.{use}") if use else own
    return " ".join((move.description or made).split())


def pointer(excerpt: Excerpt, move: Move, home: str) -> str:
    name = home.removesuffix("/SKILL.md").rpartition("/")[2]
    is_skill = home.endswith("/SKILL.md") and move.action is not Action.LINK
    what = f"the `{name}` skill, " * is_skill + f"`{home}`"
    if f"`{home}`" in move.when:  # the user has written all of it, perhaps in another language
        return " ".join(move.when.split())
    if move.description and not move.when:
        return f"{description(excerpt, move).rstrip('.')}: read {what}."
    return f"{when_to_read(excerpt, move)}, read {what}."


def remaining(excerpt: Excerpt, move: Move) -> str:
    """The lines that stay, under all that stood over them, and what the rest of the file needs."""
    document = excerpt.document
    own = [p for p in passages.within(document, *excerpt.span) if p.block is not excerpt.heading]
    texts = _asked_to_stay(excerpt, move, own)
    texts |= dict.fromkeys(_needed_above(excerpt, own, texts), "")
    kept = [passage for passage in own if passage.span.start in texts]
    rest = Span(0, excerpt.span.start), Span(excerpt.span.end, len(document.content))
    needed = links.definitions_for(document, *rest, *(passage.span for passage in kept))
    notes = "\n".join(document.content[a:b] for a, b in needed if excerpt.holds(a))
    return "\n\n".join(filter(None, ["".join(_lines(excerpt, kept, texts)).rstrip(), notes]))


def _asked_to_stay(excerpt: Excerpt, move: Move, own: list[Passage]) -> dict[int, str]:
    """By where a passage starts, the sentences of it that stay; "" for all."""
    texts = {p.span.start: "" for p in prohibitions(excerpt)} if move.keeps_essentials else {}
    for line in move.stays:
        passage, part = _find(own, line)
        texts[passage.span.start] = part and f"{texts.get(passage.span.start, '')} {part}".strip()
    return texts


def _needed_above(excerpt: Excerpt, own: list[Passage], staying: Collection[int]) -> list[int]:
    """Where the passages start that introduce those that stay, or the next section."""
    document = excerpt.document
    over = {at for passage in own if passage.span.start in staying for at in passage.needs}
    found = [p.span.start for p in own if p.span.start in over and _introduces(document, p)]
    following = passages.within(document, excerpt.span.end, len(document.content))
    return [*found, *following[0].needs] if following else found


def _introduces(document: Document, passage: Passage) -> bool:
    """Of what may stand over a line that stays, all but paragraphs that are complete alone."""
    is_paragraph = passage.block and passage.block.kind is BlockKind.PARAGRAPH
    is_label = lead_ins.is_label(passages.as_written(document, passage))
    return not is_paragraph or is_label or passage.text.endswith((":", "："))


def _find(own: list[Passage], line: str) -> tuple[Passage, str]:
    """The passage that has a line, and the sentences of it that are meant; "" for all."""
    wanted = markup.prose(re.sub(r"^\s*(?:[-*+>]|\d+[.)]) ", "", line))
    holders = [p for p in own if _bare(wanted) and _bare(wanted) in _bare(p.text)]
    if not holders:
        guess = wording.nearest(wanted, (passage.text[:200] for passage in own))
        hint = f'; did you mean "{wording.shortened(guess)}"?' if guess else "; copy it exactly"
        raise UserError(f'`stays` has "{wording.shortened(line)}", which is not in this text{hint}')
    passage = min(holders, key=lambda each: each.text != wanted)
    is_prose = passage.block and passage.block.kind in (BlockKind.PARAGRAPH, BlockKind.ITEM)
    return passage, wanted * bool(is_prose and passage.text != wanted)


def _bare(text: str) -> str:
    return " ".join(text.replace("|", " ").split())


def _lines(excerpt: Excerpt, kept: list[Passage], parts: dict[int, str]) -> Iterator[str]:
    document, last = excerpt.document, None
    for passage in kept:
        block, start = passage.block, document.text.line_at(passage.span.start).start
        end = pieces.after_text(document, start, passage.span.end)
        kind = block and block.kind
        if block and kind is BlockKind.ROW and not (block.lead and block.lead.kind is kind):
            end = document.content.find("\n", end) + 1 or end  # the line below a table's head
        text = document.content[start:end].rstrip()
        if part := parts[passage.span.start]:
            text = _only_sentences(text, part)
        is_run = last is kind and kind in (BlockKind.ITEM, BlockKind.ROW)
        yield "\n" * bool(last and not is_run) + text + "\n"
        last = kind


def _only_sentences(source: str, wanted: str) -> str:
    """Always whole ones, since half of a sentence can say the opposite."""
    mark = re.match(r"[\s>]*(?:[-*+] |\d+[.)] )?", source)
    opening = mark[0] if mark else ""
    every = sentences.split(" ".join(source[len(opening) :].split()))
    chosen = [s for s in every if markup.prose(s) in wanted or wanted in markup.prose(s)]
    is_balanced = all(sentence.count("**") % 2 == 0 for sentence in chosen)
    return opening + " ".join(chosen) if chosen and is_balanced else source
