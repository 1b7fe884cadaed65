"""Builds the fixes that rules only name."""
