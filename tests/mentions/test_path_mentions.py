"""What in a text is taken for a path."""

import pytest

from agentdiet.common import caching
from agentdiet.documents.document import parsed
from agentdiet.mentions.path_mentions import is_placeholder, mentions

TREE = "```\nshop/\n├── src/\n│   └── main.ts  # starts\n└── Stored Procedures/\n```"
CASES = [
    ("See `./src/api/`.", ["CODE src/api"]),
    ("`a.ts:12-20`, `b.ts#L3` and `c.py::Cart`", ["CODE a.ts", "CODE b.ts", "CODE c.py"]),
    ("Run `${CLAUDE_SKILL_DIR}/go.sh`.", ["CODE go.sh"]),
    ("`app/[id]/page.tsx`, `src/{a,b}.ts`.", ["CODE app/[id]/page.tsx", "CODE src/{a,b}.ts"]),
    ("Orders are in src/orders.ts.", ["PROSE src/orders.ts"]),
    ("Edit setup.py first.", ["WORD setup.py"]),
    ("[`lib/a.ts`](docs/caf%C3%A9.md?plain=1)", ["LINK docs/café.md"]),
    ("[a](mdc:docs/a.md), [b][b]\n\n[b]: /docs/b.md", ["LINK docs/a.md", "LINK docs/b.md"]),
    ("Import `@/utils/log`.", ["ALIAS @/utils/log"]),
    ("```py\nfrom shop.cart import Cart\n```", ["ALIAS shop/cart"]),
    ("```sh\npytest tests/unit > out/log\n```", ["COMMAND tests/unit"]),
    ("```sh\ncp conf/a conf/b\nmkdir tmp/c\n```", ["COMMAND conf/a"]),
    ("```ts\n// see lib/a.ts\nopen('data/b.json')\n```", ["WORD lib/a.ts"]),
    ("```sh\nnpm install chart.js\npip install -r dev.txt\n```", ["WORD dev.txt"]),
    (TREE, ["TREE shop", "TREE shop/src", "TREE shop/src/main.ts", "TREE shop/Stored Procedures"]),
    ("```\nsrc/\n  api/\n    a.ts\n```", ["TREE src", "TREE src/api", "TREE src/api/a.ts"]),
    ("Mind build/test behaviour, `@tm/core` and `@/*`.", []),
    ("[a](https://example.com/a.md) <!-- `src/a.ts` -->", []),
    ("# GEMINI.md", []),
]  # fmt: skip


@pytest.mark.parametrize(("text", "expected"), CASES)
def test_each_has_its_form_its_path_and_its_exact_place(text, expected):
    found = mentions(parsed(text))
    assert [f"{each.form.name} {each.path}" for each in found] == expected
    assert [text[slice(*each.span)] for each in found] == [each.written for each in found]


def test_a_link_keeps_its_anchor_and_a_command_its_folder():
    link, path = mentions(parsed("[a](docs/a.md#set-up) `cd web && node src/run`"))
    assert (link.anchor, path.folders) == ("set-up", ("web",))


def test_the_next_run_gets_the_same_mentions_without_a_search():
    document = parsed("\n\n".join(text for text, _ in CASES))
    with caching.reusing({}) as stored:
        first = mentions(document)
    again = parsed(document.content)
    again.markdown = document.markdown  # so that the blocks compare equal
    with caching.reusing(stored) as used:
        assert mentions(again) == first
    assert len(used) == 1


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("path/to/page.md", True),
        ("src/MyThing.ts", True),
        ("src/<name>/index.ts", True),
        ("logs/YYYY-MM.txt", True),
        ("0001_add_feature.sql", True),
        ("src/mysql.ts", False),
        ("src/toolbar.ts", False),
        ("src/{api,web}.ts", False),
    ],
)
def test_placeholders(text, expected):
    assert is_placeholder(text) is expected
