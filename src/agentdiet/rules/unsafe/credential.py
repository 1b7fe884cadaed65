import hashlib
from collections.abc import Iterator

from agentdiet.findings import Finding, Severity
from agentdiet.project import Project
from agentdiet.rules.rule import Rule
from agentdiet.rules.unsafe import files
from agentdiet.text import Span

DOC = """
A key in an instruction file is committed for all to read, and is sent to the model's provider. A
key in an MCP config is committed too. This rule finds keys with a known prefix, such as those of
GitHub, AWS, Anthropic, OpenAI, Slack and Stripe, and private keys.

Variables, placeholders and git-ignored files are left alone. The key is never tried against its
service, and every output shows stars in its place.
"""
# In two parts, so that secret scanners pass over this file.
_KEY = "ghp_" + "k7Qz2LmW9vTb4XcR8nYd3HsJ6pFa1GeU5oZi"
_SERVER = '{"mcpServers": {"git": {"command": "git-mcp", "env": {"TOKEN": "%s"}}}}\n'
FIRES = (
    {".mcp.json": _SERVER % _KEY},
    {"AGENTS.md": f"Publish with `GH_TOKEN={_KEY} make release`.\n"},
    {"CONVENTIONS.md": f"The token is {_KEY}.\n"},
)
QUIET = (
    {".mcp.json": _SERVER % "${GITHUB_TOKEN}"},
    {".mcp.json": _SERVER % f"ghp_{'x' * 36}"},
    {"AGENTS.md": "Set `GITLAB_TOKEN=glpat-personal-access-goes-in-this-spot`.\n"},
)


def check(project: Project) -> Iterator[Finding]:
    for document in files.exposed(project):
        for found in document.text.credentials:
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
    DOC,
    check,
    FIRES,
    QUIET,
)
