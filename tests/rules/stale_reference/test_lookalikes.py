"""Text that looks stale, and that the repository shows to be right."""

import pytest

from agentdiet.common import limits
from tests.helpers import findings_in, loud

FILES = {"src/main.ts": "", "src/api/routes.ts": "", "docs/guide.md": ""}
KNOWN = "Start at `src/main.ts`, `docs/guide.md` and `src/api/routes.ts`.\n\n"


def severities(repo):
    return [found["severity"] for found in repo.findings("--select", "stale-reference")]


def stale(text, **more):
    return loud(findings_in(FILES | {"AGENTS.md": KNOWN + text} | more, "stale-reference"))


@pytest.mark.parametrize("module", ["sort.util", "orders.service", "user.entity"])
def test_a_module_with_a_dot_in_its_name_needs_no_suffix(module):
    text, other = f"Take it from `src/api/{module}`.\n", {f"src/{module}": ""}
    assert stale(text, **other)
    assert not stale(text, **other, **{f"src/api/{module}.ts": ""})


@pytest.mark.parametrize(
    ("text", "path", "code"),
    [
        ("Helpers are in `src/api/routes.js`.", "src/x.ts", "import '../src/api/routes.js'"),
        ("Read [the layers](docs/cache/layers.md).", "sync.sh", "cp -r ../wiki docs/cache"),
        ("The list is `docs/api/index.json`.", "tools/a.py", "open('docs/api/index.json', 'w')"),
    ],
)
def test_a_path_that_the_source_names_too_is_doubtful(repo, text, path, code):
    repo.commit(FILES | {"AGENTS.md": f"{KNOWN}{text}\n", "src/index.json": ""})
    assert severities(repo) == ["warning"]
    repo.commit({path: code})
    assert severities(repo) == []
    assert "transient" in repo.run("explain", "AGENTS.md:3").stdout


@pytest.mark.parametrize(("held", "count"), [("a.pdf", 0), ("a.go", 1)])
def test_a_deleted_folder_that_the_source_names_is_gone_if_it_held_code(repo, held, count):
    text = {"AGENTS.md": "Bills are in `public/bills/`.\n", "run.sh": "ls public/bills\n"}
    repo.commit(text | {f"public/bills/{held}": "x\n", "public/index.html": ""})
    repo.commit({f"public/bills/{held}": None})
    assert severities(repo) == ["warning"] * count


def test_a_title_is_no_reference(repo):
    repo.commit({"AGENTS.md": "# GEMINI.md - Ferry\n\nBe brief.\n", "GEMINI.md": "Be kind.\n"})
    repo.commit({"GEMINI.md": None})
    assert severities(repo) == []


@pytest.mark.parametrize("language", ["markdown", "md"])
def test_a_sample_of_markdown_reaches_past_the_code_blocks_in_it(language):
    link = "See [the next page](./next-page.md).\n"
    sample = f"```{language}\n# Page\n\n```bash\nls\n```\n\n{{}}```\n"
    assert not stale(sample.format(link))
    assert stale(f"```{language}\n# Page\n```\n\n{link}\n```bash\nls\n```\n")


def test_a_name_alone_in_a_skill_is_not_one_deleted_file_of_that_name(repo):
    skill = f"---\nname: task\ndescription: Do a task.\n---\n{KNOWN}Read `STATE.md` first.\n"
    repo.commit(FILES | {".claude/skills/task/SKILL.md": skill, "tasks/one/STATE.md": "Done.\n"})
    repo.commit({"tasks/one/STATE.md": None})
    assert severities(repo) == []


@pytest.mark.parametrize("name", [".cursorrules", ".clinerules", ".roo/rules/a.xml"])
def test_instructions_do_not_vouch_for_their_own_names(repo, name):
    text = f"{KNOWN}See `src/api/orders.ts`.\n\nSend mail through `MailQueue`.\n"
    repo.commit(FILES | {name: text, "mail.py": "class MailQueue:\n    pass\n"})
    repo.commit({"mail.py": "\n"})
    assert severities(repo) == ["warning", "warning"]


@pytest.mark.parametrize(
    "text",
    [
        "Files to create/modify:\n\n- `src/api/orders.ts`\n- `src/main.ts`\n",
        "Copilot rules: none found in `src/api/rules.md`.\n",
        "See [the routes](@src/api/routes.ts).\n",
        "```\nsrc/\n├── api/\n│   └── routes.ts\n├── workers/\n└── main.ts\n```\n",
    ],
)
def test_what_is_planned_denied_or_only_drawn_is_no_warning(text):
    assert not stale(text)


def test_a_script_in_a_tools_stock_text_is_no_warning():
    text, manifest = "Run `composer run dev`.\n", {"composer.json": '{"scripts": {"test": "pest"}}'}
    assert stale(text, **manifest)
    assert not stale(f"<!-- BEGIN boost -->\n\n{text}\n<!-- END boost -->\n", **manifest)


@pytest.mark.parametrize(
    "name", [".agentdiet-baseline.json", "ci/baseline.json", "agentdiet.json", "out.sarif"]
)
def test_saved_findings_do_not_vouch_for_the_names_that_they_quote(repo, name):
    text = f"{KNOWN}See `src/api/orders.ts`.\n\nSend mail through `MailQueue`.\n"
    repo.commit(FILES | {"AGENTS.md": text, "mail.py": "class MailQueue:\n    pass\n"})
    repo.commit({"mail.py": "\n"})
    repo.commit({name: repo.run("check", "--format", "json").stdout})
    found = repo.findings("--select", "stale-reference", "--no-baseline")
    assert [each["severity"] for each in found] == ["warning", "warning"]


@pytest.mark.parametrize("holder", ["mail.py", "app.py"])
def test_a_name_in_a_file_too_large_to_search_is_not_gone(repo, holder):
    source = "class MailQueue:\n    pass\n"
    repo.commit({"AGENTS.md": "Send mail through `MailQueue`.\n", "mail.py": source})
    repo.commit({"mail.py": "\n"} | {holder: source + "#\n" * limits.SEARCHED_FILE_BYTES})
    assert severities(repo) == []


def test_a_new_name_that_is_gone_too_is_not_advised(repo):
    def declaring(name):
        return {"mail.py": f"import os\n\nclass {name}:\n    pass\n"}

    repo.commit({"AGENTS.md": "Send mail through `MailQueue`.\n"} | declaring("MailQueue"))
    for name, advice in [("MailQueuePort", "Change it to"), ("MailPort", "Update the text")]:
        repo.commit(declaring(name))
        [found] = repo.findings("--select", "stale-reference")
        assert found["advice"].startswith(advice)


def test_a_file_that_changed_its_suffix_is_preferred_to_a_copy_of_it(repo):
    page = "".join(f"Line {n} of the guide.\n" for n in range(20))
    repo.commit({"AGENTS.md": "See [the guide](docs/guide.md).\n", "docs/guide.md": page})
    repo.commit({"docs/guide.md": None, "docs/guide.mdx": f"{page}More.\n", "v1/guide.mdx": page})
    [found] = repo.findings("--select", "stale-reference")
    assert found["advice"] == "Change it to `docs/guide.mdx`."


@pytest.mark.parametrize(("after", "count"), [("", 1), (" became `tax/`", 0)])
def test_a_line_may_tell_how_a_module_became_a_package(repo, after, count):
    repo.commit(FILES | {"AGENTS.md": f"{KNOWN}`tax.py`{after}.\n", "src/tax.py": "RATE = 2\n"})
    repo.commit({"src/tax.py": None, "src/tax/__init__.py": "RATE = 2\n"})
    assert severities(repo) == ["warning"] * count


@pytest.mark.parametrize(
    ("name", "header", "count"),
    [
        ("api/AGENTS.md", "", 2),
        ("src/archive/AGENTS.md", "", 2),
        ("archive/api/AGENTS.md", "", 0),
        (".agents/skills/go/SKILL.md", "---\nname: go\ndescription: Go.\n---\n", 2),
        (".agents/skills/go/SKILL.md", "---\nname: go\ndescription: Go.\nlicense: MIT\n---\n", 0),
    ],
)
def test_archives_and_installed_skills_give_no_warning(name, header, count):
    text = f"{header}# Go\n\nSee [the style](./style.md) and [the end](#end).\n"
    assert len(stale("", **{name: text})) == count


@pytest.mark.parametrize(
    ("new", "advice"),
    [
        ("src/tax/index.ts", "Change it to `src/tax/index.ts`."),
        ("src/tax/core.ts", "Point it at the file in src/tax/ that it means."),
        ("old/tax.ts.bak", "Update the reference, or remove it."),
    ],
)
def test_a_module_that_was_split_or_put_away_has_no_fix(repo, new, advice):
    repo.commit(FILES | {"AGENTS.md": "See `src/tax.ts`.\n", "src/tax.ts": "let rate = 2\n"})
    repo.commit({"src/tax.ts": None, new: "let rate = 2\n"})
    [found] = repo.findings("--select", "stale-reference")
    assert (found["advice"], found["fixable"]) == (advice, "Change" in advice)


def test_a_line_that_offers_the_real_path_too_is_no_warning():
    assert stale("Types go in `src/api.ts`.\n")
    assert not stale("Types go in `src/api.ts` (또는 `src/api/`).\n")


@pytest.mark.parametrize(("others", "count"), [("", 1), (",**/*.dto.ts", 0)])
def test_the_globs_of_a_rule_for_any_project_are_no_warning(others, count):
    rule = f"---\nglobs: openapi/**{others}\n---\nName each route.\n"
    assert len(stale("", **{".cursor/rules/api.mdc": rule})) == count


@pytest.mark.parametrize(("after", "count"), [(")", 1), ("'s providers)", 0)])
def test_a_file_that_owns_something_else_is_not_where_a_name_is(after, count):
    assert len(stale(f"Call `renderWithProviders` (`src/main.ts`{after}.\n")) == count
