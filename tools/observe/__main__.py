"""Run real coding agents through the scenarios, and update the recorded observations.

Exit status: 0 if every run matches the record, 1 if any changed, 2 if it could not run.
"""

import argparse
import datetime
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from tools.observe.agents import AGENTS
from tools.observe.install import install
from tools.observe.record import RECORD_PATH, Record, Release
from tools.observe.sandbox import Sandbox, SandboxError
from tools.observe.scenario import Result
from tools.observe.scenarios import SCENARIOS


def parse(argv: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m tools.observe", description=__doc__)
    add = parser.add_argument
    add("clis", type=lambda text: Path(text).resolve(), help="scratch folder holding the CLIs")
    add("--install", action="store_true", help="first install the latest releases there")
    add("--agent", action="append", choices=AGENTS, help="only this agent (repeatable)")
    add("--scenario", action="append", metavar="NAME", help="only this scenario (repeatable)")
    add("--record", type=Path, default=RECORD_PATH, help="the file to compare with and update")
    add("--jobs", type=int, default=1, help="agents running at once")
    add("--timeout", type=float, default=120, help="seconds to wait for a request")
    add("--debug", type=Path, help="keep logs and requests here (they hold vendors' prompts)")
    options = parser.parse_args(argv)
    if unknown := set(options.scenario or ()) - {scenario.name for scenario in SCENARIOS}:
        parser.error(f"no such scenario: {', '.join(sorted(unknown))}")
    if options.jobs < 1:
        parser.error("--jobs must be at least 1")
    return options


def changes(old: Result | None, new: Result | None) -> list[str]:
    if old is not None and new is not None:
        return new.differences(old)
    if old is None and new is None:
        return []
    return ["sent no request" if new is None else "now sends a request"]


def check_agent(agent: str, sandbox: Sandbox, record: Record, options: argparse.Namespace) -> int:
    """Run one agent's scenarios, print and record the results, and count those that changed."""
    version = AGENTS[agent].version(sandbox.clis)
    scenarios = [
        scenario
        for scenario in SCENARIOS
        if scenario.applies_to(agent)
        and (not options.scenario or scenario.name in options.scenario)
    ]
    with ThreadPoolExecutor(options.jobs) as pool:
        results, changed = [], 0
        for scenario, result in zip(
            scenarios, pool.map(partial(sandbox.observe, agent), scenarios), strict=True
        ):
            results.append((scenario, result))
            run, known = f"{agent} {version}, {scenario.name}", record.of(scenario)
            if agent not in known:
                print(f"new: {run}{' (sent no request)' if result is None else ''}", flush=True)
            elif found := changes(known[agent], result):
                print(f"changed: {run}", *found, sep="\n  ", flush=True)
                changed += 1
            else:
                print(f"same: {run}", file=sys.stderr)

    if not options.scenario:
        # A CLI that cannot start would otherwise erase all that is known of it.
        if all(result is None for _, result in results):
            raise SandboxError(f"{agent} sent no request in any scenario; see --debug")
        today = datetime.datetime.now(datetime.UTC).date()
        record.releases[agent] = Release(version, today.isoformat())
    elif agent not in record.releases or record.releases[agent].version != version:
        # The record never mixes two releases of one agent.
        print(f"not recorded: {agent} {version} needs a run without --scenario", file=sys.stderr)
        return changed
    for scenario, result in results:
        record.add(scenario, agent, result)
    record.save(SCENARIOS, options.record)
    return changed


def check(options: argparse.Namespace) -> int:
    record = Record.load(options.record)
    if options.install:
        install(options.clis, [AGENTS[name] for name in options.agent or AGENTS])
    installed = [name for name, agent in AGENTS.items() if (options.clis / agent.program).exists()]
    agents = options.agent or installed or list(AGENTS)
    if missing := [name for name in agents if name not in installed]:
        raise SandboxError(f"not installed in {options.clis}: {', '.join(missing)}; see --install")
    with tempfile.TemporaryDirectory(prefix="observe-") as scratch:
        sandbox = Sandbox(options.clis, Path(scratch), options.timeout, options.debug)
        changed = sum(check_agent(agent, sandbox, record, options) for agent in agents)
    print(f"runs changed: {changed}")
    return 1 if changed else 0


def main(argv: Sequence[str] | None = None) -> int:
    try:
        return check(parse(argv))
    except (SandboxError, OSError, subprocess.CalledProcessError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main())
