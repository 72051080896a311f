"""Asks the prover about a file's findings, and gathers what a reader needs to see."""
