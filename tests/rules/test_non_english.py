import pytest

from agentdiet import tokens
from agentdiet.findings import Severity
from tests.helpers import findings_in

RULE = "non-english"
ENGLISH = """\
# Ferries

- Store every departure time in UTC and convert it only for display.
- Add a test with each fix, and never edit a migration that has been merged.

"""
SAMPLES = {
    "German": "Der Preis wird immer in Cent gespeichert und nie gerundet. Wenn eine Fahrt "
    "ausfällt, ist der volle Betrag zu erstatten.",
    "French": "Le prix est toujours stocké en centimes et ne doit jamais être arrondi. Ajoutez un "
    "test pour chaque correction.",
    "Spanish": "El precio siempre se guarda en céntimos y nunca se redondea. Añade una prueba con "
    "cada corrección del código.",
    "Portuguese": "O preço é sempre guardado em centavos e não deve ser arredondado. Adicione um "
    "teste para cada correção do código.",
    "Italian": "Il prezzo è sempre salvato in centesimi e non deve mai essere arrotondato. "
    "Aggiungi un test per ogni correzione.",
    "Dutch": "De prijs wordt altijd in centen opgeslagen en nooit afgerond. Voeg een test toe "
    "voor elke fout in het systeem.",
    "Polish": "Cena jest zawsze zapisywana w groszach i nigdy nie jest zaokrąglana. Dodaj test "
    "dla każdej poprawki przed zmianą kodu.",
    "Turkish": "Fiyat her zaman kuruş olarak saklanır ve asla yuvarlanmaz. Her düzeltme için "
    "bir test ekleyin.",
    "Vietnamese": "Giá luôn được lưu bằng đồng và không được làm tròn. Phải thêm một bài kiểm tra "
    "cho mỗi lần sửa lỗi.",
    "Russian": "Цена всегда хранится в копейках и никогда не округляется. Добавляйте тест для "
    "каждого исправления ошибки.",
    "Ukrainian": "Ціна завжди зберігається в копійках і ніколи не округлюється. Додавайте тест "
    "для кожного виправлення помилки.",
    "Arabic": "يتم تخزين السعر دائما بالقروش ولا يتم تقريبه أبدا. "
    "أضف اختبارا لكل إصلاح قبل التعديل.",
    "Chinese": "票价必须以分为单位保存，计算过程中不得四舍五入。每次修复都要添加 `pytest` 测试。",
    "Japanese": "運賃は必ず整数の円で保存し、小数は途中の計算でも使わないでください。",
    "Korean": "요금은 항상 원 단위의 정수로 저장하고 반올림하지 않습니다. "
    "수정할 때마다 테스트를 추가하세요.",
}  # fmt: skip
GERMAN = SAMPLES["German"]


@pytest.mark.parametrize(("language", "text"), SAMPLES.items(), ids=SAMPLES)
def test_names_the_section_its_language_and_its_tokens(language, text):
    section = f"## A\n\n{text}\n"
    [found] = findings_in({"AGENTS.md": ENGLISH + section}, RULE)
    assert found.message == f"This section is in {language} ({tokens.count(section)} tokens)."
    assert (found.severity, found.place.line, found.saving) == (Severity.INFO, 6, 0)


def test_a_file_throughout_is_one_finding():
    text = "".join(f"## Teil {n}\n\n{GERMAN}\n\n```sh\nmake test\n```\n\n" for n in range(5))
    [found] = findings_in({"AGENTS.md": text}, RULE)
    assert found.message.startswith("This file is in German")


def test_sections_in_a_row_are_one_finding():
    text = f"{ENGLISH}## A\n\n{GERMAN}\n\n## B\n\n{GERMAN}\n\n{ENGLISH}## C\n\n{GERMAN}\n"
    first, second = findings_in({"AGENTS.md": text}, RULE)
    assert [related.place.line for related in first.related] == [10]
    assert first.fingerprint != second.fingerprint


@pytest.mark.parametrize(
    "text",
    [
        "Locales: de, en, es, fr, la, se, da, el, no, ja. Each is in `locales/`.",
        "Ask José de la Peña or Zoë van der Berg before a change to the café module.",
        "| Term | Translation |\n|---|---|\n" + "| the fare table | 運賃表を保存する |\n" * 9,
        f'The error page must show this text, and it is not to be changed: "{GERMAN[:30]}".',
        "Use α, β and γ for the angles, and λ for the rate. ✅ ❌ → ├── └──",
        f"```text\n{SAMPLES['Japanese']}\n```",
    ],
)
def test_english_with_foreign_words_is_english(text):
    assert findings_in({"AGENTS.md": f"{ENGLISH}## More\n\n{text}\n"}, RULE) == []


@pytest.mark.parametrize(
    "name", ["pt", "PT", "pt-BR", "pt_BR", "Portuguese", "Brazilian Portuguese"]
)
def test_accepts_a_teams_own_language_and_no_other(name):
    files = {"AGENTS.md": SAMPLES["Portuguese"], "CLAUDE.md": GERMAN}
    assert [f.place.path for f in findings_in(files, RULE, languages=(name,))] == ["CLAUDE.md"]


def test_a_multiplier_is_stated_only_when_measured():
    text, english = SAMPLES["Japanese"], "Store fares as whole yen; never use decimals."
    files = {"AGENTS.md": text, "CLAUDE.md": "-> AGENTS.md"}
    assert "times" not in findings_in(files, RULE)[0].message
    [found] = findings_in(files, RULE, english={"CLAUDE.md": english})
    now, then = tokens.count(text), tokens.count(english)
    assert f"takes {now / then:.2f} times the tokens" in found.message
    assert found.saving == now - then > 0


def test_a_longer_english_version_saves_nothing():
    [found] = findings_in({"AGENTS.md": GERMAN}, RULE, english={"AGENTS.md": ENGLISH * 3})
    assert found.saving == 0
    assert "no shorter" in found.advice
