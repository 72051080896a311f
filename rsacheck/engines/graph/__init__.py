"""Numeric steps over named axes, and the ways of running them. It knows nothing of scenes."""
