"""Text that is cut, or is longer than is wise."""
