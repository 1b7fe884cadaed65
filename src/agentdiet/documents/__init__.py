"""Parsers: Markdown, front matter, settings files and manifests. No I/O."""
