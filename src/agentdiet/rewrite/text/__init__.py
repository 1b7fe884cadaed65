"""Cuts, joins and relinks Markdown, for every kind of edit."""
