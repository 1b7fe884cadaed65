"""The diet as a plan: a reader chooses what becomes of each text, and this carries it out."""
