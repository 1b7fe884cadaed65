"""What should not be in a file that is committed and sent to a model."""
