"""The view of a repository, and the questions that it answers about history and source."""
