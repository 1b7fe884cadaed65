"""Prose in a language that may take more tokens than English."""
