import json
import os
import re
import subprocess

import pytest

from agentdiet.agents.registry import AGENTS
from tests.editors import instruction_files
from tests.editors.conftest import BROKEN
from tests.helpers import ROOT

PLUGIN = ROOT / "editors/nvim"


def run(nvim, script, *arguments, **settings):
    command = [nvim, "--clean", "--headless", "-n", "-l", script, PLUGIN, *arguments]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300, **settings)
    assert done.returncode == 0, done.stderr
    return done


@pytest.mark.parametrize("name", ["nvim", "nvim-0.11"])
def test_a_session(name, program, project, launcher, tmp_path):
    path = f"{launcher(tmp_path / 'bin')}{os.pathsep}{os.environ['PATH']}"
    script = PLUGIN / "test/session.lua"
    done = run(program(name), script, cwd=project.root, env=os.environ | {"PATH": path})
    assert done.stdout == "done\n"
    assert "deprecated" not in done.stderr


@pytest.mark.parametrize("client", ["plugin", "plain"])
@pytest.mark.parametrize("name", ["nvim", "nvim-0.11"])
def test_other_files_reach_the_disk(name, client, program, spread, launcher, tmp_path):
    path = f"{launcher(tmp_path / 'bin')}{os.pathsep}{os.environ['PATH']}"
    script = PLUGIN / "test/saving.lua"
    done = run(program(name), script, client, cwd=spread.root, env=os.environ | {"PATH": path})
    assert done.stdout == "done\n"
    assert "Error" not in done.stderr


@pytest.mark.parametrize("name", ["nvim", "nvim-0.11"])
def test_failures_settings_and_explanations(name, program, advised, launcher, tmp_path):
    folder = launcher(tmp_path / "bin", BROKEN.format(tmp_path))
    done = run(program(name), PLUGIN / "test/advice.lua", folder, cwd=advised.root)
    assert done.stdout == "done\n"


def test_a_readers_finding(program, judged, launcher, tmp_path):
    folder = launcher(tmp_path / "bin")
    done = run(program("nvim"), PLUGIN / "test/review.lua", folder, cwd=judged.root)
    assert done.stdout == "done\n"


def test_every_instruction_file_is_handed_to_the_server(program, project, tmp_path):
    script = tmp_path / "roots.lua"
    script.write_text(
        "vim.opt.runtimepath:append(arg[1])\n"
        "local function is_taken(path) return require('agentdiet.files').root(path) ~= nil end\n"
        "io.stdout:write(vim.json.encode(vim.tbl_filter(is_taken, vim.list_slice(arg, 2))))\n"
    )
    wanted = [str(project.root / path) for path in instruction_files.of_the_rules_examples()]
    others = [project.root / "src/main.py", tmp_path / "README.md"]
    assert json.loads(run(program("nvim"), script, *wanted, *others).stdout) == wanted


def test_the_context_command_completes_every_agent():
    source = (PLUGIN / "lua/agentdiet/init.lua").read_text()
    assert re.search(r"agents = \[\[(.*?)\]\]", source, re.S)[1].split() == list(AGENTS)
