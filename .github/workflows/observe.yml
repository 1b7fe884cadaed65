# Runs each agent's newest release against the mock server, and fails if it no longer sends what
# the loading model is tested against. See "Observing real agents" in docs/contributing.md.
name: Observe agents

on:
  schedule:
    - cron: "17 4 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  observe:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        agent:
          - aider
          - claude-code
          - cline
          - codex
          - continue
          - copilot-cli
          - crush
          - gemini-cli
          - kilo
          - opencode
          - pi
          - qwen-code
    env:
      AGENT: ${{ matrix.agent }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - uses: actions/setup-node@v5
        with:
          node-version: "24"
      - uses: mamba-org/setup-micromamba@v2
        if: matrix.agent == 'crush'
      - name: Prepare the sandbox
        run: |
          sudo apt-get update --quiet
          sudo apt-get install --quiet --yes ripgrep
          # Ubuntu does not let an ordinary user make the sandbox's namespaces.
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - name: Compare the newest release with the record
        run: python -m tools.observe "$RUNNER_TEMP/clis" --install --agent "$AGENT" | tee changes.txt
      - name: Show the differences
        if: failure()
        run: sed 's/^/    /' changes.txt >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: observed-${{ matrix.agent }}
          path: tests/agents/conformance/observed.json
