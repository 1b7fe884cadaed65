"""What a reader is told of the answers that it submitted."""

from collections.abc import Iterator

from agentdiet.common.wording import counted, listed
from agentdiet.project import Project
from agentdiet.review.answers import literal
from agentdiet.review.submission import Submission
from agentdiet.rules.review import replacements

MAX_COPIES = 30


def lines(project: Project, submission: Submission) -> Iterator[str]:
    for line, accepted, rejection in submission.rulings:
        if accepted:
            where = f"{literal(accepted.at.document.path)}:{accepted.at.lines[0]}"
            note = replacements.why_not_offered(project, accepted)
            yield f"{line}: accepted: {where} {accepted.answer.verdict}. {note}".rstrip()
        else:
            yield f"{line}: rejected: {rejection}."
    copies = dict.fromkeys(f"{literal(at.document.path)}:{at.lines[0]}" for at in submission.copies)
    if copies:
        yield (
            f"A line that you answered for also stands at {listed(copies, MAX_COPIES)}. "
            "It may be right there; if it is not, answer for that place too."
        )


def tally(submission: Submission) -> str:
    rejected = len(submission.rejected)
    accepted = counted(len(submission.rulings) - rejected, "answer")
    repair = " Repair or drop each rejected one; its number is its line in your input."
    counts = f"{accepted} accepted (evidence confirmed), {rejected:,} rejected."
    return counts + repair if rejected else counts
