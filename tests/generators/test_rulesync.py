"""Against the output of the real rulesync."""

import json

import pytest

from tests.generators.samples import RULES, SKILL, assert_predicted, places

ROOT = ".rulesync/rules/overview.md"
SOURCES = {
    ROOT: f"---\nroot: true\nglobs: ['**/*']\n---\n\n# Guide\n\n{RULES}\nRead `docs/Style.md`.\n",
    ".rulesync/rules/web/ts.md": "---\ndescription: Types\nglobs: ['src/*.ts']\n---\nAvoid any.\n",
    ".rulesync/rules/one.md": "---\ntargets: [claudecode]\n---\nPlan first.\n",
    ".rulesync/skills/deploy/SKILL.md": SKILL,
    ".rulesync/commands/review.md": "---\ndescription: Reviews\n---\nReview the diff.\n",
    "docs/style.md": "Be brief.\n",
    "src/a.ts": "",
}
FOUR = ("claudecode", "cursor", "copilot", "codexcli")
OWN = (".rulesync/", "rulesync.jsonc")


def config(*targets, **more):
    settings = {"targets": targets, "features": ["rules", "skills", "commands"], **more}
    return {"rulesync.jsonc": json.dumps(settings)}


@pytest.mark.parametrize(
    "targets",
    [
        FOUR,
        ("devin", "junie", "goose", "zed"),
        ("cline", "roo"),
        ("antigravity-ide",),
        ("crush", "pi"),
    ],
)
def test_git_ignored_outputs_are_counted_from_the_sources(repo, generate, targets):
    repo.commit(SOURCES | config(*targets, features=["rules", "skills"]))
    generate("rulesync")
    repo.commit({".gitignore": repo.git("ls-files", "-o").replace("\n", "\n/") + "\n"})
    assert len(repo.git("ls-files").split()) == len(SOURCES) + 2
    assert_predicted(repo, OWN)


@pytest.mark.parametrize("more", [{}, {"language": "ja"}])
def test_fresh_output_for_every_tool_is_up_to_date(repo, generate, more):
    flat = {path.replace("web/", ""): text for path, text in SOURCES.items()}
    repo.write(flat | config("*", **more))
    generate("rulesync")
    found = repo.findings()
    assert places(found, ("misconfigured/outdated", "misconfigured/leftover")) == []
    assert places(found, "stale") == [(ROOT, 12)], places(found, "stale")


@pytest.mark.parametrize(("target", "agent"), [("qwencode", "qwen-code"), ("kilo", "kilo")])
def test_committed_outputs_are_credited_to_their_sources(repo, generate, target, agent):
    repo.write(SOURCES | config(target))
    generate("rulesync")
    repo.commit()
    assert ROOT in assert_predicted(repo, ".rulesync/").always_by_file(agent)


def test_a_fault_is_fixed_in_the_source_and_stays_fixed(repo, generate):
    repo.write(SOURCES | config(*FOUR))
    generate("rulesync")
    repo.commit()
    assert_predicted(repo, OWN)
    assert "Now run `rulesync generate`" in repo.run("fix", "--write").stderr
    assert repo.git("status", "--short") == f"M {ROOT}"
    assert places(repo.findings(), ("stale", "misconfigured")) == [(ROOT, 12)]
    generate("rulesync")
    assert places(repo.findings(), ("stale", "misconfigured")) == []


def test_a_new_source_a_dead_glob_and_a_removed_agent(repo, generate):
    repo.write(SOURCES | config("claudecode", "cursor", "copilot"))
    generate("rulesync")
    new = ".rulesync/rules/api.md"
    repo.commit({new: "---\nglobs: ['api/**']\n---\nValidate.\n"} | config("claudecode", "cursor"))
    found = repo.findings()
    assert places(found, "misconfigured/outdated") == [(new, 1)]
    assert places(found, "stale-reference/glob") == [(new, 2)]
    assert (".github/copilot-instructions.md", 1) in places(found, "misconfigured/leftover")


MORE = {
    ".rulesync/rules/local.md": "---\nlocalRoot: true\n---\nUse the sandbox till for trials.\n",
    ".rulesync/rules/.curated/base.md": "---\nglobs: [src/**]\n---\nKeep prices in cents.\n",
    ".rulesync/rules/.curated/one.md": "---\nroot: false\n---\nA rule of ours replaces this.\n",
    ".rulesync/skills/.curated/label/SKILL.md": SKILL.replace("deploy", "label"),
    ".rulesync/skills/.curated/deploy/SKILL.md": SKILL.replace("staging", "the moon"),
}


@pytest.mark.parametrize(
    "settings",
    [
        config(*FOUR),
        config("crush", "qwencode", "junie", "zed", "roo"),
        {"rulesync.jsonc": '{"targets": {"codexcli": {"rules": {"includeLocalRoot": false}}}}'},
    ],
    ids=range(3),
)
def test_a_local_root_and_curated_sources(repo, generate, settings):
    repo.write(SOURCES | MORE | settings)
    generate("rulesync")
    repo.commit()
    assert places(repo.findings(), "misconfigured") == []
    assert_predicted(repo, OWN)


def test_a_local_root_is_where_it_is_expected_for_every_tool(repo, generate):
    flat = {path.replace("web/", ""): text for path, text in SOURCES.items()}
    repo.write(flat | MORE | config("*"))
    generate("rulesync")
    assert places(repo.findings(), ("misconfigured/outdated", "misconfigured/leftover")) == []


@pytest.mark.parametrize("is_ignored", [False, True], ids=["committed", "git-ignored"])
def test_fix_follows_a_renamed_file_in_every_kind_of_source(repo, generate, is_ignored):
    sources = {
        path: f"{text}\nFor task {number}, start in `src/main.py`.\n"
        for number, (path, text) in enumerate(SOURCES.items())
        if path.startswith(OWN)
    }
    repo.commit(SOURCES | sources | {"src/main.py": "print('main')\n"} | config(*FOUR))
    generate("rulesync")
    repo.commit({".gitignore": repo.git("ls-files", "-o")} if is_ignored else {})
    repo.git("mv", "src/main.py", "src/start.py")
    repo.commit()
    done = repo.run("fix", "--write")
    for path in sources:
        assert "start in `src/start.py`" in (repo.root / path).read_text(), done.stderr
    assert set(repo.git("diff", "--name-only").split()) == sources.keys()


def test_an_output_is_still_known_when_a_fix_changes_its_only_line(repo, generate):
    source = "---\nroot: true\n---\nStart in `src/main.py`.\n"
    repo.write({ROOT: source, "src/main.py": "print('main')\n"} | config("claudecode", "codexcli"))
    generate("rulesync")
    repo.commit()
    repo.git("mv", "src/main.py", "src/entry.py")
    repo.commit()
    done = repo.run("fix", "--write")
    assert (repo.root / ROOT).read_text() == source.replace("main", "entry"), done.stderr
    assert places(repo.findings(), "misconfigured/outdated") == [(ROOT, 4)]
    repo.write(dict.fromkeys(("CLAUDE.md", "AGENTS.md"), "Written in src by hand.\n"))
    assert places(repo.findings(), "misconfigured/outdated") == []
