"""Values to verdicts: at a point, over a range of parameters, or in every small scene."""
