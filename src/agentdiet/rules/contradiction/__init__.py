"""Statements that the repository, or another statement, gainsays."""
