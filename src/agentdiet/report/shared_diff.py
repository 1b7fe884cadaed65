"""The fixes' diff, for outputs that get passed on: the HTML page and an agent's context."""

from agentdiet.engine.fix import Plan
from agentdiet.report import diff
from agentdiet.report.terminal import printable

WITHHELD = "The diff is left out, since a file that it changes holds a credential."


def render(plan: Plan) -> str | None:
    """None if it could hold a credential. With that masked, the patch would not apply."""
    documents = map(plan.before.library.get, plan.changes)
    return None if any(d and d.text.credentials for d in documents) else diff.render(plan)


def visible(line: str) -> str:
    """A line of a diff with its hidden characters spelt out. Tabs and the CR of CRLF stay."""
    body = line.removesuffix("\r")
    return "\t".join(map(printable, body.split("\t"))) + line[len(body) :]
