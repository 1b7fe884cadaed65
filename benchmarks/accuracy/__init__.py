"""The labelled rows behind docs/accuracy.md, and their scorer."""
