"""Normal forms that are functions of parameters, and proofs of their sign over a box."""
