"""What a scene and a claim say: their syntax, their built-in functions and what each name means."""
