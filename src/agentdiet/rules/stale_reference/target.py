from agentdiet.common import globs, paths
from agentdiet.documents.document import Document
from agentdiet.documents.store import DocumentStore
from agentdiet.manifests import tasks
from agentdiet.manifests.tasks import ANY, RUNNERS, Runner
from agentdiet.mentions.calls import Call
from agentdiet.mentions.resolver import Resolver
from agentdiet.project import Project
from agentdiet.rules.rule import Example, by_table
from agentdiet.rules.stale_reference import task_calls
from agentdiet.rules.stale_reference.task_calls import Lookup

WHAT = """
Finds a `make`, `just` or `task` command whose target is not defined. Includes, variables, aliases,
namespaces, pattern rules and just's `fallback` are followed. It is a warning if history shows the
target going, or if every flag is known and the list of targets is complete. The list is incomplete
if an include cannot be read, a target's name is computed, or make could build it from a file.
"""
WHY = "The command fails, and the agent then improvises or skips the step."
EXAMPLE = Example(
    {"AGENTS.md": "Run `make tests` first.\n", "Makefile": "test:\n\tpytest\n"},
    corrected={"AGENTS.md": "Run `make test` first.\n"},
)


def _look_up(project: Project, resolver: Resolver, call: Call, name: str) -> Lookup | None:
    if not (runner := RUNNERS.get(call.program)):
        return None
    store, starts = project.store, task_calls.start_folders(resolver, call.command, call.folder)
    files = task_calls.nearest_files(store, starts, *runner.files)
    for file in files:
        if _defines(store, runner, file, name):
            return Lookup(file, True, noun=runner.noun)
    if not files:
        return None
    return Lookup(
        files[0],
        is_defined=False,
        is_complete=not any(_may_define(store, call.program, file, name) for file in files),
        noun=runner.noun,
        known=[each for each in store.cached(tasks.names, runner, files[0]) if ANY not in each],
        owners=[] if call.folder or call.command.folders else _owners(store, runner, name),
    )


def _owners(store: DocumentStore, runner: Runner, name: str) -> list[str]:
    held = (paths.join(folder, file) for file in runner.files for folder in store.holders(file))
    files = filter(None, map(store.get, held))
    return [paths.parent(file.path) for file in files if _defines(store, runner, file, name)]


def _defines(store: DocumentStore, runner: Runner, file: Document, target: str) -> bool:
    names = store.cached(tasks.names, runner, file)
    patterns = (name for name in names if ANY in name and name.strip(ANY))
    return target in names or any(globs.matches(pattern, target) for pattern in patterns)


def _may_define(store: DocumentStore, program: str, file: Document, target: str) -> bool:
    """make also accepts a name that is only `.PHONY`, a file, or the stem of a source file."""
    beside, tree = paths.join(paths.parent(file.path), target), store.snapshot.tree
    is_file = store.snapshot.exists(beside) or tree.starting(f"{beside}.")
    is_accepted = program == "make" and (is_file or target in file.cached(tasks.phony))
    return bool(is_accepted) or ANY in store.cached(tasks.names, RUNNERS[program], file)


RULE = by_table(
    "stale-reference/target",
    "A command runs a make, just or task target that does not exist.",
    WHAT,
    WHY,
    EXAMPLE,
    lambda project: task_calls.observe(project, _look_up, tasks.defines),
    "Follows a rename that the file's history proves.",
)
