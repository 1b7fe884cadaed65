import csv
import io
import json
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentdiet.cli.main import main
from agentdiet.common.errors import UserError
from agentdiet.survey import formats, model, page, sources, summary
from agentdiet.survey.model import Survey, SurveyRow
from web import driver

MARKUP = '"><img src=x onerror=alert(1)></script>'
WHOLE = SurveyRow("", files=1, complete=True, history=True, agents={"codex": 1})
SURVEY = Survey(
    "0.1.0",
    {"ignore": "unsafe/credential"},
    [
        WHOLE._replace(name=MARKUP, address="javascript:alert(1)", headline=900),
        WHOLE._replace(name="=1+1", headline=20_000, warnings=2, rules={"duplicate/import": 2}),
        SurveyRow("broken\x1b[2J", error="@it is gone"),
        WHOLE._replace(name="shop", address="https://example.test/shop", headline=3000, saving=70),
    ],
)


@pytest.mark.parametrize(
    ("address", "name"),
    [
        ("https://github.com/acme/shop.git/", "acme/shop"),
        ("git@github.com:acme/shop.git", "acme/shop"),
        ("ssh://git@example.test:2222/a/b/shop", "example.test:2222/a/b/shop"),
        ("https://me:p@ss@example.test/shop", "example.test/shop"),
        ("../shop", "../shop"),
    ],
)
def test_the_names_of_addresses(tmp_path, address, name):
    (tmp_path / "list").write_text(address)
    assert [source.name for source in sources.find([str(tmp_path / "list")], print)] == [name]


@given(st.lists(st.integers(0, 50), min_size=1))
def test_a_percentile_is_the_least_value_that_covers_its_share(values):
    for name, found in summary.percentiles(values).items():
        share = summary.PERCENTILES[name] * len(values)
        assert found == min(v for v in values if 100 * sum(x <= v for x in values) >= share)


def test_incomplete_and_failed_rows_stay_out_of_the_token_figures():
    totals = summary.of(
        [*SURVEY.rows, WHOLE._replace(headline=1, complete=False), SurveyRow("empty")]
    )
    assert (totals.repositories, totals.failed, totals.graded) == (6, 1, 3)
    assert (totals.headline, totals.percentiles["headline"]["min"]) == (23_900, 900)
    assert totals.grades == {"A": 1, "B": 1, "C": 0, "D": 0, "F": 1}
    assert totals.families == {"duplicate": (1, 2)}


def test_names_stay_text_in_csv():
    rows = list(csv.DictReader(io.StringIO(formats.as_csv(SURVEY))))
    assert [row["name"] for row in rows] == [MARKUP, "'=1+1", "broken\\x1b[2J", "shop"]
    assert [row["duplicate"] for row in rows] == ["0", "2", "", "0"]
    assert rows[2]["note"] == "'@it is gone"


@pytest.mark.parametrize("kind", ["text", "csv", "html", "json"])
@pytest.mark.parametrize("rows", [SURVEY.rows, []], ids=["rows", "none"])
def test_saved_json_gives_every_format(tmp_path, capsys, kind, rows):
    saved = tmp_path / "survey.json"
    saved.write_text(formats.as_json(SURVEY._replace(rows=rows)))
    assert main(["survey", "--merge", str(saved), "--format", kind]) == int(bool(rows))
    out = capsys.readouterr().out
    assert ("it is gone" in out) == bool(rows)
    assert "\x1b" not in out
    assert kind != "json" or out == saved.read_text()


@pytest.mark.parametrize("wrong", [{"headline": "9"}, {"rules": {"a": None}}, {"saving": -1}])
def test_a_wrong_field_is_named(tmp_path, wrong):
    document = json.loads(formats.as_json(SURVEY))
    document["repositories"][0] |= wrong
    (tmp_path / "survey.json").write_text(json.dumps(document))
    with pytest.raises(UserError, match=f"{next(iter(wrong))}' is missing or wrong"):
        model.load(str(tmp_path / "survey.json"))


def test_the_page_sorts_filters_and_fits_a_phone(tmp_path, missing):
    chromium = shutil.which("chromium") or missing("Chromium is not installed; see .ci/setup")
    (tmp_path / "page.html").write_text(page.render(SURVEY, MARKUP), "utf-8")
    with driver.chromium_tab(chromium) as tab:
        complaints = []
        tab.on("console", lambda message: complaints.append(message.text))
        tab.on("pageerror", lambda error: complaints.append(error))
        tab.set_viewport_size({"width": 360, "height": 740})
        tab.goto((tmp_path / "page.html").as_uri())

        def names():
            cells = tab.locator("#repositories tbody th:visible").all_inner_texts()
            return [name[:4] for name in cells]

        assert names() == ["=1+1", "shop", MARKUP[:4], "brok"]
        tab.click("button:text('Tokens')")
        assert names() == [MARKUP[:4], "shop", "=1+1", "brok"]
        tab.press("button:text('Saving')", "Enter")
        assert names()[0] == "shop"
        tab.fill("#filter", "Duplicate codex")
        assert (names(), tab.inner_text("#shown")) == (["=1+1"], "1 of 4")
        assert tab.inner_text("h1") == MARKUP
        assert tab.locator("img, a").evaluate_all("all => all.map((each) => each.href)") == [
            "https://example.test/shop"
        ]
        assert tab.evaluate("document.documentElement.scrollWidth") == 360
        assert complaints == []
