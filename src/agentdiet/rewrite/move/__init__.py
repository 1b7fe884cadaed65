"""Moves text to where it loads only when it is needed."""
