"""The front matter keys that each agent reads, by where a file lies."""

from typing import NamedTuple

from agentdiet.common import globs


class Key(NamedTuple):
    name: str
    meaning: str
    values: tuple[str, ...] = ()


class Header(NamedTuple):
    files: str  # a glob, below any folder
    reader: str
    keys: tuple[Key, ...]


_SWITCH = ("true", "false")
_NAME = Key("name", "The name that it is listed under.")
_DESCRIPTION = Key("description", "Tells the model when to use this. It is sent on every turn.")
_SUMMARY = Key("description", "Shown to the user in the list of commands.")
_MANUAL = Key("disable-model-invocation", "Leaves it out of the model's listing.", _SWITCH)
_HINT = Key("argument-hint", "The arguments, as shown while the command is typed.")
_MODEL = Key("model", "The model that runs it.")
_TOOLS = Key("tools", "The tools that it may use.")
_ALLOWED = Key("allowed-tools", "The tools that it may use without asking.")
_ALWAYS = Key("alwaysApply", "Sends the rule on every turn.", _SWITCH)
_PATHS = Key("paths", "The files it is for, as a list. Without it, the rule is always sent.")
_TRIGGERED = (
    Key("trigger", "When it is sent.", ("always_on", "glob", "model_decision", "manual")),
    Key("globs", "The files it is for, with `trigger: glob`."),
    _DESCRIPTION,
)

_HEADERS = (
    Header(
        ".cursor/rules/**/*.mdc",
        "Cursor",
        (_DESCRIPTION, Key("globs", "The files it is for: bare, with commas between."), _ALWAYS),
    ),
    Header(".claude/rules/**/*.md", "Claude Code", (_PATHS,)),
    Header(".qwen/rules/**/*.md", "Qwen Code", (_PATHS,)),
    Header(
        ".github/instructions/**/*.md",
        "Copilot",
        (
            Key("applyTo", "The files it is for: one quoted string, with commas between."),
            _DESCRIPTION,
            _NAME,
            Key("excludeAgent", "An agent that does not get it.", ("code-review", "cloud-agent")),
        ),
    ),
    Header("{.windsurf,.devin}/rules/**/*.md", "Windsurf", _TRIGGERED),
    Header("{.agents,.agent}/rules/**/*.md", "Antigravity", _TRIGGERED),
    Header(
        ".kiro/steering/**/*.md",
        "Kiro",
        (
            Key("inclusion", "When it is sent.", ("always", "fileMatch", "auto", "manual")),
            Key("fileMatchPattern", "The files it is for, with `inclusion: fileMatch`."),
            _NAME,
            _DESCRIPTION,
        ),
    ),
    Header(
        ".continue/rules/**/*.md",
        "Continue",
        (
            _NAME,
            _DESCRIPTION,
            Key("globs", "The files it is for: a quoted string or a list."),
            Key("regex", "A pattern that a file's text must match."),
            _ALWAYS,
            Key("invokable", "Makes it a command.", _SWITCH),
        ),
    ),
    Header(
        "{.clinerules,.cline/rules}/*",
        "Cline",
        (
            Key("paths", "The files it is for, as a list. Not every release heeds it."),
            Key("disabled", "Switches the rule off.", _SWITCH),
        ),
    ),
    Header(
        "SKILL.md",
        "Agent Skills",
        (
            Key("name", "The folder's name: lower-case letters, digits and hyphens."),
            _DESCRIPTION,
            _MANUAL,
            _ALLOWED,
            Key("license", "The skill's licence."),
            Key("compatibility", "What the skill needs from its environment."),
            Key("metadata", "Further strings, by key."),
        ),
    ),
    Header(
        ".claude/skills/**/SKILL.md",
        "Claude Code",
        (
            Key("when_to_use", "Added to the description in the listing."),
            Key("user-invocable", "Whether the user can run it as a command.", _SWITCH),
            Key("paths", "The files it is for, as a list."),
            Key("disallowed-tools", "The tools that it may not use."),
            _HINT,
            _MODEL,
        ),
    ),
    Header(".cursor/skills/**/SKILL.md", "Cursor", (_ALWAYS,)),
    Header(
        ".claude/commands/**/*.md", "Claude Code", (_DESCRIPTION, _MANUAL, _HINT, _ALLOWED, _MODEL)
    ),
    Header(".claude/agents/**/*.md", "Claude Code", (_NAME, _DESCRIPTION, _TOOLS, _MODEL)),
    Header(".gemini/agents/*.md", "Gemini CLI", (_NAME, _DESCRIPTION, _TOOLS, _MODEL)),
    Header(".github/agents/*.md", "Copilot", (_NAME, _DESCRIPTION, _TOOLS, _MODEL)),
    Header(".github/prompts/*.md", "Copilot", (_NAME, _SUMMARY, _HINT, _TOOLS, _MODEL)),
)


def keys_for(names: set[str]) -> list[tuple[str, Key]]:
    """The keys of a file that goes by these paths, each with who reads it."""
    found: dict[str, tuple[str, Key]] = {}
    for header in _HEADERS:
        if any(globs.matches(f"**/{header.files}", name) for name in names):
            for key in header.keys:
                found.setdefault(key.name, (header.reader, key))
    return list(found.values())
