"""Which script or target a command asks for, and of which folder or packages."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from agentdiet.documents.document import Document
from agentdiet.mentions import shell
from agentdiet.mentions.shell import Command, Word


class Syntax(NamedTuple):
    """A program's flags, as patterns. One that is not here may take a value, or change all."""

    folder: str
    package: str = ""
    valued: str = ""
    plain: str = ""
    built_in: str = ""


_OTHER_FILE_OR_NO_CALL = (
    r"-[fgtev]|--(?:file|makefile|justfile|taskfile|global|if-present|version|help|eval)"
)
_EVERY_PACKAGE = r"-r|--recursive|--workspaces|-ws"
_LOGGING = r"--loglevel|--reporter"
_SHARED = """add audit bin cache config create dedupe exec help info init install link list login
    logout ls outdated owner pack patch prune publish rebuild remove search uninstall unlink update
    upgrade version view whoami why x i rm up """
SYNTAX = {
    "npm": Syntax("--prefix|-C", "--workspace|-w", _LOGGING, "-s|--silent"),
    "pnpm": Syntax(
        "-C|--dir", "--filter|-F", _LOGGING, "-s|--silent|--parallel|--stream",
        _SHARED + "approve-builds deploy dlx doctor env fetch import licenses patch-commit root "
        "setup store self-update recursive server install-test ci clean sbom peers",
    ),
    "yarn": Syntax(
        "--cwd", "workspace", "", "-s|--silent",
        _SHARED + "autoclean check constraints dlx explain global import licenses node npm plugin "
        "policies set stage tag team unplug upgrade-interactive versions workspaces",
    ),
    "bun": Syntax(
        "--cwd", "--filter|-F", "", "--bun|--silent|--watch|--hot",
        _SHARED + "build check fmt lint pm repl test",
    ),
    "composer": Syntax(
        "-d|--working-dir", "", "--timeout", "-q|-n",
        _SHARED + "archive browse bump check-platform-reqs clear-cache create-project depends "
        "diagnose dump-autoload dumpautoload fund global licenses normalize prohibits reinstall "
        "require self-update show status suggests validate why-not",
    ),
    "make": Syntax("-C|--directory", plain=r"-[skBn]|-j\S*|--silent|--dry-run"),
    "just": Syntax("", plain="-n|--dry-run|--quiet|--yes"),
    "task": Syntax("-d|--dir", plain="-[sw]|--silent|--force|--watch"),
}  # fmt: skip
MANAGERS = ("npm", "pnpm", "yarn", "bun", "composer")
_SLOTS = frozenset({"script", "command", "target", "task", "recipe", "cmd", "name", "package"})


class Call(NamedTuple):
    command: Command
    name: Word | None = None  # None for a built-in command
    folder: str = ""  # "/" for the workspace's root
    packages: tuple[Word, ...] = ()  # "*" for all
    may_be_binary: bool = False  # the program would also run an installed tool of this name
    is_understood: bool = True  # every flag before the name is known

    @property
    def program(self) -> str:
        return self.command.words[0].text


def calls(document: Document) -> list[Call]:
    return list(filter(None, map(_parse, document.cached(shell.running, *SYNTAX))))


def is_name(word: str) -> bool:
    """Not a file, a variable or a slot for the reader to fill."""
    is_plain = re.fullmatch(r"[a-zA-Z](?:[\w:-]{0,60}[a-zA-Z0-9])?", word) and not word.isupper()
    is_made_up = re.search(r"(?:^|[-_:])(?:foo|bar|my|your|some|xxx|xyz)(?:$|[-_:])", word)
    is_slot = _SLOTS.issuperset(re.split("[-_]", word.lower()))
    return bool(is_plain) and not is_made_up and not is_slot


def arguments(command: Command, valued: str) -> Iterator[tuple[str, Word]]:
    """Each flag with its value if it matches `valued`, and each other word with "". Up to `--`."""
    rest = iter(command.words[1:])
    for word in rest:
        flag, equals, value = word.text.partition("=")
        if flag == "--":
            return
        if flag and re.fullmatch(valued, flag):
            attached = Word(value, word.span._replace(start=word.span.end - len(value)))
            yield flag, attached if equals else next(rest, word)
        elif flag.startswith("-") or not equals:
            yield flag * flag.startswith("-"), word


def _parse(command: Command) -> Call | None:
    call, plain = Call(command), list[Word]()
    syntax = SYNTAX[call.program]
    for flag, word in arguments(command, "|".join(syntax[:3])):
        has_name = any(each.text not in ("run", "run-script") for each in plain)
        # npm, make and task read their own flags after the name too; the others hand them on.
        if has_name and call.program not in ("npm", "make", "task"):
            break
        if not flag:
            plain.append(word)
        elif re.fullmatch(_OTHER_FILE_OR_NO_CALL, flag):
            return None
        else:
            call = _with_flag(call, flag, word, has_name)
    return _named(call, plain) if plain and not _is_prose(command) else None


def _with_flag(call: Call, flag: str, word: Word, has_name: bool) -> Call:
    syntax = SYNTAX[call.program]
    if re.fullmatch(syntax.folder, flag):
        return call._replace(folder=word.text)
    if re.fullmatch(syntax.package, flag):
        return call._replace(packages=(*call.packages, word))
    if call.program in MANAGERS and re.fullmatch(_EVERY_PACKAGE, flag):
        return call._replace(packages=call.packages or (word._replace(text="*"),))
    if (call.program, flag) == ("pnpm", "-w"):
        return call._replace(folder="/")
    is_known = has_name or re.fullmatch(f"{syntax.valued}|{syntax.plain}", flag)
    return call if is_known else call._replace(is_understood=False)


def _named(call: Call, plain: list[Word]) -> Call:
    first, program = plain[0].text, call.program
    if program not in MANAGERS:
        name = plain[0]
    elif first in ("run", "run-script") and plain[1:]:
        name, call = plain[1], call._replace(may_be_binary=program in ("yarn", "bun"))
    elif program == "npm" and first in ("test", "start"):
        name = plain[0]
    elif program != "npm" and first not in ("run", *SYNTAX[program].built_in.split()):
        name, call = plain[0], call._replace(may_be_binary=True)
    else:
        return call
    return call._replace(name=name) if is_name(name.text) else call


def _is_prose(command: Command) -> bool:
    """ "make", "just" and "task" also open sentences, in fences without a language."""
    program, *words = (word.text for word in command.words)
    is_wordy = len(words) > 2 and all(word.rstrip(".,").isalpha() for word in words)
    is_sentence = words[0] == "sure" or (is_wordy and command.block.language not in shell.SHELLS)
    return is_sentence and program not in MANAGERS
