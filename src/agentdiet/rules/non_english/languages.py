"""Tells a language by its script or, in Latin script, by its commonest words."""

import functools
import re
from collections import Counter
from typing import NamedTuple

from agentdiet.common import caching, wording
from agentdiet.documents.document import Document

NAMES = {
    "am": "Amharic", "ar": "Arabic", "bg": "Bulgarian", "bn": "Bengali", "cs": "Czech",
    "da": "Danish", "de": "German", "el": "Greek", "en": "English", "es": "Spanish",
    "fa": "Persian", "fi": "Finnish", "fr": "French", "he": "Hebrew", "hi": "Hindi",
    "hu": "Hungarian", "hy": "Armenian", "id": "Indonesian", "it": "Italian", "ja": "Japanese",
    "ka": "Georgian", "km": "Khmer", "ko": "Korean", "nl": "Dutch", "no": "Norwegian",
    "pl": "Polish", "pt": "Portuguese", "ro": "Romanian", "ru": "Russian", "sr": "Serbian",
    "sv": "Swedish", "ta": "Tamil", "te": "Telugu", "th": "Thai", "tr": "Turkish",
    "uk": "Ukrainian", "ur": "Urdu", "vi": "Vietnamese", "zh": "Chinese",
}  # fmt: skip
_OTHER_CODES = {"nb": "no", "nn": "no", "ms": "id", "malay": "id", "farsi": "fa", "sk": "cs"}
# A script's main language, its first and last letter, and about how many letters make a word.
_SCRIPTS = {
    "zh": ("\u3040", "\u9fff", 2), "ko": ("\uac00", "\ud7a3", 2.5), "ru": ("\u0400", "\u052f", 6),
    "el": ("\u0386", "\u03ce", 6), "hy": ("\u0531", "\u0587", 6), "he": ("\u05d0", "\u05f2", 4),
    "ar": ("\u0620", "\u06d3", 4), "hi": ("\u0900", "\u097f", 4), "bn": ("\u0980", "\u09ff", 5),
    "ta": ("\u0b80", "\u0bff", 7), "te": ("\u0c00", "\u0c7f", 7), "th": ("\u0e01", "\u0e5b", 4),
    "ka": ("\u10a0", "\u10ff", 7), "am": ("\u1200", "\u137f", 4), "km": ("\u1780", "\u17ff", 5),
}  # fmt: skip
# The letters that set a language apart from the main one of its script.
_SIBLINGS = {
    "zh": (("ja", "[\u3041-\u30fa]"),),
    "ru": (("uk", "[іїєґ]"), ("sr", "[ђћџљњј]"), ("bg", "ъ[бвгджзклмнпрстч]")),
    "ar": (("ur", "[ےںٹڈڑ]"), ("fa", "[پچژگکی]")),
}
# None of these is also a common word of English or of a shell.
_WORDS = {
    "de": "der das und ist nicht mit für von zu den dem ein eine einen einer oder auf wird werden "
    "sind bei aus nach wenn immer nie niemals keine kein nur auch über alle muss müssen im vor "
    "zum zur durch wie sich als neue verwenden nutzen bitte ohne des",
    "fr": "le la les des du de et est une un dans pour pas sur avec que qui ne au aux sont ce "
    "cette ces toujours jamais doit être tous toutes ou en il vous nous chaque avant sans utiliser",
    "es": "el la los las de del que en un una es por para con se su al como más pero siempre "
    "nunca debe deben cada este esta estos antes sin cuando todos todas usar usa lo sobre y",
    "pt": "de da das dos que em um uma é não para com se por ao na nas nos como mais sempre "
    "nunca deve devem cada este esta antes sem quando todos todas usar ou são pelo pela seu sua",
    "it": "il la le gli di del della delle dei che è un una con non si da nel nella alla sono "
    "sempre mai deve ogni questo questa prima senza quando tutti usare usa anche essere più",
    "nl": "de het een en van niet voor zijn wordt worden dat te op bij naar altijd nooit geen "
    "moet moeten deze dit ook als aan uit gebruik alle wanneer zonder",
    "pl": "się nie jest na że dla oraz lub przez jak są zawsze nigdy należy przed od po być "
    "tylko czy używaj które który wszystkie musi bez w z",
    "cs": "se je na že pro nebo jsou vždy nikdy před od po být pouze které který všechny musí "
    "bez při jako ve není také pokud v",
    "tr": "ve bir bu için ile olarak veya her değil önce sonra asla zaman tüm kullan olan gibi "
    "daha çok yeni sadece mutlaka olmalı ise",
    "id": "yang dan untuk dengan dari tidak ini itu di ke pada atau harus selalu jangan gunakan "
    "adalah dalam akan setiap sebelum semua jika",
    "vi": "và của là các không được cho trong với khi để này một có phải những dùng sử dụng luôn "
    "trước theo cần tất",
    "sv": "och att det som är för inte på av en ett ska alltid aldrig eller när från använd alla "
    "måste innan utan",
    "da": "og det som er ikke på af en et til skal altid aldrig eller når fra brug alle før uden",
    "no": "og det som er ikke på av en et til skal alltid aldri eller når fra bruk alle før uten å",
    "fi": "ja ei että tai kun aina koskaan käytä ovat jos kanssa ennen kaikki tämä myös vain "
    "täytyy pitää jokainen älä ole",
    "hu": "az és hogy nem egy vagy mindig soha kell minden előtt után csak meg ezt nélkül legyen",
    "ro": "și în cu pentru este sunt nu să din pe la de un sau mereu niciodată trebuie fiecare "
    "înainte toate fără",
}
_ENGLISH_WORDS = (
    "the and of to is are be for with that this it not from or when use must should always never "
    "all each before after you your on by as at if only in can will have has they which into"
)
_ENGLISH = frozenset(_ENGLISH_WORDS.split())
MIN_WORDS = 3


class Weight(NamedTuple):
    """About how many words of a text are in one other language, and how many are English."""

    language: str
    foreign: float
    english: float


def code(name: str) -> str:
    """The ISO 639-1 code for a code, a tag such as pt-BR, or an English name."""
    words = re.findall("[a-z]+", name.lower())
    named = [iso for iso, title in NAMES.items() if title.lower() in words]
    first = next(iter(named + words), "")
    return _OTHER_CODES.get(first, first)


def why_unknown(name: str) -> str | None:
    """What is wrong with a name in the config. Any code passes, detected here or not."""
    is_known = len(code(name)) in (2, 3) or code(name) in NAMES
    return None if is_known else wording.unknown("language", name, NAMES.values())


def may_be_foreign(document: Document) -> bool:
    """A quick test that nearly every English file fails."""
    if sum(map(str.isalpha, document.beyond_ascii)) >= MIN_WORDS:
        return True
    speakers = _speakers()
    found = document.vocabulary.intersection(speakers)
    votes = Counter(language for word in found if len(word) > 1 for language in speakers[word])
    return max(votes.values(), default=0) >= MIN_WORDS


@caching.recent
def weigh(prose: str) -> Weight:
    words = re.findall(r"[a-zß-öø-ɏḀ-ỿ]+", prose.lower())
    english = [word for word in words if word in _ENGLISH]
    if letters := _letters(prose):
        count, language = max((n / _SCRIPTS[name][2], name) for name, n in letters.items())
        # Latin words without English grammar between them are names and terms.
        weight = Weight(language, count, min(len(words), len(words) / 3 + 3 * len(english)))
        if count >= MIN_WORDS or count > weight.english:
            return weight
    return _by_words(words, len(english))


def _by_words(words: list[str], english: int) -> Weight:
    votes: Counter[str] = Counter()
    kinds: Counter[str] = Counter()
    for word, times in Counter(words).items():
        for language in _speakers().get(word, ()):
            votes[language] += times
            kinds[language] += len(word) > 1
    language = max(votes, key=lambda name: (kinds[name], votes[name]), default="")
    # The shortest are also codes and parts of names.
    has_longer = any(len(word) > 2 and language in _speakers().get(word, ()) for word in words)
    is_told = has_longer and kinds[language] >= MIN_WORDS and votes[language] * 12 >= len(words)
    # Such words make up about a third of running text, in any of these languages.
    return Weight(language if is_told else "", 3 * votes[language] * is_told, 3 * english)


def refined(language: str, prose: str) -> str:
    """Which of the languages that share a script this is. Give it all the text there is."""
    for sibling, marks in _SIBLINGS.get(language, ()):
        share = 10 if language == "zh" else 150
        if len(re.findall(marks, prose)) * share > _letters(prose)[language]:
            return sibling
    return language


def _letters(prose: str) -> Counter[str]:
    """How many letters of each script other than Latin a text has."""
    found: Counter[str] = Counter()
    for letter, times in Counter("" if prose.isascii() else prose).items():
        if script := _script(letter):
            found[script] += times
    return found


@functools.cache
def _script(letter: str) -> str | None:
    return next((name for name, (low, high, _) in _SCRIPTS.items() if low <= letter <= high), None)


@functools.cache
def _speakers() -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for language, words in _WORDS.items():
        for word in words.split():
            found.setdefault(word, []).append(language)
    return found
