"""What was true when a line was written, commands that cannot work, and grouped findings."""

import json

import pytest

from agentdiet.engine.grouping import grouped
from tests.helpers import findings_in, loud

CODE = "".join(f"line {n}\n" for n in range(30))
ALIASES = {"tsconfig.json": '{"compilerOptions": {"paths": {"@/*": ["./src/*"]}}}'}
WORKSPACE = {
    "package.json": '{"name": "shop"}',
    "apps/web/package.json": '{"name": "@shop/web", "scripts": {"dev": "vite"}}',
    "Cargo.toml": '[package]\nname = "shop-cli"\n[dependencies]\nserde = "1"\n',
    "pyproject.toml": "[project.optional-dependencies]\ndocs = []\n[dependency-groups]\ndev = []\n",
}


def warnings(repo, *flags):
    found = repo.findings(*flags)
    return [f for f in found if f["rule"].startswith("stale") and f["severity"] != "info"]


@pytest.mark.parametrize(
    ("text", "path"),
    [
        ("The store is set up in `src/session.ts`, if you need it.", "src/session.ts"),
        ("Die Seiten stehen in `typedoc.config.mjs`.", "typedoc.config.mjs"),
        ("設定は src/config.ts にあります。", "src/config.ts"),
        ("Never edit NOTES.md by hand, or `lib/x/rates.py`.", "lib/x/rates.py"),
        ("```bash\ndotnet build Ferry.sln\n```", "Ferry.sln"),
        ("```sh\ndocker compose -f compose.dev.yml up\n```", "compose.dev.yml"),
        ("Log with `@/utils/logger`.", "src/utils/logger.ts"),
        ("Run `make lint`.", "Makefile"),
        ("Run `just\u00a0lint`.", "justfile"),
    ],
)
def test_what_was_true_when_written_is_a_warning_in_any_wording(repo, text, path):
    repo.commit({"AGENTS.md": f"{text}\n", path: "lint:\n\ttrue\n"} | ALIASES)
    assert warnings(repo) == []
    commit = repo.commit({path: None})
    [found] = warnings(repo)
    assert commit[:7] in found["message"]


@pytest.mark.parametrize(
    "text",
    [
        "Do not bring back the scheduler that lived in `lib/jobs.py`.\n",
        "Never:\n\n- Check in `lib/jobs.py`\n",
        "`lib/tasks.py` is the renamed successor to the module `lib/jobs.py`.\n",
        "There is no need to call the helper `run_jobs` or to run `make jobs` by hand.\n",
    ],
)
@pytest.mark.parametrize("is_committed", [False, True])
def test_a_line_that_was_written_to_deny_what_is_gone_is_no_warning(repo, text, is_committed):
    files = {"lib/jobs.py": "def run_jobs():\n    pass\n", "Makefile": "jobs:\n\ttrue\n"}
    repo.commit({"AGENTS.md": "See `run_jobs` in `lib/jobs.py`. Run `make jobs`.\n"} | files)
    repo.write({"lib/jobs.py": None, "lib/tasks.py": "", "Makefile": "all:\n\ttrue\n"})
    assert len(warnings(repo)) == 3
    repo.write({"AGENTS.md": text})
    if is_committed:
        repo.commit()
    assert warnings(repo) == []


@pytest.mark.parametrize(
    ("remark", "count"), [("sells tickets", 1), ("sells tickets to groups (not yet)", 0)]
)
def test_a_qualifier_anywhere_in_the_entry_outweighs_real_neighbours(remark, count):
    files = {f"ferry/{name}.py": "" for name in ("jobs", "mail", "rates")}
    text = "".join(f"- `{path}`\n" for path in files) + f"- `ferry/shop.py` - {remark}\n"
    assert len(loud(findings_in(files | {"AGENTS.md": text}, "stale-reference"))) == count


def test_a_skill_may_mean_the_files_of_another_project(repo):
    repo.commit({"ci/release.yml": CODE, "notes.md": ""})
    repo.commit({"ci/release.yml": None})
    text = (
        "---\nname: ship\ndescription: Ship.\n---\nA tag starts `ci/release.yml`. See `NOTES.md`.\n"
    )
    repo.commit({".claude/skills/ship/SKILL.md": text})
    assert warnings(repo) == []


@pytest.mark.parametrize(("source", "count"), [("github", 0), ("local", 1)])
def test_an_installed_skill_is_for_its_authors_to_fix(source, count):
    skill = "---\nname: ship\ndescription: Ship.\n---\n[Steps](./a.md)\n"
    files = {
        ".claude/skills/ship/SKILL.md": skill,
        "skills-lock.json": json.dumps({"skills": {"ship": {"sourceType": source}}}),
    }
    found = findings_in(files, "stale-reference")
    assert (len(found), len(loud(found))) == (count, count)


def test_an_alias_without_a_wildcard_is_followed(repo):
    aliases = {"@/ui": ["./src/app/ui"], "@/*": ["./src/*"]}
    config = json.dumps({"compilerOptions": {"paths": aliases}})
    repo.commit({"AGENTS.md": "Use `@/ui`.\n", "tsconfig.json": config, "src/ui/a.ts": CODE})
    repo.commit({"src/ui/a.ts": None, "src/app/ui/a.ts": CODE})
    assert warnings(repo) == []


def test_a_diagram_is_not_matched_with_a_deleted_folder_elsewhere(repo):
    text = "Start at `app/main.py`.\n\n```\ntest/\n└── admin/\n    └── data/\n```\n"
    repo.commit({"AGENTS.md": text, "app/main.py": "", "app/admin/data/a.py": CODE})
    repo.commit({"app/admin/data/a.py": None})
    assert warnings(repo) == []


def test_a_module_that_became_a_package_is_the_guess(repo):
    repo.commit({"AGENTS.md": "See `api/auth.py`.\n", "api/auth.py": CODE, "api/x/auth.py": ""})
    repo.commit({"api/auth.py": None, "api/auth/login.py": "pass\n"})
    assert warnings(repo)[0]["advice"].startswith("Did you mean api/auth/?")


def test_prose_may_shorten_a_name():
    files = {
        "AGENTS.md": "**GateKeeper** (`gate.py`) checks.\n",
        "gate.py": "class GateKeeperBot: 1",
    }
    assert findings_in(files, "stale-reference") == []


@pytest.mark.parametrize(
    ("text", "path"),
    [
        ("Install it with `npm i -g chart.js`.", "chart.js"),
        ("Import from `@ferry/fares`.", "ferry/fares/index.ts"),
        ("See `AGENTS.md`. Each user creates a `ferry.yml`.", "lines/ferry.yml"),
        ("Each run in `.runs/` has a `plan.json`.", "plan.json"),
    ],
)
def test_a_deleted_namesake_says_nothing_of(repo, text, path):
    repo.commit({"AGENTS.md": f"{text}\n", path: CODE, ".gitignore": ".runs/\n"})
    repo.commit({path: None})
    assert warnings(repo) == []


@pytest.mark.parametrize(
    ("text", "before", "after"),
    [
        ("- `js/wallet.js` → `wallet.ts`", {"js/wallet.js": CODE}, {"js/wallet.ts": "let a\n"}),
        ("Import through `@/hooks/*`.", {"src/hooks/a.ts": CODE}, ALIASES),
        (
            "Run `npm run lint`.",
            {"package.json": "{}"},
            {"ui/package.json": '{"scripts":{"lint":""}}'},
        ),
    ],
)
def test_text_that_has_come_to_mean_what_is_there_is_no_warning(repo, text, before, after):
    repo.commit({"AGENTS.md": f"{text}\n"} | before)
    repo.commit(dict.fromkeys(before) | after)
    assert warnings(repo) == []


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("See `docs/page/a.md`.", 1),
        ("See `/docs/page/a.md`.", 0),
        ("## In `docs/page/a.md`", 0),
        ("See `docs/index.md` or `docs/page/a.md`.", 0),
        ("See `docs/page.Title`.", 0),
    ],
)
def test_what_may_be_no_path_needs_more_than_real_neighbours(text, count):
    files = {"AGENTS.md": f"Start at `docs/index.md`.\n\n{text}\n", "docs/index.md": ""}
    assert len(loud(findings_in(files, "stale-reference"))) == count


def test_links_from_a_folder_above_the_repository_are_one_finding_with_a_guess():
    text = "See [a](shop/api/pom.xml).\n\nSee [b](shop/web/pom.xml).\n"
    files = {"AGENTS.md": text, "api/pom.xml": "", "web/pom.xml": ""}
    [found] = grouped(findings_in(files, "stale-reference"))
    assert "Did you mean api/pom.xml?" in found.advice


@pytest.mark.parametrize(("ignored", "count"), [("*.log", 1), (".agents/.gitignore", 0)])
def test_a_link_into_a_folder_that_a_tool_fills_is_not_broken(ignored, count):
    files = {"CLAUDE.md": "Hi.\n", ".claude/skills": "-> ../.agents/skills", ".gitignore": ignored}
    assert len(findings_in(files, "misconfigured/symlink")) == count


@pytest.mark.parametrize(
    ("marks", "count"), [(("", ""), 1), (("<!-- BEGIN x -->", "<!-- END x -->"), 0)]
)
def test_a_duplicate_in_a_tools_block_is_no_warning(marks, count):
    rules = "".join(f"- Store the times of route {n} in UTC, at all times.\n" for n in range(20))
    text = f"{marks[0]}\n\n{rules}\n{marks[1]}\n"
    assert len(loud(findings_in({"AGENTS.md": text, ".cursorrules": text}, "duplicate"))) == count


def test_a_route_that_is_named_like_an_instruction_file_is_left_alone():
    files = {"AGENTS.md": "Be brief.\n", "app/AGENTS.md/route.ts": ""}
    assert findings_in(files, "misconfigured") == []


def test_a_file_that_comes_and_goes_is_no_warning(repo):
    counts = []
    for _ in range(3):
        repo.commit({"AGENTS.md": "Review `changes/notes.md`.\n", "changes/notes.md": CODE})
        repo.commit({"changes/notes.md": None})
        counts.append(len(warnings(repo)))
    assert counts == [1, 1, 0]


def test_history_is_read_back_to_when_the_line_was_written(repo, monkeypatch):
    for year, files in [
        (2019, {"AGENTS.md": "See `lib/jobs.py`.\n", "lib/jobs.py": CODE}),
        (2020, {"lib/jobs.py": None}),
        (2026, {"a.py": ""}),
    ]:
        monkeypatch.setenv("GIT_COMMITTER_DATE", f"{year}-01-01T00:00:00Z")
        repo.commit(files)
    assert len(warnings(repo)) == 1


def test_a_name_that_many_folders_had_is_a_convention(repo):
    specs = {f"specs/{n}/spec.md": str(n) for n in range(2)}
    repo.commit({"AGENTS.md": "Start at `src/a.py`, and read `spec.md`.\n", "src/a.py": ""} | specs)
    repo.commit(dict.fromkeys(specs))
    assert warnings(repo) == []


@pytest.mark.parametrize(
    ("path", "text", "command"),
    [
        ("package.json", '{{"scripts": {{\n"{}": "eslint --cache src"\n}}}}', "npm run {}"),
        ("Makefile", "{}:\n\truff check\n", "make {}"),
    ],
)
def test_fix_follows_a_renamed_script_or_target(repo, path, text, command):
    repo.commit({"AGENTS.md": f"Run `{command.format('lint')}`.\n", path: text.format("lint")})
    repo.commit({path: text.format("check")})
    repo.run("fix", "--write")
    assert (repo.root / "AGENTS.md").read_text() == f"Run `{command.format('check')}`.\n"


@pytest.mark.parametrize(
    ("command", "is_reported"),
    [
        ("pnpm --filter @shop/site dev", True),
        ("pnpm --filter=web dev", False),
        ("pnpm --filter './apps/*' dev", False),
        ("yarn workspace site dev", True),
        ("cargo test -p shop", True),
        ("cargo test -p shop-cli -- -p x", False),
        ("cargo update -p tokio", False),
        ("uv sync --extra dev", True),
        ("uv sync --group docs", True),
        ("uv sync --extra docs --group dev", False),
        ("docker build -t shop .", True),
        ("docker build -f other/File .", False),
    ],
)
def test_commands_that_cannot_work(command, is_reported):
    files = WORKSPACE | {"AGENTS.md": f"Run `{command}`.\n"}
    assert len(loud(findings_in(files, "stale-reference"))) == is_reported


@pytest.mark.parametrize(
    ("command", "is_reported"),
    [
        ('"$CLAUDE_PROJECT_DIR"/.claude/hooks/tidy.sh', True),
        ("python tools/gone.py --fast", True),
        ("python tools/here.py", False),
        ("[ -f tools/gone.py ] && python tools/gone.py", False),
        ("node dist/server.js", False),
    ],
)
def test_scripts_that_hooks_and_servers_run(command, is_reported):
    hooks = {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": command}]}]}}
    servers = {"mcpServers": {"a": {"command": "sh", "args": ["-c", command]}}}
    for path, settings in ((".claude/settings.json", hooks), (".mcp.json", servers)):
        files = {"CLAUDE.md": "Hi.\n", "tools/here.py": "", path: json.dumps(settings)}
        assert len(findings_in(files, "stale-reference")) == is_reported


@pytest.mark.parametrize("home", ["file:///Users/ann", "/home/ann", "file:///C:/Users/ann"])
def test_a_link_into_a_home_folder(home):
    files = {"AGENTS.md": f"See [it]({home}/code/shop/src/a.ts).\n", "src/a.ts": ""}
    assert [f.advice for f in findings_in(files, "stale-reference")] == ["Change it to `src/a.ts`."]


def test_a_list_is_one_finding_and_each_member_is_still_known(repo, tmp_path):
    files = {f"lib/{name}.py": name for name in ("jobs", "mail", "rates")}
    text = "".join(f"- `{path}`\n" for path in files) + "\nStart with `lib/jobs.py`.\n"
    repo.commit({"AGENTS.md": text} | files)
    repo.commit({"lib/jobs.py": None, "lib/mail.py": None})
    [found] = warnings(repo)
    assert [place["line"] for place in (found, *found["related"])] == [1, 2, 5]
    saved = tmp_path / "saved.json"
    saved.write_text(repo.run("--json").stdout)
    repo.write({"AGENTS.md": text.replace("`lib/jobs.py`", "jobs")})
    assert warnings(repo, "--baseline", saved) == []
    repo.write({"lib/rates.py": None})
    assert [f["line"] for f in warnings(repo, "--baseline", saved)] == [3]


@pytest.mark.parametrize(("lines", "count"), [(6, 0), (16, 1)])
def test_a_duplicate_is_a_warning_from_200_tokens(lines, count):
    rules = "".join(f"- Store the times of route {n} in UTC, at all times.\n" for n in range(lines))
    found = findings_in({"AGENTS.md": rules, ".cursorrules": rules}, "duplicate")
    assert (len(found), len(loud(found))) == (1, count)


def test_a_pointer_is_no_copy():
    pointer = "# Ferry\n\nThe instructions for coding agents are in docs/team.md: read it first.\n"
    files = {"AGENTS.md": pointer, ".cursorrules": pointer, "docs/team.md": "Be brief.\n"}
    assert findings_in(files, "duplicate") == []
