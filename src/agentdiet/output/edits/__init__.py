"""What an edit or a comparison changes for each agent."""
