"""What every other package shares: errors, caches, the clock and the kinds of value."""
