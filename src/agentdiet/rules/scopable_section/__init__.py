"""Sections that every turn pays for, though they concern one folder."""
