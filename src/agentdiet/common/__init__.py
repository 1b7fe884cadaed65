"""What every layer needs: text, paths, globs, limits, errors, credentials and caching."""
