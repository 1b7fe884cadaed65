"""Checks new answers, each alone, and adds those that hold to the stored ones."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from agentdiet.common import paths, wording
from agentdiet.common.errors import UserError
from agentdiet.common.text import Span
from agentdiet.documents.document import Document
from agentdiet.generators import generation
from agentdiet.project import Project
from agentdiet.review import anchors, standing, stored, words
from agentdiet.review.anchors import Occurrence
from agentdiet.review.answers import MAX_ANSWERS, Answer, Rejected, literal, parse
from agentdiet.review.standing import Standing

# Between answers: blank space, what makes them a JSON array, and a Markdown fence around them.
_NEXT = re.compile(r"(?:[\s,\[\]]|```\w*)*+(.)")


class Ruling(NamedTuple):
    line: int  # in what was submitted
    accepted: Standing | None
    rejection: str = ""


class Submission(NamedTuple):
    rulings: list[Ruling]
    answers: list[Answer]  # all that the stored file should hold
    ended: int  # stored answers that no longer stand
    copies: list[Occurrence]  # lines that equal an accepted one, and have no answer

    @property
    def rejected(self) -> list[Ruling]:
        return [ruling for ruling in self.rulings if not ruling.accepted]


def check(project: Project, text: str) -> Submission:
    """Raises `BadFile` if the stored file is damaged, so that it is never written over."""
    stored.answers(project)
    rulings = [_ruling(project, line, value) for line, value in _values(text)]
    accepted = (ruling.accepted for ruling in rulings if ruling.accepted)
    new = standing.distinct(accepted)
    earlier = standing.of(project)
    kept = [old for old in earlier.standing if not any(_is_same_fault(old, s) for s in new)]
    tied = anchors.interchangeable([_as_stored(project, each) for each in (*kept, *new)])
    answers = [*tied, *earlier.undecided]
    if len(answers) > MAX_ANSWERS:
        raise UserError(f"a review holds at most {MAX_ANSWERS:,} answers; nothing was changed")
    return Submission(rulings, answers, earlier.ended, _copies(project, new, [*kept, *new]))


def _values(text: str) -> Iterator[tuple[int, Any]]:
    """Each JSON value with its line. What is not JSON gives a `Rejected` for that line."""
    decoder, at, line = json.JSONDecoder(), 0, 1
    for _ in range(MAX_ANSWERS + 1):
        if not (following := _NEXT.match(text, at)):
            return
        start = following.start(1)
        line += text.count("\n", at, start)
        try:
            value, at = decoder.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            cause = error.msg if isinstance(error, json.JSONDecodeError) else "it is too large"
            value = Rejected(f"this is not JSON ({cause}); write one object a line")
            at = text.find("\n", start) + 1 or len(text)
        yield line, value
        line += text.count("\n", start, at)
    raise UserError(f"submit at most {MAX_ANSWERS:,} answers at once; nothing was changed")


def _ruling(project: Project, line: int, value: Any) -> Ruling:
    try:
        if isinstance(value, Rejected):
            raise value
        answer = parse(value)
        at = _occurrence(_instruction_file(project, answer), answer)
        _check_replacement(answer, at)
        return Ruling(line, standing.confirmed(project, answer, at))
    except Rejected as cause:
        return Ruling(line, None, str(cause))


def _instruction_file(project: Project, answer: Answer) -> Document:
    path = project.snapshot.resolve(paths.join(answer.path)) or ""
    document = next((each for each in project.documents if each.path == path), None)
    output = generation.of(project.store).outputs.get(path)
    if output and not (document and output.keeps(document.text.line_span(answer.line).start)):
        sources = wording.listed(map(literal, output.sources))
        raise Rejected(f"{literal(path)} is generated; answer for its source: {sources}")
    if document is None:
        raise Rejected(f"{literal(answer.path)} is not an instruction file that an agent loads")
    return document


def _occurrence(document: Document, answer: Answer) -> Occurrence:
    every = [Occurrence(document, span) for span in words.find(document, answer.words)]
    here = [at for at in every if answer.line <= at.lines[0] <= answer.end_line]
    if not every:
        line = literal(document.text.line(answer.line), 300)
        raise Rejected(f"`words` must be whole words, copied exactly; line {answer.line} is {line}")
    if not here:
        lines = wording.listed(dict.fromkeys(str(at.lines[0]) for at in every))
        raise Rejected(f"`words` do not start on line {answer.line}, but on line {lines}")
    if here[1:] and answer.replacement is not None:
        raise Rejected(f"`words` stand there {len(here)} times; give enough to single out one")
    return here[0]


def _check_replacement(answer: Answer, at: Occurrence) -> None:
    if anchors.is_replaced(answer, at):
        raise Rejected("blank space aside, the text already reads as `replacement` does")
    secrets = (Span(each.start, each.end) for each in at.document.text.credentials)
    if answer.replacement and any(words.overlap(at.span, secret) for secret in secrets):
        raise Rejected("`words` hold a credential; leave out `replacement`")


def _is_same_fault(old: Standing, new: Standing) -> bool:
    return old.answer.verdict == new.answer.verdict and old.at.overlaps(new.at)


def _as_stored(project: Project, found: Standing) -> Answer:
    evidence = (
        given._replace(number=each.quote.lines[0]) if each.quote else given
        for given, each in zip(found.answer.evidence, found.evidence, strict=True)
    )
    return anchors.tied(project, found.answer._replace(evidence=tuple(evidence)), found.at)


def _copies(project: Project, new: list[Standing], every: list[Standing]) -> list[Occurrence]:
    judged = (s for s in new if s.answer.verdict in ("false", "incomplete"))
    tied = (anchors.tied(project, s.answer, s.at) for s in judged)
    alike = (at for a in tied for at in anchors.in_context(project, a, a.anchor.context))
    return [at for at in alike if not any(at.overlaps(s.at) for s in every)]
