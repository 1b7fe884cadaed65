"""Paths, links, imports, globs and commands that lead nowhere."""
