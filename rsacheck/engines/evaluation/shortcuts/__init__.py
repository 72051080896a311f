"""Fast paths. Each gives what the scalar evaluator would, or declines and leaves it the work."""
