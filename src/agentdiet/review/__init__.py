"""A reader's answers, their evidence, and the file that stores them."""

FILE = ".agentdiet-review.json"
