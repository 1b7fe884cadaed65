"""Identifiers, libraries and the imports of samples."""

import pytest

from agentdiet.documents.document import parsed
from agentdiet.mentions import names


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("`OrderQueue.add_item(x)`", ["OrderQueue", "add_item"]),
        ("`FareBox<T>` and `$MAX_SEATS=4`", ["FareBox", "MAX_SEATS"]),
        ("`Shop::Cart`", ["Shop::Cart"]),
        ("`@shop/ui-kit` and `/run-tests`", ["@shop/ui-kit", "run-tests"]),
        ("**loadFares():** reads them. **Important**", ["loadFares"]),
        ("`Invoice`, `aB`, `MyService` and `load_fares.py`", []),
        ("```py\nFareTable()\n```\n\n<!-- **FareTable** -->", []),
    ],
)
def test_identifiers(text, expected):
    found = names.identifiers(parsed(text))
    assert [name.text for name in found] == [text[slice(*name.span)] for name in found] == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Validate with `zod` or `@shop/forms`.", ["zod", "@shop/forms"]),
        ("State lives in Redux Toolkit, not in HTML.", ["Redux Toolkit"]),
        ("- Prisma for queries", ["Prisma"]),
        ("We format with prettier.", ["prettier"]),
        ("Always test.\n\n## About Jest\n\n```\nuse Jest\n```", []),
    ],
)
def test_libraries(text, expected):
    found = names.libraries(parsed(text))
    assert [*found] == [text[slice(*spans[0])] for spans in found.values()] == expected


@pytest.mark.parametrize(
    ("language", "line", "expected"),
    [
        ("ts", "import { a } from '@shop/ui'", ["@shop/ui"]),
        ("ts", "import { a } from './ui'", []),
        ("python", "import shop.cart", ["shop.cart"]),
        ("python", "import os", []),
        ("go", "import shop.cart", []),
    ],
)
def test_imports_in_samples(language, line, expected):
    found = names.sample_imports(parsed(f"```{language}\n{line}\n```"))
    assert [name.text for name in found] == expected
