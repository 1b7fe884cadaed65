"""The folders that a mention is relative to, and the path that it leads to."""

import pytest

from agentdiet.common.text import Span
from agentdiet.mentions import Target, rewritten, targets
from agentdiet.mentions.resolver import Resolver
from agentdiet.mentions.scope import scope_of
from tests.helpers import project_of

FILES = {
    **dict.fromkeys(
        ("src/log.ts", "web/src/log.ts", "web/src/ui/Menu.tsx", "shop/__init__.py"), ""
    ),
    "web/tsconfig.json": '{"compilerOptions": {"paths": {"@/*": ["./src/*"]}}}',
}
SKILL = "---\nname: go\ndescription: Go.\n{}---\nGo.\n"


def opened(path, text):
    project = project_of(FILES | {path: text})
    return project, project.store[path]


@pytest.mark.parametrize(
    ("path", "text", "home", "bases"),
    [
        ("AGENTS.md", "Go.", "", [""]),
        ("web/src/AGENTS.md", "Go.", "web/src", ["web/src", "web", ""]),
        (".claude/rules/a.md", "---\npaths: web/**\n---\nGo.", "", [".claude/rules", "", "web"]),
    ],
)
def test_where_a_files_paths_start(path, text, home, bases):
    scope = scope_of(*opened(path, text))
    assert (scope.home, scope.bases) == (home, bases)


@pytest.mark.parametrize(
    ("path", "text", "is_on_request", "is_borrowed"),
    [
        ("AGENTS.md", "Go.", False, False),
        ("archive/AGENTS.md", "Go.", False, True),
        ("templates/app/AGENTS.md", "Go.", False, True),
        (".claude/skills/go/SKILL.md", SKILL.format(""), True, False),
        (".claude/skills/go/SKILL.md", SKILL.format("license: MIT\n"), True, True),
    ],
)
def test_whom_a_file_speaks_for(path, text, is_on_request, is_borrowed):
    scope = scope_of(*opened(path, text))
    assert (scope.is_on_request, scope.is_borrowed) == (is_on_request, is_borrowed)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("In `web/`:\n\n- Go.", ["web"]),
        ("## Web\n\nIn `src/ui`, go.", ["web/src/ui", "web"]),
        ("# Web\n\nIn `nowhere/`, go.", []),
    ],
)
def test_the_folders_that_the_text_names(text, expected):
    project, document = opened("AGENTS.md", text)
    assert scope_of(project, document).named_folders(document.markdown.blocks[-1]) == expected


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("AGENTS.md", "`src/log.ts`", "src/log.ts"),
        ("web/AGENTS.md", "`src/log.ts`", "web/src/log.ts"),
        ("AGENTS.md", "`cd web && node src/log.ts`", "web/src/log.ts"),
        ("AGENTS.md", "`ui/Menu`", "web/src/ui/Menu.tsx"),
        ("AGENTS.md", "`ui/*.tsx`", "web/src/ui/Menu.tsx"),
        ("AGENTS.md", "`@/ui/Menu`", "web/src/ui/Menu.tsx"),
        ("AGENTS.md", "```\nproject/\n└── shop/\n```", "shop"),
        ("AGENTS.md", "`ui/menu.tsx`", None),
        ("AGENTS.md", "```py\nimport shop.cart\n```", None),
    ],
)
def test_where_a_mention_leads(path, text, expected):
    assert [*Resolver(*opened(path, text)).found.values()][-1] == expected


def test_targets_are_the_links_paths_and_imports_that_lead_to_one_place():
    text = "@src/log.ts\n\n[a](shop), `web/`, `src/*.ts`, `src/gone.ts` and Menu.tsx\n"
    found = targets(*opened("CLAUDE.md", text))
    assert [target.path for target in found] == ["src/log.ts", "shop", "web"]


@pytest.mark.parametrize(
    ("written", "old", "new", "folder", "expected"),
    [
        ("src/a.py", "src/a.py", "lib/b.py", None, "lib/b.py"),
        ("./a.py", "pkg/a.py", "pkg/x/b.py", None, "./x/b.py"),
        ("/src/", "src", "lib", None, "/lib/"),
        ("api/a.py", "pkg/api/a.py", "other/a.py", None, "other/a.py"),
        ("../a.md", "a.md", "docs/a.md", "pkg", "../docs/a.md"),
        ("a.md", "docs/a.md", "a.md", "docs", "../a.md"),
        ("bin/run", "bin/run.js", "bin/go.js", None, "bin/go"),
        ("my%20a.md", "my a.md", "my b.md", "", "my%20b.md"),
    ],
)
def test_a_new_path_is_written_like_the_old(written, old, new, folder, expected):
    assert rewritten(Target(Span(0, 0), written, old), new, folder) == expected
