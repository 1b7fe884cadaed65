import hashlib
from collections.abc import Iterator

from agentdiet.common.text import Span
from agentdiet.findings import Finding, Severity
from agentdiet.project import Project
from agentdiet.rules.rule import Example, Rule

WHAT = """
Finds private keys, passwords in the address of a public host, and keys with a known prefix, such as
those of GitHub, AWS, Anthropic, OpenAI, Slack and Stripe.

Variables, placeholders and git-ignored files are left alone. The key is never tried against its
service, and every output shows stars in its place.
"""
WHY = """
Everyone who can read the repository can use the key. A key in an instruction file is also sent to
the model's provider.
"""
# In two parts, so that secret scanners pass over this file.
_KEY = "ghp_" + "k7Qz2LmW9vTb4XcR8nYd3HsJ6pFa1GeU5oZi"
_SERVER = '{"mcpServers": {"git": {"command": "git-mcp", "env": {"TOKEN": "%s"}}}}\n'
EXAMPLE = Example(
    {".mcp.json": _SERVER % _KEY}, corrected={".mcp.json": _SERVER % "${GITHUB_TOKEN}"}
)


def check(project: Project) -> Iterator[Finding]:
    for document in project.exposed:
        for found in (each for each in document.text.credentials if each.is_certain):
            if document in project.settings_documents:
                instead = "have the config read it from an environment variable"
            else:
                instead = "name the environment variable that holds it"
            # A new key in the place of an accepted one is a new leak.
            secret = document.text.unmasked[found.secret_start : found.end]
            mark = hashlib.sha256("".join(secret.split()).encode()).hexdigest()[:6]
            yield Finding(
                document.place(Span(found.start, found.end)),
                f"This file holds a credential ({found.kind}).",
                f"Revoke it, since git history keeps it, and {instead}.",
                f"{found.kind} {mark}",
                severity=Severity.ERROR,
            )


RULE = Rule(
    "unsafe/credential",
    Severity.ERROR,
    "An instruction file or MCP config holds a credential.",
    WHAT,
    WHY,
    EXAMPLE,
    check,
)
