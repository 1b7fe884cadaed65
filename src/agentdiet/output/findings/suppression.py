"""The config entry that suppresses one finding, as the hook prints it and an editor adds it."""

import json

from agentdiet import config
from agentdiet.findings import Finding
from agentdiet.project import Project

MAX_TEXT_CHARACTERS = 80


def config_path(project: Project) -> str:
    return project.config.path or config.FILE


def entry(project: Project, finding: Finding) -> str:
    in_pyproject = config_path(project).endswith(config.PYPROJECT)
    values = {"rule": finding.rule, "path": finding.place.path, "text": _text(project, finding)}
    lines = [f"{key} = {_quoted(value)}\n" for key, value in values.items() if value]
    return "".join([f"[[{'tool.agentdiet.' * in_pyproject}suppress]]\n", *lines])


def _text(project: Project, finding: Finding) -> str:
    """Text that identifies the finding, and that a reader of the config understands."""
    place, document = finding.place, project.store.get(finding.place.path)
    line = document.text.line(place.line) if document else ""
    marked = line[place.column - 1 : place.end_column - 1].strip()
    # A finding about a whole file marks its first line, which says nothing about it.
    is_about_file = (place.line, place.column) == (1, 1) and marked == line.strip()
    return (finding.subject if is_about_file or not marked else marked)[:MAX_TEXT_CHARACTERS]


def _quoted(text: str) -> str:
    """A JSON string is a TOML string, but for DEL."""
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")
