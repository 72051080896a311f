"""Claims to verdicts, and scenes to their best fits."""
