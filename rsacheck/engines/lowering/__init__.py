"""Resolved terms to the numeric graph: every cell of an agent, a loop or a search at once."""
