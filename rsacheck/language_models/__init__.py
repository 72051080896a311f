"""Language models: exact grammars and n-grams, and an adapter for neural ones."""
