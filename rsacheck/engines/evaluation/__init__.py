"""The one evaluator: expressions to values, in whichever arithmetic it is given."""
