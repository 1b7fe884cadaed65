import json
from datetime import date, timedelta

import pytest

from agentdiet.common.errors import UserError
from agentdiet.usage.prices import price_table
from tools import refresh_prices

MODEL = {
    "id": "own-1.5",
    "vendor": "own",
    "window": 1000,
    "prices": [{"input": 10, "cached": 1, "cache_write": 20}],
    "source": "the contract",
    "checked": str(date.today()),
}


def table_file(folder, *models):
    path = folder / "prices.json"
    path.write_text(json.dumps({"version": 1, "models": models}, indent=1))
    return str(path)


def test_ids_take_dots_or_hyphens():
    chosen = price_table.choose(
        price_table.load(None), ["claude-sonnet-5.5", "GPT-6-2-sol", "gpt-6.2-sol"]
    )
    assert [model.id for model in chosen] == ["claude-sonnet-5-5", "gpt-6.2-sol"]
    with pytest.raises(UserError, match="did you mean gpt-6-luna"):
        price_table.choose(price_table.load(None), ["gpt-6-lunar"])


def test_a_price_changes_on_its_date(tmp_path):
    steps = [{"from": "2027-01-01", "input": 2}, {"input": 1}]
    [model] = price_table.load(table_file(tmp_path, MODEL | {"prices": steps}))
    assert model.price(date(2026, 12, 31)).input == 1
    assert model.price(date(2027, 1, 1))[:3] == (2, 2, 2)


def test_the_cost_of_turns_and_the_window(repo, tmp_path):
    repo.write({"AGENTS.md": "word " * 99})
    arguments = ("--prices", table_file(tmp_path, MODEL), "--model", "own-1-5", "--turns", "11")
    done = repo.run("--json", *arguments)
    report = json.loads(done.stdout)
    assert report["cost"]["models"][0]["agents"] == [
        {
            "id": "codex",
            "tokens": 100,
            "method": "o200k-estimate",
            "uncached_cost": 0.011,
            "cached_cost": 0.003,
        }
    ]
    assert (report["headline"]["window"], report["headline"]["price_per_million"]) == (1000, 10)
    assert "checked" not in done.stderr
    given = json.loads(repo.run("--json", *arguments, "--window", "50", "--price", "0").stdout)
    assert (given["headline"]["window"], given["headline"]["price_per_million"]) == (50, 0)


@pytest.mark.parametrize("form", ["text", "markdown", "html"])
def test_only_a_model_with_our_tokenizer_is_exact(repo, form):
    repo.write({"AGENTS.md": "Be brief.\n"})
    models = "gpt-5,claude-sonnet-5-6,gemini-3.8-flash,gpt-6.2-sol"
    lines = repo.run("--models", models, "--format", form).stdout.splitlines()
    rows = [line for line in lines if "codex" in line and "$" in line]
    assert ["exact" in row for row in rows] == [True, False, False, False]
    assert all("o200k estimate" in row and "~3" in row for row in rows[1:])


@pytest.mark.parametrize(("age", "is_told"), [(90, False), (91, True)])
def test_an_old_price_gets_a_notice(repo, tmp_path, age, is_told):
    old = MODEL | {"checked": str(date.today() - timedelta(age))}
    unused = MODEL | {"id": "unused", "checked": "2020-01-01"}
    done = repo.run("--prices", table_file(tmp_path, old, unused), "--model", "own-1.5")
    assert ("days ago" in done.stderr) is is_told


def test_the_listed_table_can_be_given_back(repo, tmp_path):
    (tmp_path / "mine.json").write_text(repo.run("models", "--json").stdout)
    listing = repo.run("--list-models").stdout
    assert all(model.id in listing for model in price_table.load(None))
    assert repo.run("models", "--prices", tmp_path / "mine.json").stdout == listing


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"window": "big"}, '"window" must be a whole number'),
        ({"prices": []}, '"prices" must be a list'),
        ({"prices": [{"input": -1}]}, '"input" must be the dollars'),
        ({"prices": [{"input": float("nan")}]}, '"input" must be the dollars'),
        ({"prices": [{"input": 1, "cache": 1}]}, "did you mean cached"),
        ({"checked": "last week"}, '"checked" must be a date'),
        ({"source": None}, '"source" must be text'),
    ],
)
def test_a_bad_table_is_refused_with_its_line(tmp_path, change, complaint):
    with pytest.raises(UserError, match=rf"prices\.json:5: model own-1\.5: .*{complaint}"):
        price_table.load(table_file(tmp_path, MODEL | change))


def upstream(dollars):
    rates = {"input_cost_per_token": dollars / 1e6, "max_input_tokens": 2000.0}
    return rates | {"litellm_provider": "gemini"}


def test_the_refresh_script(tmp_path, capsys):
    old = MODEL | {"checked": "2020-01-01"}
    coming, passed = {"from": "2999-01-01", "input": 7}, {"from": "2021-01-01", "input": 7}
    path = table_file(
        tmp_path,
        old | {"id": "changed", "prices": [{"input": 1}, coming]},
        old | {"id": "behind", "prices": [{"input": 1}, passed]},
        old | {"id": "unknown"},
    )
    theirs = {"gemini/changed": upstream(3), "behind": upstream(1), "new": {"alias_of": "behind"}}
    (tmp_path / "theirs.json").write_text(json.dumps(theirs))
    arguments = [str(tmp_path / "theirs.json"), "--table", path]
    assert "no complete entry for gone" in refresh_prices.main([*arguments, "--add", "gone"])
    assert refresh_prices.main([*arguments, "--add", "new"]) is None
    changed, behind, unknown, new = price_table.load(path)
    assert ([price.input for price in changed.prices], changed.window) == ([3, 7], 2000)
    assert changed.checked == new.checked == date.today()
    assert behind.checked == unknown.checked == date(2020, 1, 1)
    assert behind.price(date.today()).input == 7
    assert "unknown: no current entry upstream" in capsys.readouterr().out
