"""The front matter keys that each agent reads, by where a file lies."""

from typing import NamedTuple

from agentdiet.common import globs


class Key(NamedTuple):
    name: str
    meaning: str
    values: tuple[str, ...] = ()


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

# By a glob below any folder, and who reads those files.
_HEADERS = {
    (".cursor/rules/**/*.mdc", "Cursor"): (
        _DESCRIPTION,
        Key("globs", "The files it is for: bare, with commas between."),
        _ALWAYS,
    ),
    (".claude/rules/**/*.md", "Claude Code"): (_PATHS,),
    (".qwen/rules/**/*.md", "Qwen Code"): (_PATHS,),
    (".github/instructions/**/*.md", "Copilot"): (
        Key("applyTo", "The files it is for: one quoted string, with commas between."),
        _DESCRIPTION,
        _NAME,
        Key("excludeAgent", "An agent that does not get it.", ("code-review", "cloud-agent")),
    ),
    ("{.windsurf,.devin}/rules/**/*.md", "Windsurf"): _TRIGGERED,
    ("{.agents,.agent}/rules/**/*.md", "Antigravity"): _TRIGGERED,
    (".kiro/steering/**/*.md", "Kiro"): (
        Key("inclusion", "When it is sent.", ("always", "fileMatch", "auto", "manual")),
        Key("fileMatchPattern", "The files it is for, with `inclusion: fileMatch`."),
        _NAME,
        _DESCRIPTION,
    ),
    (".continue/rules/**/*.md", "Continue"): (
        _NAME,
        _DESCRIPTION,
        Key("globs", "The files it is for: a quoted string or a list."),
        Key("regex", "A pattern that a file's text must match."),
        _ALWAYS,
        Key("invokable", "Makes it a command.", _SWITCH),
    ),
    ("{.clinerules,.cline/rules}/*", "Cline"): (
        Key("paths", "The files it is for, as a list. Not every release heeds it."),
        Key("disabled", "Switches the rule off.", _SWITCH),
    ),
    ("SKILL.md", "Agent Skills"): (
        Key("name", "The folder's name: lower-case letters, digits and hyphens."),
        _DESCRIPTION,
        _MANUAL,
        _ALLOWED,
        Key("license", "The skill's licence."),
        Key("compatibility", "What the skill needs from its environment."),
        Key("metadata", "Further strings, by key."),
    ),
    (".claude/skills/**/SKILL.md", "Claude Code"): (
        Key("when_to_use", "Added to the description in the listing."),
        Key("user-invocable", "Whether the user can run it as a command.", _SWITCH),
        Key("paths", "The files it is for, as a list."),
        Key("disallowed-tools", "The tools that it may not use."),
        _HINT,
        _MODEL,
    ),
    (".cursor/skills/**/SKILL.md", "Cursor"): (_ALWAYS,),
    (".claude/commands/**/*.md", "Claude Code"): (_DESCRIPTION, _MANUAL, _HINT, _ALLOWED, _MODEL),
    (".claude/agents/**/*.md", "Claude Code"): (_NAME, _DESCRIPTION, _TOOLS, _MODEL),
    (".gemini/agents/*.md", "Gemini CLI"): (_NAME, _DESCRIPTION, _TOOLS, _MODEL),
    (".github/agents/*.md", "Copilot"): (_NAME, _DESCRIPTION, _TOOLS, _MODEL),
    (".github/prompts/*.md", "Copilot"): (_NAME, _SUMMARY, _HINT, _TOOLS, _MODEL),
}


def keys_for(names: set[str]) -> list[tuple[str, Key]]:
    """The keys of a file that goes by these paths, each with who reads it."""
    found: dict[str, tuple[str, Key]] = {}
    for (files, reader), keys in _HEADERS.items():
        if any(globs.matches(f"**/{files}", name) for name in names):
            for key in keys:
                found.setdefault(key.name, (reader, key))
    return list(found.values())
