"""Findings compared between a git revision and the working tree."""
