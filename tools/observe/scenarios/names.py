"""Which file names are read, from which folders, and up to what size."""

from tools.observe.scenario import Scenario
from tools.observe.scenarios.files import MAIN_FILES, big, doc, docs


def scenarios() -> list[Scenario]:
    nested = docs(
        *(d + n for d in ("", "pkg/", "pkg/api/", "pkg/api/v1/", "web/") for n in MAIN_FILES)
    )
    rivals = (
        docs("CONVENTIONS.md", "AGENT.md", "CONTEXT.md", "CODEX.md", "README.md", ".rules")
        | docs(".cursorrules", ".windsurfrules", ".windsurf/rules/style.md", ".goosehints")
        | docs(".clinerules/one.md", ".cline/rules/two.md", ".continue/rules/style.md")
        | docs(".agents/rules/style.md", ".github/copilot-instructions.md")
        | docs(".gemini/GEMINI.md", ".codex/AGENTS.md", ".opencode/AGENTS.md")
        | doc(".cursor/rules/style.mdc", front="description: <DESC>\nalwaysApply: true")
    )
    links = dict.fromkeys(MAIN_FILES[1:], "AGENTS.md")
    agents_text = doc("AGENTS.md")["AGENTS.md"]
    dot_claude = docs("CLAUDE.md", "pkg/.claude/CLAUDE.md", "pkg/CLAUDE.local.md", "pkg/AGENTS.md")
    dot_claude |= docs(".claude/CLAUDE.md", "CLAUDE.local.md")
    same_text = dict.fromkeys(("CLAUDE.md", "pkg/CLAUDE.md"), doc("same.md")["same.md"])
    same_text |= dict.fromkeys(("AGENTS.md", "pkg/AGENTS.md"), agents_text)
    padded = doc("padded.md")["padded.md"]
    same_text |= {"GEMINI.md": padded, "pkg/GEMINI.md": f"\n{padded}\n\n"}
    no_text = {"whitespace": " \n\n", "comment-only": "<!-- none -->\n"}
    return [
        Scenario("agents-only", docs("AGENTS.md")),
        Scenario("claude-only", docs("CLAUDE.md")),
        Scenario("agents-claude-gemini", docs(*MAIN_FILES) | rivals),
        Scenario("other-file-names", rivals),
        Scenario("symlink-to-agents", docs("AGENTS.md"), symlinks=links),
        Scenario("symlink-to-agents-from-subfolder", docs("AGENTS.md"), "pkg", links),
        Scenario("claude-mentions-agents", docs("AGENTS.md") | {"CLAUDE.md": "Read AGENTS.md\n"}),
        Scenario("identical-copies", dict.fromkeys(MAIN_FILES, agents_text)),
        Scenario("dot-claude-and-agents", docs(".claude/CLAUDE.md", "AGENTS.md")),
        Scenario("all-claude-files", docs("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")),
        Scenario("claude-local-and-agents", docs("CLAUDE.local.md", "AGENTS.md")),
        Scenario(
            "agents-variants",
            docs("AGENTS.md", "AGENTS.override.md", "AGENTS.local.md", ".claude/AGENTS.md"),
        ),
        Scenario(
            "empty-override-and-claude",
            docs("AGENTS.md") | {"AGENTS.override.md": "", "CLAUDE.md": ""},
        ),
        Scenario("empty-agents-and-claude", docs("CLAUDE.md") | {"AGENTS.md": ""}),
        Scenario("lower-case", docs("agents.md", "claude.md", "gemini.md")),
        Scenario("nested-from-root", nested),
        Scenario("nested-from-subfolder", nested, "pkg/api"),
        Scenario(
            "nested-agents-only-from-subfolder",
            docs("AGENTS.md", "pkg/AGENTS.md", "pkg/AGENTS.override.md", "pkg/api/AGENTS.md"),
            "pkg/api",
        ),
        Scenario("claude-above-agents", docs("CLAUDE.md", "pkg/AGENTS.md"), "pkg"),
        Scenario("agents-above-claude", docs("AGENTS.md", "pkg/CLAUDE.md"), "pkg"),
        Scenario("agents-above-claude-from-root", docs("AGENTS.md", "pkg/CLAUDE.md")),
        Scenario("fallback-order", docs("CLAUDE.md", "AGENT.md", "CONTEXT.md", ".clinerules")),
        Scenario("gitignored", docs(*MAIN_FILES, "CLAUDE.local.md") | {".gitignore": "*.md\n"}),
        Scenario("size-32768", big("AGENTS.md", 32_768)),
        Scenario("size-32769", big("AGENTS.md", 32_769)),
        Scenario("size-total", big("AGENTS.md", 20_480) | big("pkg/AGENTS.md", 20_480), "pkg"),
        Scenario("size-128k-agents-only", big("AGENTS.md", 131_072)),
        Scenario(
            "size-128k", {p: b for entry in MAIN_FILES for p, b in big(entry, 131_072).items()}
        ),
        Scenario("nested-dot-claude", dot_claude, "pkg", only=("claude-code",)),
        *(
            Scenario(
                f"{name}-claude", docs("AGENTS.md") | {"CLAUDE.md": text}, only=("claude-code",)
            )
            for name, text in no_text.items()
        ),
        Scenario("identical-copies-nested", same_text, "pkg", only=("claude-code", "copilot-cli")),
    ]
