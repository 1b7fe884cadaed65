"""Limits that a team sets on what is sent on every turn."""
