"""The best value of an expression over a scene's `fit`: found by a search, and bounded by proof."""
