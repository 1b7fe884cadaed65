import re

from agentdiet import manifests
from agentdiet.common import paths
from agentdiet.documents.data import strings, table
from agentdiet.documents.document import Document
from agentdiet.manifests.model import Manifest
from agentdiet.mentions.calls import MANAGERS, Call
from agentdiet.mentions.resolver import Resolver
from agentdiet.project import Project
from agentdiet.rules.rule import Example, by_table
from agentdiet.rules.stale_reference import task_calls
from agentdiet.rules.stale_reference.task_calls import Lookup

WHAT = """
Finds a command such as `npm run lint` whose script is not in the manifest. npm, pnpm, yarn, bun and
composer are understood, with `cd`, workspaces and filters. It is a warning if history shows the
script going, or if every flag is known and nothing else could run under that name: a built-in
command, an installed tool (`pnpm tsc`) or, for Bun, a file. A script that only another package has
is `info`, or is left alone if the text names that package.
"""
WHY = "The command fails, and the agent then improvises or skips the step."
_MANIFEST = '{"scripts": {"lint:js": "eslint ."}, "devDependencies": {"typescript": "5"}}\n'
EXAMPLE = Example(
    {"AGENTS.md": "Run `npm run lint` before a commit.\n", "package.json": _MANIFEST},
    corrected={"AGENTS.md": "Run `npm run lint:js` before a commit.\n"},
)

# Without `run`, only these are surely scripts rather than tools that some dependency brings.
_USUAL = r".+:.+|(?:build|dev|start|test|lint|format|fmt|type-?check|check|e2e)(?:-.+)?"


def manifest_names(program: str) -> tuple[str, ...]:
    return ("composer.json",) if program == "composer" else ("package.json", "package.yaml")


def selected(project: Project, program: str, wanted: str) -> list[Manifest] | None:
    """The packages that a filter names. None if it is a pattern, or follows dependencies."""
    every = manifests.named(project, *manifest_names(program))
    if not re.fullmatch(r"(?:\./|@)?\w[\w/-]*(?:\.\w+)*", wanted):
        return every if wanted == "*" else None
    folder = paths.join(wanted)
    return [
        one
        for one in every
        if f"/{one.name}".endswith(f"/{wanted}") or f"/{folder}/" in f"/{one.folder}/"
    ]


def _has_script(document: Document, name: str) -> bool:
    manifest = manifests.parse(document)
    return manifest is not None and name in manifest.scripts


def _look_up(project: Project, resolver: Resolver, call: Call, name: str) -> Lookup | None:
    found = _manifests(project, resolver, call) if call.program in MANAGERS else []
    if not found or any(manifest.is_broken for manifest in found):
        return None
    if runs := next((each for each in found if _runs(project, each, call, name)), None):
        return Lookup(runs.document, True)
    others = manifests.named(project, *manifest_names(call.program))
    owners = [other.folder for other in others if name in other.scripts]
    return Lookup(
        found[0].document,
        is_defined=bool(owners) and call.program == "yarn" and ":" in name,  # it runs from anywhere
        is_complete=not call.may_be_binary or bool(re.fullmatch(_USUAL, name)),
        known=found[0].scripts,
        owners=[] if call.packages or call.folder else owners,
    )


def _manifests(project: Project, resolver: Resolver, call: Call) -> list[Manifest]:
    """The manifests that the command may be meant for, likeliest first."""
    if call.packages:
        chosen = [selected(project, call.program, word.text) for word in call.packages]
        return [] if None in chosen else [one for each in chosen for one in each or ()]
    starts = task_calls.start_folders(resolver, call.command, call.folder)
    files = task_calls.nearest_files(project.store, starts, *manifest_names(call.program))
    return list(filter(None, map(manifests.parse, files)))


def _runs(project: Project, manifest: Manifest, call: Call, name: str) -> bool:
    aliases = table(manifest.document.settings, "scripts-aliases").values()
    built_in = ("env", "restart") if call.program in ("npm", "yarn", "pnpm") else ()
    if name in (*manifest.scripts, *built_in) or any(name in strings(each) for each in aliases):
        return True
    files = ["server.js"] * (name == "start")
    files += [f"{name}.", f"{name}/index."] * (call.program == "bun")
    has_file = any(project.snapshot.tree.starting(paths.join(manifest.folder, f)) for f in files)
    return has_file or (call.may_be_binary and name in manifest.dependencies)


RULE = by_table(
    "stale-reference/script",
    "A command runs a package script that does not exist.",
    WHAT,
    WHY,
    EXAMPLE,
    lambda project: task_calls.observe(project, _look_up, _has_script),
    "Follows a rename that the manifest's history proves.",
)
