"""The words that tell how a sentence means what it names."""

import re


def of(text: str) -> frozenset[str]:
    return frozenset(text.split())


def words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+(?:'[a-z]+)?", text.lower().replace("’", "'"))


NEGATIONS = of(
    "not never no nor neither don't dont doesn't can't cannot won't shouldn't mustn't isn't aren't "
    "avoid avoids avoiding without stop ban skip "
    "nicht nie niemals kein keine keinen statt pas jamais sans éviter évitez nunca não sem sin "
    "evitar evita evite mai niet nooit geen не нельзя никогда вместо без"
)
# These set aside all of a sentence, wherever they stand in it.
BANS = of(
    "forbidden prohibited banned disallowed unsupported deprecated discouraged wrong incorrect bad "
    "obsolete eol outdated don'ts donts antipattern antipatterns anti mistake mistakes pitfalls "
    "verboten interdit prohibido proibido запрещено"
)
CROSSES = ("❌", "✗", "✘", "🚫", "⛔", "👎", "✖")
TICKS = ("✅", "✓", "✔", "👍")
# In these languages a negation may follow its object, and words have no spaces to find them by.
UNSPACED_NEGATIONS = (
    "禁止", "严禁", "不要", "不使用", "不用", "不得", "不能", "不是", "不支持", "而非", "勿",
    "避免", "ない", "ません", "不可", "非推奨", "않", "안 됩", "안됨", "안 됨",
    "마세요", "말 것", "금지", "대신",
)  # fmt: skip
UNSPACED_ASIDES = (
    "例", "如果", "比如", "或", "升级", "迁移", "场合", "場合", "または", "移行", "以前", "予定",
    "예:", "예시", "또는", "경우", "이전",
)  # fmt: skip
# The past, the future, alternatives and exceptions.
ASIDES = of(
    "previously formerly originally was were legacy old older oldest earlier prior until "
    "introduced added removed dropped replaced replaces replace switched moved "
    "migrate migrated migrating upgrade upgraded upgrading downgrade bump bumping "
    "planned future eventually someday todo roadmap "
    "exception exceptions alternatively alternative alternatives fallback optional optionally "
    "vs versus either equivalent whichever matrix example examples "
    "consumers downstream upstream früher anciennement ejemplo exemplo exemple beispiel например"
)
# These govern only what comes after them.
OPENERS = of(
    "if unless whether since except like may might could assuming suppose detect wenn falls si если"
)
EXAMPLE_MARKS = ("e.g", "eg.", "such as", "for instance", "z.b", "z. b", "p. ex", "→", "->", "=>")
# Headings over text that is not about the project as it is.
OTHER_HEADINGS = of(
    "example examples sample samples template templates upgrade upgrades upgrading migrating "
    "history changelog roadmap future planned legacy deprecated troubleshooting alternatives "
    "comparison exception exceptions consumers"
)
OTHER_TITLES = of("upgrade upgrading migrating changelog roadmap")
PRESCRIBING = of(
    "use uses using used require requires required prefer always must built written based powered "
    "run runs target targets targeting with via install stack framework runtime language platform "
    "version pinned support supports verwenden nutzen utiliser utilisez usar usa utiliza используй"
)
STACK_HEADINGS = of(
    "stack technology technologies tech dependencies libraries tooling toolchain tools frameworks "
    "prerequisites requirements environment versions overview"
)

_TOPICS = {
    "js": "javascript typescript js ts jsx tsx mjs cjs react vue svelte angular prettier eslint "
    "biome",
    "python": "python py pep pep8 ruff black django",
    "go": "golang gofmt",
    "rust": "rust rs rustfmt",
    "ruby": "ruby rb rubocop rails",
    "php": "php psr laravel",
    "java": "java",
    "kotlin": "kotlin kt",
    "swift": "swift",
    "dart": "dart flutter",
    "elixir": "elixir",
    "lua": "lua",
    "csharp": "csharp cs razor",
    "c": "cpp clang",
    "sql": "sql",
    "shell": "shell bash sh powershell ps1 zsh",
    "css": "css scss sass",
    "html": "html twig blade erb xml xaml",
    "yaml": "yaml yml frontmatter",
    "json": "json",
    "toml": "toml terraform hcl",
    "make": "makefile makefiles",
    "prose": "markdown md mdx prose docs documentation readme",
    "commit": "commit commits subject title",
}
TOPIC_OF = {word: topic for topic, names in _TOPICS.items() for word in names.split()}
AREAS = of("frontend backend client server mobile desktop web android ios tests scripts infra")
