"""Files that an agent ignores, hides or always loads against their plain intent."""
