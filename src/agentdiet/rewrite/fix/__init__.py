"""Builds the fixes that rules name, and keeps those that are proven."""
