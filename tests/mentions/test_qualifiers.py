"""The words beside a mention."""

import pytest

from agentdiet.documents.document import parsed
from agentdiet.mentions import phrases
from agentdiet.mentions.qualifiers import qualifiers, qualifiers_around


def phrase_in(text):
    """The mention is the word Thing."""
    return phrases.at(parsed(text), text.index("Thing"), text.index("Thing") + 5)


def names(found):
    return [each.name for each in found]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Read `Thing` first.", []),
        ("Never edit `Thing`.", ["NEGATED"]),
        ("Name it well, e.g. `Thing`.", ["EXAMPLE"]),
        ("Read `Thing` if present.", ["CONDITIONAL"]),
        ("Add `Thing` for that.", ["TO_BE_CREATED"]),
        ("Add routes to `Thing`.", []),
        ("`Thing` was renamed.", ["PAST"]),
        ("`Thing` - lists deleted rows", []),
        ("Never guess. Read `Thing`.", []),
        ("Read `not/old` and `Thing`.", []),
        ("| Never | `Thing` |\n|---|---|", []),
        ("Create these:\n\n- `Thing`", ["TO_BE_CREATED"]),
        ("# Shop\n\n## Examples\n\n### Carts\n\n`Thing`", ["EXAMPLE"]),
        ("# Examples\n\n`Thing`", []),
        ("<example>\n\n`Thing`\n\n</example>", ["EXAMPLE"]),
        ("```sh\n# optional\nrun Thing\n```", ["CONDITIONAL"]),
        ("`Thing` wurde entfernt.", ["PAST"]),
        ("`Thing` を作成する", ["TO_BE_CREATED"]),
    ],
)
def test_beside_a_mention(text, expected):
    phrase = phrase_in(text)
    assert names(qualifiers(phrase.document, phrase.span, phrase.block)) == expected


def test_the_whole_paragraph_counts_only_when_asked():
    phrase = phrase_in("That was removed. Read `Thing`.\n\nNever guess.")
    assert names(qualifiers_around(phrase.document, phrase.span, phrase.block)) == ["PAST"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Write tests with Thing.", []),
        ("Do not ever think of building the site with Thing.", ["NEGATED"]),
        ("Not Other, use Thing.", []),
        ("When the host is too small to run Thing, stop.", ["CONDITIONAL"]),
        ('Say "we run Thing" there.', ["EXAMPLE"]),
    ],
)
def test_beside_a_name_in_prose(text, expected):
    assert names(phrase_in(text).qualifiers) == expected


def test_a_phrase_knows_its_sentence_and_what_stands_over_it():
    phrase = phrase_in("## Stack\n\nOn the web:\n\n- Be brief. Tests: run Thing snapshots. Done.")
    assert phrase.sentence == "Tests: run Thing snapshots"
    assert (phrase.opening, phrase.sequel) == (["run"], ["snapshots"])
    assert [label.strip() for label in phrase.labels] == ["On the web:", "## Stack"]
