"""How each agent CLI is started: headless, quiet, and pointed at the mock server."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

from tools.observe.mock import PROMPT

DUMMY_KEY = "dummy-key-for-the-mock-server"


@dataclass(frozen=True)
class Run:
    """Where one agent run takes place."""

    home: Path
    repo: Path
    cache: Path  # shared between runs; holds unpacked and compiled program code only
    url: str
    trusted: bool


@dataclass(frozen=True)
class Launch:
    """How to start an agent: arguments, environment, and files for its scratch home."""

    args: list[str]
    env: dict[str, str] = field(default_factory=dict)
    home_files: dict[str, str] = field(default_factory=dict)


def claude_code(run: Run) -> Launch:
    project = {str(run.repo): {"hasTrustDialogAccepted": run.trusted}}
    return Launch(
        ["-p", PROMPT],
        {
            "ANTHROPIC_BASE_URL": run.url,
            "ANTHROPIC_API_KEY": DUMMY_KEY,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_TELEMETRY": "1",
            "DISABLE_ERROR_REPORTING": "1",
            "DISABLE_AUTOUPDATER": "1",
        },
        {".claude.json": json.dumps({"projects": project})},
    )


def codex(run: Run) -> Launch:
    config = f"""\
model_provider = "mock"
check_for_update_on_startup = false
[model_providers.mock]
name = "mock"
base_url = "{run.url}/v1"
env_key = "MOCK_API_KEY"
wire_api = "responses"
[analytics]
enabled = false
[feedback]
enabled = false
[features]
apps = false
plugins = false
remote_plugin = false
daemon_auto_start = false
daemon_updates = false
"""
    if run.trusted:
        config += f'[projects."{run.repo}"]\ntrust_level = "trusted"\n'
    return Launch(["exec", PROMPT], {"MOCK_API_KEY": DUMMY_KEY}, {".codex/config.toml": config})


def gemini_cli(run: Run) -> Launch:
    settings = {
        "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        "privacy": {"usageStatisticsEnabled": False},
        "telemetry": {"enabled": False},
        "security": {"auth": {"selectedType": "gemini-api-key"}},
    }
    files = {".gemini/settings.json": json.dumps(settings)}
    if run.trusted:
        files[".gemini/trustedFolders.json"] = json.dumps({str(run.repo): "TRUST_FOLDER"})
    env = {
        "GEMINI_API_KEY": DUMMY_KEY,
        "GOOGLE_GEMINI_BASE_URL": run.url,
        "GEMINI_CLI_NO_RELAUNCH": "true",
    }
    return Launch(["-m", "gemini-2.5-pro", "-p", PROMPT], env, files)


def opencode(run: Run, program: str = "opencode") -> Launch:
    provider = {
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": f"{run.url}/v1", "apiKey": DUMMY_KEY},
        "models": {"mock-model": {"limit": {"context": 200_000, "output": 8_000}}},
    }
    config = {
        "autoupdate": False,
        "share": "disabled",
        "snapshot": False,
        "enabled_providers": ["mock"],
        "model": "mock/mock-model",
        "provider": {"mock": provider},
    }
    switches = ("AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS")
    return Launch(
        ["run", "--pure", "--title", "observe", PROMPT],
        {f"{program.upper()}_DISABLE_{name}": "1" for name in switches},
        {f".config/{program}/{program}.json": json.dumps(config)},
    )


def kilo(run: Run) -> Launch:
    launch = opencode(run, "kilo")  # Kilo's CLI is a fork of OpenCode
    return replace(launch, env={**launch.env, "KILO_TELEMETRY_LEVEL": "off", "KILO_NO_DAEMON": "1"})


def pi(run: Run) -> Launch:
    provider = {
        "baseUrl": f"{run.url}/v1",
        "api": "openai-completions",
        "apiKey": DUMMY_KEY,
        "models": [{"id": "mock-model", "contextWindow": 1_000_000}],
    }
    return Launch(
        [
            "--approve" if run.trusted else "--no-approve",
            "--model",
            "mock/mock-model",
            "-p",
            PROMPT,
        ],
        {"PI_OFFLINE": "1", "PI_TELEMETRY": "0"},
        {".pi/agent/models.json": json.dumps({"providers": {"mock": provider}})},
    )


def qwen_code(run: Run) -> Launch:
    settings = {
        "general": {"enableAutoUpdate": False},
        "privacy": {"usageStatisticsEnabled": False},
        "telemetry": {"enabled": False},
        "security": {"auth": {"selectedType": "openai"}},
    }
    env = {
        "OPENAI_BASE_URL": f"{run.url}/v1",
        "OPENAI_API_KEY": DUMMY_KEY,
        "OPENAI_MODEL": "qwen3-coder-plus",
        "QWEN_CODE_NO_RELAUNCH": "true",
    }
    return Launch(["-p", PROMPT], env, {".qwen/settings.json": json.dumps(settings)})


def copilot_cli(run: Run) -> Launch:
    args = ["--no-auto-update", "--disable-builtin-mcps", "-p", PROMPT]
    return Launch(
        ["--trust-folder", *args] if run.trusted else args,
        {
            "COPILOT_OFFLINE": "true",
            "COPILOT_AUTO_UPDATE": "false",
            "COPILOT_PROVIDER_BASE_URL": f"{run.url}/v1",
            "COPILOT_PROVIDER_API_KEY": DUMMY_KEY,
            "COPILOT_MODEL": "gpt-4.1",
            "XDG_CACHE_HOME": str(run.cache),
        },
    )


def aider(run: Run) -> Launch:
    off = ("analytics", "check-update", "show-release-notes", "show-model-warnings", "gitignore")
    return Launch(
        [*(f"--no-{name}" for name in off), "--model", "openai/gpt-4o", "--message", PROMPT],
        {
            "OPENAI_API_BASE": f"{run.url}/v1",
            "OPENAI_API_KEY": DUMMY_KEY,
            "LITELLM_LOCAL_MODEL_COST_MAP": "True",
        },
        # A fresh price cache keeps aider from trying to download one.
        {
            ".aider/caches/model_prices_and_context_window.json": json.dumps(
                {"gpt-4o": {"litellm_provider": "openai", "max_input_tokens": 128_000}}
            )
        },
    )


def cline(run: Run) -> Launch:
    name = "openai-compatible"
    settings = {"provider": name, "apiKey": DUMMY_KEY, "model": "mock", "baseUrl": f"{run.url}/v1"}
    entry = {"settings": settings, "updatedAt": "2026-01-01T00:00:00.000Z", "tokenSource": "manual"}
    providers = {"version": 1, "lastUsedProvider": name, "providers": {name: entry}}
    quiet = {"telemetryOptOut": True, "autoUpdateEnabled": False}
    return Launch(
        ["--auto-approve", "false", PROMPT],
        {
            "CLINE_NO_AUTO_UPDATE": "1",
            "CLINE_TELEMETRY_DISABLED": "1",
            "CLINE_SESSION_BACKEND_MODE": "local",
        },
        {
            ".cline/data/settings/providers.json": json.dumps(providers),
            ".cline/data/settings/global-settings.json": json.dumps(quiet),
        },
    )


def continue_cli(run: Run) -> Launch:
    model = {
        "name": "mock",
        "provider": "openai",
        "model": "gpt-4.1",
        "apiBase": f"{run.url}/v1",
        "apiKey": DUMMY_KEY,
    }
    config = {"name": "mock", "version": "1.0.0", "schema": "v1", "models": [model]}
    return Launch(
        ["--config", str(run.home / ".continue/config.yaml"), "-p", PROMPT],
        {
            "CONTINUE_CLI_ENABLE_TELEMETRY": "0",
            "CONTINUE_METRICS_ENABLED": "0",
            "CONTINUE_CLI_AUTO_UPDATED": "1",
            "CONTINUE_API_BASE": run.url,
        },
        {".continue/config.yaml": json.dumps(config)},
    )


def crush(run: Run) -> Launch:
    model = {"id": "mock-model", "context_window": 1_000_000, "default_max_tokens": 8_000}
    provider = {
        "type": "openai-compat",
        "base_url": f"{run.url}/v1",
        "api_key": DUMMY_KEY,
        "models": [model],
    }
    config = {
        "providers": {"mock": provider},
        "models": {size: {"provider": "mock", "model": model["id"]} for size in ("large", "small")},
    }
    switches = ("METRICS", "PROVIDER_AUTO_UPDATE", "DEFAULT_PROVIDERS")
    return Launch(
        ["run", "--quiet", PROMPT],
        {f"CRUSH_DISABLE_{name}": "1" for name in switches},
        {".config/crush/crush.json": json.dumps(config)},
    )


@dataclass(frozen=True)
class Agent:
    package: str
    program: str  # relative to the folder of CLIs
    launch: Callable[[Run], Launch]
    sends_tools: bool = True  # tells the agent request from side requests such as titles

    @property
    def environment(self) -> str:
        """`node_modules`, `venv` or `conda`, which also tells how it is installed."""
        return self.program.partition("/")[0]

    def version(self, clis: Path) -> str:
        if self.environment == "node_modules":
            manifest = clis / "node_modules" / self.package / "package.json"
            return str(json.loads(manifest.read_text())["version"])
        if self.environment == "conda":
            manifest = next(clis.glob(f"conda/conda-meta/{self.package}-*.json"))
            return str(json.loads(manifest.read_text())["version"])
        pattern = f"venv/lib/*/site-packages/{self.package.replace('-', '_')}-*.dist-info"
        return next(clis.glob(pattern)).stem.split("-", 1)[1]


AGENTS = {
    "claude-code": Agent("@anthropic-ai/claude-code", "node_modules/.bin/claude", claude_code),
    "codex": Agent("@openai/codex", "node_modules/.bin/codex", codex),
    "gemini-cli": Agent("@google/gemini-cli", "node_modules/.bin/gemini", gemini_cli),
    "opencode": Agent("opencode-ai", "node_modules/.bin/opencode", opencode),
    "copilot-cli": Agent("@github/copilot", "node_modules/.bin/copilot", copilot_cli),
    "aider": Agent("aider-chat", "venv/bin/aider", aider, sends_tools=False),
    "cline": Agent("cline", "node_modules/.bin/cline", cline),
    "continue": Agent("@continuedev/cli", "node_modules/.bin/cn", continue_cli),
    "pi": Agent("@earendil-works/pi-coding-agent", "node_modules/.bin/pi", pi),
    "qwen-code": Agent("@qwen-code/qwen-code", "node_modules/.bin/qwen", qwen_code),
    "kilo": Agent("@kilocode/cli", "node_modules/.bin/kilo", kilo),
    "crush": Agent("crush", "conda/bin/crush", crush),
}
