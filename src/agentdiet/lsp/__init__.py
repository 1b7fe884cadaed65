"""The language server: a thin front over the engine. Only `agentdiet lsp` imports it."""
