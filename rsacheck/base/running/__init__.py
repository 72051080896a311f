"""How work runs: against a clock, in turns among threads, and in worker processes."""
