"""The task of a review, and what became of its answers."""
