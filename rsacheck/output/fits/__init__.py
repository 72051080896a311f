"""Fits and posteriors, as data, tables and figures."""
