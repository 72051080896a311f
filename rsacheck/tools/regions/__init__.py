"""Maps of where in a range of parameters a claim holds."""
