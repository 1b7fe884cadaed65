"""The one proof: where each passage that an agent was sent is after a change."""
