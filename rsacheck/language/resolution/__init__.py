"""Syntax to terms. Scenes, `extends`, levels and shadowing are settled here and nowhere else."""
