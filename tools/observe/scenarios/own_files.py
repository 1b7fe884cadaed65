"""The files and folders that only pi, Qwen Code, Kilo or Crush reads."""

import json

from tools.observe.scenario import Scenario
from tools.observe.scenarios.files import DESCRIBED, SOURCE_FILE, doc, docs, merge, skill
from tools.observe.scenarios.imports import chain, import_forms, import_graph, markup
from tools.observe.scenarios.skills import long_skill, odd_skills


def pi() -> list[Scenario]:
    files = (
        docs(".pi/SYSTEM.md", ".pi/APPEND_SYSTEM.md", ".pi/AGENTS.md", "pkg/.pi/APPEND_SYSTEM.md")
        | doc(".pi/prompts/ship.md", front=DESCRIBED)
        | odd_skills(".pi/skills", "p")
        | skill(".pi/skills", "twin")
        | skill(".agents/skills", "twin")
        | skill(".claude/skills", "configured")
        | skill("pkg/.pi/skills", "near")
        | {".pi/settings.json": '{"skills": ["../.claude/skills"]}'}
    )
    return [
        Scenario("pi-files", files, only=("pi",)),
        Scenario("pi-files-from-subfolder", files, "pkg", only=("pi",)),
    ]


def qwen_code() -> list[Scenario]:
    headers = {
        "scoped": 'paths: ["src/**"]',
        "everything": 'paths: ["**"]',
        "unquoted": "paths: **/*.py",
        "globs": 'globs: "src/**"',
        "broken": 'paths: ["src/**"]\ntags: [unclosed',
    }
    files = (
        docs("QWEN.md", "AGENTS.md", "QWEN.local.md", ".qwen/QWEN.md", ".qwen/QWEN.local.md")
        | docs("pkg/QWEN.md", ".qwen/rules/deep/er.md", ".qwen/rules/cursor.mdc", "imported.md")
        | doc(".qwen/rules/plain.md", "\nText <!-- <COMMENT> -->\n\n@../../imported.md\n")
        | merge(doc(f".qwen/rules/{name}.md", front=text) for name, text in headers.items())
        | doc("pkg/.qwen/rules/near.md")
        | odd_skills(".qwen/skills", "q")
        | long_skill(".qwen/skills", "q-long", (100, 1024, 1600, 4000))
        | skill(".qwen/skills", "twin")
        | skill(".agents/skills", "twin")
        | skill("pkg/.qwen/skills", "near")
        | docs(".qwen/commands/ship.md", ".qwen/commands/group/deep.md", front=DESCRIBED)
        | doc(".qwen/commands/manual.md", front=f"{DESCRIBED}\ndisable-model-invocation: true")
        | doc(".qwen/commands/bare.md")
        | SOURCE_FILE
    )
    named = docs("QWEN.md", "AGENTS.md", "TEAM.md")
    setups = {
        "files": files,
        "file-name": named | {".qwen/settings.json": '{"context": {"fileName": "TEAM.md"}}'},
        "old-file-name": named | {".qwen/settings.json": '{"contextFileName": "TEAM.md"}'},
        "imports-agents": doc("QWEN.md", "\n@AGENTS.md\n") | doc("AGENTS.md"),
        "import-forms": import_forms("QWEN.md") | chain("AGENTS.md", 7),
        "import-graph": import_graph("QWEN.md") | markup("AGENTS.md"),
    }
    only = ("qwen-code",)
    return [
        *(Scenario(f"qwen-{name}", setup, only=only) for name, setup in setups.items()),
        Scenario("qwen-files-from-subfolder", files, "pkg", only=only),
        Scenario("qwen-symlink", doc("AGENTS.md"), symlinks={"QWEN.md": "AGENTS.md"}, only=only),
    ]


def kilo() -> list[Scenario]:
    homes = (".kilo", ".kilocode")
    files = (
        docs("AGENTS.md", ".kilocoderules", ".kilocoderules-ask", "docs/named.md")
        | docs(*(f"{home}/rules/{name}.md" for home in homes for name in ("twin", home[1:])))
        | docs(".kilocode/rules/deep/er.md", ".kilocode/rules/text.txt", ".kilo/AGENTS.md")
        | docs(".kilocode/rules-code/style.md", ".kilocode/rules-architect/plan.md")
        | docs(".kilocode/rules-custom/own.md", ".kilocode/workflows/ship.md")
        | docs("pkg/.kilocode/rules/near.md", ".kilocode/rules/memory-bank/brief.md")
        | doc(".kilocode/rules/scoped.md", front='paths: ["src/**"]\nowner: <FRONT>')
        | merge(skill(f"{home}/skills", f"in-{home[1:]}") for home in homes)
        | skill(".kilocode/skills-code", "in-mode")
        | merge(doc(f"{home}/agents/{home[1:]}.md", front=DESCRIBED) for home in homes)
        | {"kilo.jsonc": json.dumps({"instructions": ["docs/named.md", ".kilo/rules/*.md"]})}
    )
    return [
        Scenario("kilo-files", files, only=("kilo",)),
        Scenario("kilo-files-from-subfolder", files, "pkg", only=("kilo",)),
    ]


def crush() -> list[Scenario]:
    files = (
        docs("CRUSH.md", "CRUSH.local.md", "AGENTS.md", "CLAUDE.md", "CLAUDE.local.md", "GEMINI.md")
        | docs(".github/copilot-instructions.md", ".cursorrules", ".cursor/rules/deep/er.txt")
        | doc(".cursor/rules/scoped.mdc", front="globs: src/**\nowner: <FRONT>")
        | docs("pkg/AGENTS.md", "AGENT.md")
    )
    named = {"options": {"context_paths": ["claude.md", "docs/team.md", "./gemini.md"]}}
    setups = {
        "files": files,
        "lower-case": docs("crush.md", "crush.local.md", "agents.md", "gemini.md"),
        "title-case": docs("Crush.md", "Crush.local.md", "Agents.md"),
        "context-paths": docs("claude.md", "docs/team.md", "gemini.md")
        | {"crush.json": json.dumps(named)},
    }
    only = ("crush",)
    return [
        *(Scenario(f"crush-{name}", setup, only=only) for name, setup in setups.items()),
        Scenario("crush-files-from-subfolder", files, "pkg", only=only),
    ]


def scenarios() -> list[Scenario]:
    return [*pi(), *qwen_code(), *kilo(), *crush()]
