"""Priors and posteriors: the proved marginal likelihood, and estimates from draws."""
