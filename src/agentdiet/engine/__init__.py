"""Runs the rules, compares two states and proves fixes. Nothing here touches the outside world."""
