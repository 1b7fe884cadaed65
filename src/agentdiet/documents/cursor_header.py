"""The header of a Cursor `.mdc` rule, which looks like YAML and is not."""

import re
from typing import NamedTuple

from agentdiet.common import globs


class CursorHeader(NamedTuple):
    always: bool
    globs: list[str]
    description: str
    end: int  # where the body starts


def parse(content: str) -> CursorHeader | None:
    """None where Cursor finds no header, and so drops the file."""
    start = len(content) - len(content.lstrip())
    end = content.find("---", start + 3)  # even inside a value
    if not content.startswith("---", start) or end < 0:
        return None
    values: dict[str, str] = {}
    items: list[str] = []
    key = ""
    for line in content[start + 3 : end].split("\n"):
        if line.lstrip().startswith("#"):
            continue
        if item := re.match(r"\s++- (.*)", line):
            if key == "globs":
                items.append(_unquoted(_uncommented(item[1].strip())))
        elif ":" in line:
            key, _, value = (part.strip() for part in line.partition(":"))
            values[key] = value if key == "description" else _uncommented(value)
    return CursorHeader(
        always=values.get("alwaysApply", "") == "true",
        globs=globs.split_commas(_unquoted(values.get("globs", ""))) or items,
        description=_unquoted(values.get("description", "")),
        end=end + 3 + content.startswith("\n", end + 3),
    )


def _uncommented(value: str) -> str:
    if value.startswith(('"', "'")):
        quoted = re.match(r"""("(?:[^"\\]|\\.)*+"|'(?:[^']|'')*+')\s++#""", value)
        return quoted[1] if quoted else value
    return re.split(r"(?:^|\s)#", value, maxsplit=1)[0].strip()


def _unquoted(value: str) -> str:
    return value[1:-1] if len(value) > 1 and value[0] == value[-1] and value[0] in "\"'" else value
