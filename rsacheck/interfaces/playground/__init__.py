"""The Python side of the page in `playground/`, which has no logic of its own about models."""
