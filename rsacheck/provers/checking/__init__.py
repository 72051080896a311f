"""Runs findings: files and folders in, a report out."""
