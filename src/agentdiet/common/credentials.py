"""Credentials of a known shape. `Text` masks them on reading, so no output can hold one."""

import functools
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from agentdiet.common import caching


class Credential(NamedTuple):
    kind: str
    start: int
    secret_start: int
    end: int
    is_certain: bool = True  # else it may be a sample, which is masked and not reported


_PRIVATE_KEY = "private key"
_KEY_OPENING = r"BEGIN [A-Z ]{0,12}PRIVATE KEY(?: BLOCK)?-----"
_KEY_TEXT = r"(?:(?!-----|\.\.\.|…)[\s\S])"
_BASE64_LINE = "[A-Za-z0-9+/=]{60,}+"

# Kind, the literal starts that make a search worth it, the public prefix, the secret part.
_KINDS = (
    ("GitHub token", ("ghp_", "gho_", "ghu_", "ghs_", "ghr_"), r"gh[pousr]_", r"[A-Za-z0-9]{36,}"),
    ("GitHub token", ("github_pat_",), "github_pat_", r"\w{50,}"),
    ("GitLab token", ("glpat-",), "glpat-", r"[\w-]{20,}"),
    ("Anthropic API key", ("sk-ant-",), r"sk-ant-[a-z]+\d\d-", r"[\w-]{32,}"),
    ("OpenRouter API key", ("sk-or-v1-",), "sk-or-v1-", r"[0-9a-f]{48,}"),
    ("OpenAI API key", ("sk-proj-", "sk-svc", "sk-admin-"),
        r"sk-(?:proj|svcacct|admin)-", r"[\w-]{32,}"),
    ("API key", ("sk-",), "sk-", r"[A-Za-z0-9]{32,}"),
    ("AWS access key", ("AKIA", "ASIA"), "A[KS]IA", r"[A-Z0-9]{16}"),
    ("Google API key", ("AIza",), "AIza", r"[\w-]{35,}"),
    ("Google OAuth secret", ("GOCSPX-",), "GOCSPX-", r"[\w-]{24,}"),
    ("Slack token", ("xox",), r"xox[abprs]-", r"\d{6,}-[A-Za-z0-9-]{16,}"),
    ("Stripe key", ("k_live_",), r"[sr]k_live_", r"[A-Za-z0-9]{24,}"),
    ("npm token", ("npm_",), "npm_", r"[A-Za-z0-9]{36,}"),
    ("PyPI token", ("pypi-AgE",), "pypi-", r"AgE[\w-]{50,}"),
    ("Hugging Face token", ("hf_",), "hf_", r"[A-Za-z0-9]{34,}"),
    ("Groq API key", ("gsk_",), "gsk_", r"[A-Za-z0-9]{48,}"),
    ("xAI API key", ("xai-",), "xai-", r"[A-Za-z0-9]{64,}"),
    ("Perplexity API key", ("pplx-",), "pplx-", r"[A-Za-z0-9]{40,}"),
    ("Tavily API key", ("tvly-",), r"tvly-(?:dev-|prod-)?", r"[A-Za-z0-9]{32,}"),
    ("Context7 API key", ("ctx7sk-",), "ctx7sk-", r"[0-9a-f-]{36}"),
    ("Supabase token", ("sbp_",), "sbp_", r"[0-9a-f]{40,}"),
    ("Figma token", ("figd_",), "figd_", r"[\w-]{38,}"),
    ("Notion token", ("ntn_",), "ntn_", r"[A-Za-z0-9]{40,}"),
    ("Linear API key", ("lin_api_",), "lin_api_", r"[A-Za-z0-9]{36,}"),
    ("Sentry token", ("sntry",), "sntry[su]_", r"[\w+/=]{60,}"),
    ("Atlassian token", ("ATATT3",), "ATATT3", r"[\w=-]{100,}"),
    ("DigitalOcean token", ("dop_v1_",), "dop_v1_", r"[0-9a-f]{64}"),
    ("SendGrid API key", ("SG.",), r"SG\.", r"[\w-]{22}\.[\w-]{43}"),
    ("Slack app token", ("xapp-",), r"xapp-\d-", r"[A-Z0-9]{8,16}-\d{6,16}-[a-f0-9]{32,}"),
    ("Slack webhook", ("hooks.slack.com",), r"hooks\.slack\.com/services/",
        r"T\w{6,16}/B\w{6,16}/\w{20,}"),
    ("Supabase secret key", ("sb_secret_",), "sb_secret_", r"[\w-]{28,}"),
    ("Shopify token", ("shpat_",), "shpat_", r"[0-9a-f]{32,}"),
    ("Docker token", ("dckr_pat_",), "dckr_pat_", r"[\w-]{27,}"),
    ("Grafana token", ("glsa_",), "glsa_", r"\w{40,}"),
    ("Postman API key", ("PMAK-",), "PMAK-", r"[0-9a-f-]{58,}"),
    ("LangSmith API key", ("lsv2_",), "lsv2_(?:pt|sk)_", r"[0-9a-f_]{42,}"),
    ("Apify token", ("apify_api_",), "apify_api_", r"[A-Za-z0-9]{34,}"),
    ("Firecrawl API key", ("fc-",), "fc-", r"[0-9a-f]{32}"),
    # Up to the closing line, whatever stands around the lines: quote marks, comment signs, headers.
    (_PRIVATE_KEY, ("PRIVATE KEY",), _KEY_OPENING,
        rf"(?={_KEY_TEXT}{{0,400}}?{_BASE64_LINE}){_KEY_TEXT}{{1,20000}}+(?=-----END)"),
    (_PRIVATE_KEY, ("PRIVATE KEY",), _KEY_OPENING, r"[\s\\A-Za-z0-9+/=]{100,}"),
    (_PRIVATE_KEY, ("PRIVATE KEY",), _KEY_OPENING,
        rf"(?:{_KEY_TEXT}{{1,200}}?{_BASE64_LINE}){{2,}}+"
        r"(?:\W{1,20}[A-Za-z0-9+/=]++(?![^\n]*\w))?"),
)  # fmt: skip
_FILLER = (
    "example", "your", "xxxx", "placeholder", "redacted", "abcdef", "123456", "000000", "dummy",
    "sample", "changeme", "replace", "insert", "token", "secret",
)  # fmt: skip
MIN_VARIETY = 8
# What follows the scheme of an address, and the two places in it that may hold a secret.
_ADDRESS = r"""://[^\s"'`<>\\]{1,2000}"""
_PASSWORD = r"://(?P<user>[^/:?#]*):(?!\d+[?#,;])(?P<secret>[^/]+)@(?=[\w\[${])"
_PARAMETER = (
    r"(?i)[?&;](?:password|pwd|sig|[\w-]{0,30}(?:token|secret|api[_-]?key))=(?P<secret>[^&;#)|]+)"
)
# A variable, a gap to fill in, or only words that every sample uses.
_NO_PASSWORD = (
    r"(?i)(?:[$\[(*.]|%(?![0-9a-f]{2})).*|.*[{}…].*|(?-i:[A-Z]+_[A-Z_]+)"
    r"|(?:(?:pass(?:word|wd)?|pwd?|secret|token|api|key|access|auth|your"
    r"|my|the|here|db|user|test|dev|change_?me|admin|root|guest|postgres|example|x+)[_.,-]?)++"
)
_NO_PUBLIC_HOST = r"(?i)^[^.]*$|^[\d.]+$|(?:^|\.)(?:example|localhost|local|test|invalid)(?:\.|$)"


def find(text: str) -> list[Credential]:
    return [Credential(*found) for found in _find(text)]


@caching.remembered
def _find(text: str) -> list[tuple[str, int, int, int, bool]]:
    # An invisible character inside a key must not let it through, so look without them too.
    squeezed = text if text.isascii() else text.encode("ascii", "ignore").decode()
    found: dict[int, Credential] = {}
    for kind, hints, prefix, secret in _KINDS:
        if any(hint in squeezed for hint in hints) and _pattern(prefix, secret).search(squeezed):
            for credential in _search(kind, _pattern(prefix, secret), text):
                found.setdefault(credential.start, credential)
    known = list(found.values())
    for credential in _in_addresses(text) if "://" in text else ():
        if not any(k.start < credential.end and credential.start < k.end for k in known):
            found.setdefault(credential.start, credential)
    return [(*found[start],) for start in sorted(found)]


def _in_addresses(text: str) -> Iterator[Credential]:
    for address in re.finditer(_ADDRESS, text):
        written, at = address[0], address.start()
        if "@" not in written and "=" not in written:
            continue
        login = re.match(_PASSWORD, written)
        host = re.split("[/:?;]", written[login.end() if login else 3 :])[0]
        for match in filter(None, [login, *re.finditer(_PARAMETER, written)]):
            secret, (start, end) = match["secret"], match.span("secret")
            is_stock = secret == match.groupdict().get("user") or re.fullmatch(_NO_PASSWORD, secret)
            # A parameter may hold a key that is meant to be public, as a badge's does.
            is_live = match is login and not re.search(_NO_PUBLIC_HOST, host)
            if not is_stock:
                is_certain = is_live and not _is_placeholder(secret)
                yield Credential(
                    "password in an address", at + start, at + start, at + end, is_certain
                )


def _search(kind: str, pattern: re.Pattern[str], text: str) -> Iterator[Credential]:
    kept: Sequence[int] = range(len(text))
    if not text.isascii():
        kept = [at for at, c in enumerate(text) if c.isprintable() or c.isspace()]
    visible = text if len(kept) == len(text) else "".join(text[at] for at in kept)
    for match in pattern.finditer(visible):
        goes_on = visible[match.end() : match.end() + 1]  # past a key of a fixed length
        if goes_on.isascii() and goes_on.isalnum():
            continue
        if not _is_glued(text, kept[match.start()]) and not _is_placeholder(match[1]):
            yield Credential(
                kind, kept[match.start()], kept[match.start(1)], kept[match.end() - 1] + 1
            )


def mask(text: str, found: list[Credential] | None = None) -> str:
    """Star out each secret part, keeping every offset and line."""
    parts, done = [], 0
    for credential in find(text) if found is None else found:
        start = max(done, credential.secret_start)
        # The signs around the lines of a key may be those of a block quote, a table or a string.
        hidden = """(?![>|#"',])[!-~]""" if credential.kind == _PRIVATE_KEY else "[!-~]"
        parts += [text[done:start], re.sub(hidden, "*", text[start : credential.end])]
        done = max(done, credential.end)
    return "".join([*parts, text[done:]])


@functools.cache
def _pattern(prefix: str, secret: str) -> re.Pattern[str]:
    return re.compile(f"{prefix}({secret})", re.ASCII)


def _is_glued(text: str, start: int) -> bool:
    """Whether the prefix is only the end of a word, as "sk-" is of "task-"."""
    before = text[max(0, start - 3) : start]
    is_escape = before[-2:-1] == "\\" or (len(before) == 3 and before[0] == "%")
    return before[-1:].isascii() and before[-1:].isalnum() and not is_escape


def _is_placeholder(secret: str) -> bool:
    lowered = secret.lower()
    # A random secret may hold a short word by chance, but only a long one does so often.
    worded = any(word in lowered[:64] or lowered.endswith(word) for word in _FILLER)
    words = secret.replace("_", "-").split("-")
    is_phrase = len(words) > 2 and all(word.isalpha() for word in words)
    is_phrase = is_phrase and (secret.islower() or secret.isupper())
    return worded or is_phrase or len(set(secret)) < MIN_VARIETY
