"""Set a repository up: the commit hook, a CI job, a config and a baseline.

The hook joins husky, lefthook or prek if the repository has one, and pre-commit otherwise. The CI
job is for GitHub or GitLab. Both point at where this copy was installed from, or at --source.

Example: agentdiet init --dry-run
"""

import argparse
import difflib
import os
from collections.abc import Iterator

from agentdiet.cli import console, flags
from agentdiet.cli.session import exit_status, open_session
from agentdiet.common.errors import UserError
from agentdiet.common.text import Text
from agentdiet.common.wording import listed
from agentdiet.engine import baseline
from agentdiet.engine.compare import compare
from agentdiet.output.terminal import printable
from agentdiet.repository import disk, origin, refs
from agentdiet.rewrite import writer
from agentdiet.setup import agent_settings, commit_hook, github_workflow, gitlab_job, own_files
from agentdiet.setup.plan import FileStep, SetupPlan


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("path", nargs="?", default=".", metavar="PATH", help="a folder in the repository")
    add("--dry-run", action="store_true", help="show what would be written, and write nothing")
    add("--force", action="store_true", help="renew the workflow, agents, budget and baseline")
    add("--agent-hooks", action="store_true", help="also tell the agents in use what a turn broke")
    add("--ci", choices=["github", "gitlab"], help="the CI system (the one the repository shows)")
    add("--source", metavar="URL", help="agentdiet's git repository, as an address or a path")
    add("--rev", metavar="REV", help="the tag or commit of it to use (the installed one)")
    flags.add_list(parser, "--agents", "--tools", metavar="IDS", help="the agents in use")


def run(args: argparse.Namespace) -> int:
    session = open_session(args, args.path)
    git = session.repository.git
    if git is None:
        raise UserError(f"{session.repository.root} is not a git repository; run `git init` first")
    source = origin.chosen(args.source, args.rev)
    plan = SetupPlan(session, args.force)
    commit_hook.add(plan, source)
    is_gitlab = gitlab_job.is_wanted(plan, git.value("config", "remote.origin.url"))
    if args.ci == "gitlab" or (is_gitlab and not args.ci):
        gitlab_job.add(plan, source)
    else:
        github_workflow.add(plan, source, refs.default_branch(git))
    with session.remembering():
        own_files.add_config(plan)
        agent_settings.renew(plan)
        if args.agent_hooks:
            agent_settings.add(plan, own_files.agents_in_use(plan))
        result = own_files.add_baseline(plan)
    if exit_status(session, compare(result, None)):
        return 2
    written = plan.planned()
    if baseline.FILE in written and (caution := baseline.caution(result)):
        console.notice(caution)
    _carry_out(plan, args.dry_run)
    if ignored := list(filter(result.project.snapshot.is_ignored, written)):
        console.notice(f"git ignores {listed(ignored)}, so commit it with `git add -f`")
    return 0


def _carry_out(plan: SetupPlan, is_dry: bool) -> None:
    lines = [line for step in plan.steps for line in _describe(plan, step, is_dry)]
    if (written := plan.planned()) and not is_dry:
        writer.write(plan.root, plan.snapshot.overlay(plan.seen), written, {})
        for path in plan.programs:
            os.chmod(disk.location(plan.root, path), 0o755)
        lines += "\n".join(["", "Next, commit these files.", *plan.next_steps]).split("\n")
    console.write("".join(f"{printable(line)}\n" for line in lines))


def _describe(plan: SetupPlan, step: FileStep, is_dry: bool) -> Iterator[str]:
    verb = "left" if step.content is None else "would write" if is_dry else "wrote"
    yield f"{verb} {step.path} ({step.note})"
    if is_dry and step.content and step.path != baseline.FILE:
        texts = (Text(data).content for data in (plan.seen.get(step.path) or b"", step.content))
        old, new = (text.split("\n")[:-1] for text in texts)
        yield from (f"  {line}".rstrip() for line in difflib.ndiff(old, new) if line[0] in "+-")
