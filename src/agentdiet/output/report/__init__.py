"""The report, in each format but HTML."""
