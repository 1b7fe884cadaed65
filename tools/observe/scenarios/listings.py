"""How much room a skill listing has, who gets it, and what stands in for a description."""

from tools.observe.scenario import Scenario
from tools.observe.scenarios.files import merge, ruler, word

BUDGETED = ("claude-code", "copilot-cli")  # the agents whose listing has a limit
SKILLS = ".claude/skills"


def sized(name: str, size: int, folder: str = SKILLS, fill: str = "x") -> dict[str, str]:
    """A skill whose description is `size` characters long."""
    description = f"{word(name, 'DESC')} ".ljust(size, fill)
    return {
        f"{folder}/{name}/SKILL.md": f"---\nname: {name}\ndescription: {description}\n---\nGo.\n"
    }


def series(
    tag: str, count: int, size: int, folder: str = SKILLS, fill: str = "x"
) -> dict[str, str]:
    return merge(sized(f"{tag}-{n:03}", size, folder, fill) for n in range(count))


def command(name: str, size: int) -> dict[str, str]:
    description = f"{word(name, 'DESC')} ".ljust(size, "x")
    return {f".claude/commands/{name}.md": f"---\ndescription: {description}\n---\nGo.\n"}


def undescribed(tag: str) -> dict[str, str]:
    """Bodies by name, to be used without a description."""

    def mark(name: str) -> str:
        return word(f"{tag}-{name}")

    return {
        "fits": ruler(f"{tag}-fits", (50, 100)),
        "over": ruler(f"{tag}-over", (50, 97, 150)),
        "just-over": ruler(f"{tag}-just-over", (50, 101)),
        "long": ruler(f"{tag}-long", (40, 98, 200, 250, 500, 1021, 1100, 2000)),
        "heading": f"\n# Title {mark('title')}\n\n{mark('after-title')}\n\n"
        f"## Part\n\n{mark('part')}",
        "lines": "\n".join(mark(f"line-{n}") for n in range(1, 7)),
        "paragraphs": "\n\n".join(mark(f"paragraph-{n}") for n in range(1, 7)),
        "comment": f"<!-- {mark('comment')} -->\n\n{mark('after-comment')}",
    }


def scenarios() -> list[Scenario]:
    fallbacks = {
        f".claude/commands/c-{name}.md": f"{body}\n" for name, body in undescribed("c").items()
    } | {
        f"{SKILLS}/s-{name}/SKILL.md": f"---\nname: s-{name}\n---\n{body}\n"
        for name, body in undescribed("s").items()
    }
    mixed = (
        series("big", 30, 1000)
        | sized("tail-long", 1000)
        | sized("tail-short", 40)
        | command("a-command", 1000)
        | command("z-command", 40)
    )
    order = (
        series("z-agents", 6, 1000, ".agents/skills")
        | series("a-claude", 6, 1000)
        | series("m-github", 6, 1000, ".github/skills")
        | command("a-command", 1000)
    )
    # The longest last description that still fits, and one character more.
    edges = [
        Scenario(
            f"listing-{agent}-{name}",
            series("big", count, 1000) | sized("zz", size + extra),
            only=(agent,),
        )
        for agent, count, size in [("claude-code", 23, 403), ("copilot-cli", 13, 591)]
        for name, extra in [("full", 0), ("overfull", 1)]
    ]
    return [
        *edges,
        Scenario("listing-120-skills", series("mid", 120, 300), only=BUDGETED),
        Scenario("listing-short-after-overflow", mixed, only=BUDGETED),
        Scenario("listing-wide-characters", series("wide", 40, 900, fill="語"), only=BUDGETED),
        Scenario("listing-folder-order", order, only=("copilot-cli",)),
        Scenario("listing-without-descriptions", fallbacks, only=BUDGETED),
    ]
